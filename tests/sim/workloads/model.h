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

/* An index that holds whole items under keys that never change, so it can be read as its table. */
#define MIRROR_INDEX BYTES("mirror")

/* What a seed's tables and clients use beyond plain reads and writes. */
struct features {
    bool transactions;
    bool indexes;
    bool streams;
    bool expiry;
};

extern struct features features;

/* A kind of trouble that is too rare among ordinary seeds, and gets runs of its own. */
enum focus {
    FOCUS_NONE,
    FOCUS_REDEFINITIONS, /* indexes come and go while fences are slow */
    FOCUS_TAKEOVERS,     /* rows move back and forth while movers stall */
    FOCUS_RELAYS,        /* the outbox is salted, so one item's records lie on several shards */
};

extern enum focus focus;

/* Key number KEYS is above every item's. */
bytes_t model_key(struct arena *arena, unsigned key);
unsigned model_key_number(struct arena *arena, bytes_t key);

/* Its attribute `v` is the value. */
struct item model_item(struct arena *arena, unsigned key, uint32_t value);

/* The item, with a time to live that has run out. */
struct item model_expired(struct arena *arena, struct item item);

unsigned model_item_key(struct arena *arena, struct item item);

/* 0 for an absent item. */
uint32_t model_value(struct arena *arena, struct item item);

/* In the text, `:n` stands for the number. */
const struct condition *model_condition(struct scope *scope, const char *text, int64_t number);
const struct update *model_update(struct scope *scope, const char *text, int64_t number);

/* Gives the definition the tags of a random scheme. */
void model_roll_scheme(struct arena *arena, struct table_definition *definition);

/* Adds one of the two indexes, or drops it if it is there. */
void model_toggle_index(struct arena *arena, struct table_definition *definition);
void model_enable_stream(struct table_definition *definition);

/* It has a random scheme. */
struct table_definition model_definition(struct arena *arena, bytes_t name);
void model_add_features(struct arena *arena, struct table_definition *definition);

/* Says whether the request succeeded. A failure that its caller could not expect is a violation. */
bool model_succeeded(struct work *work, enum status status);

/* From the router's cache, as a request finds it. NULL after a failure. */
const struct table *model_find(struct work *work, bytes_t name);
