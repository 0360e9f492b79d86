/* model.h - the tables and items that every workload uses, and the failures that it may meet. */
#pragma once

#include "router/items.h"
#include "router/tables.h"
#include "world/world.h"

/* Items are numbered in key order. The partition key is a letter, and the sort key a digit. */
enum {
    PARTITION_KEYS = 6,
    SORT_KEYS = 4,
    KEYS = PARTITION_KEYS * SORT_KEYS
};

/* The only table that is ever deleted. */
#define SCRATCH_TABLE BYTES("scratch")

/* Key number KEYS is above every item's. */
bytes_t model_key(struct arena *arena, unsigned key);
unsigned model_key_number(struct arena *arena, bytes_t key);

/* Its attribute `v` is the value. */
struct item model_item(struct arena *arena, unsigned key, uint32_t value);

/* 0 for an absent item. */
uint32_t model_value(struct arena *arena, struct item item);

/* In the text, `:n` stands for the number. */
const struct condition *model_condition(struct scope *scope, const char *text, int64_t number);
const struct update *model_update(struct scope *scope, const char *text, int64_t number);

/* Gives the definition the tags of a random scheme. */
void model_roll_scheme(struct arena *arena, struct table_definition *definition);
struct table_definition model_definition(struct arena *arena, bytes_t name);

/* Says whether the request succeeded. A failure that its caller could not expect is a violation. */
bool model_succeeded(struct work *work, enum status status);

/* From the router's cache, as a request finds it. NULL after a failure. */
const struct table *model_find(struct work *work, bytes_t name);
