/* receipt.h - what a reply tells of its writes besides their items: capacity and collections. */
#pragma once

#include "api/dynamodb/request/capacity.h"
#include "router/items.h"

struct receipt {
    struct capacity capacity;
    bool wants_collections;
};

/* Reads ReturnConsumedCapacity and ReturnItemCollectionMetrics. */
struct receipt receipt_read(const struct param *request);

/* Charges for a write that is done, and that had `wants_before` if the capacity is wanted. */
void capacity_charge_write(struct capacity *capacity, const struct table *table,
                           const struct write *write);
