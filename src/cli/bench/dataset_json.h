/* dataset_json.h - the dataset's items in DynamoDB's JSON. */
#pragma once

#include "base/json_write.h"
#include "cli/bench/dataset.h"

/* Each writes one attribute of an open object. */
void dataset_put_number(struct buffer *out, const char *name, uint64_t number);
void dataset_put_partition_key(struct buffer *out, const char *name, const struct dataset *dataset,
                               uint64_t item);
void dataset_put_fill(struct buffer *out, const char *name, const struct dataset *dataset,
                      uint64_t item, uint64_t stamp);

/* Each writes an object. */
void dataset_write_key(struct buffer *out, const struct dataset *dataset, uint64_t item);
void dataset_write_item(struct buffer *out, const struct dataset *dataset, uint64_t item,
                        uint64_t stamp);

/* False if `found` has no such whole number. */
bool dataset_read_number(const struct json *found, const char *name, uint64_t *out);

/* Tells which item `found` is. ST_DAMAGED if it is none, or is not as any write left it. */
enum status dataset_identify(struct scope *scope, const struct dataset *dataset,
                             const struct json *found, uint64_t *item);

/* The same, and `found`, which may be NULL, must be `item`. */
enum status dataset_expect(struct scope *scope, const struct dataset *dataset,
                           const struct json *found, uint64_t item);

/* Such as "item (user0000000012, 34)", for messages. */
const char *dataset_describe(struct arena *arena, const struct dataset *dataset, uint64_t item);
