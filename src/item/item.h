/* item.h - an item: its attributes, and its size as DynamoDB counts it. */
#pragma once

#include "item/value.h"

enum {
    ITEM_SIZE_MAX = 400 * 1024,
    ITEM_DEPTH_MAX = 32, /* for value_depth of each attribute */
    ITEM_NAME_SIZE_MAX = 65535
};

/* Starts many of DynamoDB's messages. */
#define INVALID_PARAMETER "One or more parameter values were invalid: "

#define ITEM_TOO_DEEP                                                                    \
    "Nesting Levels have exceeded supported limits: Attributes in the item have nested " \
    "levels beyond supported limit"

/* Borrows its attributes. A zeroed item is an absent one. */
struct item {
    bytes_t attributes; /* a map's payload */
    size_t size;
};

static inline bool item_exists(struct item item)
{
    return item.attributes.size > 0;
}

/* Measures `attributes`. */
struct item item_of(bytes_t attributes);

/* ST_INVALID if no attribute, at any depth, may be called `name`. */
enum status item_check_name(struct scope *scope, bytes_t name);

/* An item as a shard's row holds it: a kind (1 byte; 0 is a plain item), the size (LEB128) and the
 * attributes. */
bytes_t item_to_row(struct arena *arena, struct item item);

/* Borrows `row`, and does not look inside the attributes. ST_DAMAGED if it holds no item. */
enum status item_from_row(struct scope *scope, bytes_t row, struct item *out);

/* Whether every value, at every depth, is in canonical form, and the size is right. */
bool item_well_formed(struct item item);
