/* receipt.h - what a reply tells of its writes besides their items: capacity and collections. */
#pragma once

#include "api/dynamodb/request/capacity.h"
#include "api/operation.h"
#include "router/items.h"

/* The items that share a partition key, in a table that has a local index. */
struct collection {
    const struct table *table;
    bytes_t partition_key; /* encoded */
    bytes_t attributes;    /* that include the key's */
};

struct receipt {
    struct capacity capacity;
    bool wants_collections;
    struct collection *collections;
    size_t collection_count;
};

/* Reads ReturnConsumedCapacity and ReturnItemCollectionMetrics. */
struct receipt receipt_read(const struct param *request);

/* Charges for a write that is done, and that had `wants_before` if the capacity is wanted. */
void capacity_charge_write(struct capacity *capacity, const struct table *table,
                           const struct write *write);

void receipt_add_collection(struct receipt *receipt, const struct table *table,
                            const struct write *write);

/* Both of those. */
void receipt_add(struct receipt *receipt, const struct table *table, const struct write *write);

/* Each writes the members that were asked for: of one write, or as lists. */
void receipt_put(struct api_call *call, const struct receipt *receipt);
void receipt_put_lists(struct api_call *call, const struct receipt *receipt);
