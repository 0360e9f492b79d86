/* expiry.h - when an item's time to live has run out. */
#pragma once

#include "item/item.h"
#include "router/table.h"
#include "router/work.h"

/* Seconds since 1970, as a number that sorts against an item's. */
struct value expiry_time(struct scope *scope, uint64_t seconds);

/* Items expire from their time on, but not if that is over five years ago: DynamoDB takes such a
 * number for something else. */
struct expiry_window {
    bytes_t oldest;
    bytes_t now;
};

struct expiry_window expiry_window(struct work *work);

bool expiry_is_due(struct expiry_window window, const struct table *table, struct item item);
