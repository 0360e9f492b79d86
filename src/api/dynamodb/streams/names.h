/* names.h - the text that stands for a stream, a shard, a record and a place among records.
 *
 * Consumers store these as checkpoints, so their forms never change.
 */
#pragma once

#include "router/stream/streams.h"

const char *stream_arn(struct arena *arena, struct stream_name name);
enum status stream_arn_check(struct scope *scope, bytes_t text, struct stream_name *out);

/* As streams_find, with DynamoDB's message if there is no such stream. */
enum status stream_named(struct work *work, struct stream_name name, bool fresh,
                         const struct table **log);

/* Differs between a table's streams, so that a checkpoint in one is refused by the next. */
const char *shard_id(struct arena *arena, const struct table *log, uint32_t shard);
bool shard_id_read(struct arena *arena, bytes_t text, const struct table *log, uint32_t *out);

enum {
    SEQUENCE_NUMBER_SIZE = 21
};

/* No two of a stream's are alike. In a shard they ascend, as numbers and as text. */
bytes_t sequence_number(uint32_t shard, uint64_t record, char room[SEQUENCE_NUMBER_SIZE]);
bool sequence_number_read(bytes_t text, uint32_t shard, uint64_t *record);

enum {
    OLDEST_RECORD = 0 /* whichever that is when the iterator is used */
};

struct iterator {
    struct stream_name stream;
    uint32_t shard;
    uint64_t record; /* the next to read */
    uint64_t issued_us;
};

const char *iterator_text(struct arena *arena, const struct iterator *iterator);
bool iterator_read(bytes_t text, struct iterator *out);
