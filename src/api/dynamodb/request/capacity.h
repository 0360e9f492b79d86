/* capacity.h - what DynamoDB would charge for a request. Cleave reports it and never throttles. */
#pragma once

#include "api/dynamodb/request/param.h"

/* In the order of ReturnConsumedCapacity's values. */
enum capacity_detail {
    CAPACITY_INDEXES,
    CAPACITY_TOTAL,
    CAPACITY_NONE,
};

struct charge {
    bytes_t table;
    bytes_t index; /* empty for the table itself */
    bool local;    /* the index is a local one */
    double read_units;
    double write_units;
};

struct capacity {
    enum capacity_detail detail;
    bool transactional; /* doubles the tables' charges, and reports reads and writes apart */
    struct arena *arena;
    struct charge *charges;
    size_t count;
};

/* Reads the member ReturnConsumedCapacity. */
struct capacity capacity_read(const struct param *request);

static inline bool capacity_wanted(const struct capacity *capacity)
{
    return capacity->detail != CAPACITY_NONE;
}

/* For one item, or for all that one page scanned. Nothing costs as much as one byte. */
double capacity_read_units(size_t size, bool consistent);
double capacity_write_units(size_t size);

/* Does nothing unless the report is wanted. Borrows the names. */
void capacity_charge(struct capacity *capacity, struct charge charge);

/* Each writes the member ConsumedCapacity if it is wanted: for one table, or as a list. */
void capacity_put(struct buffer *out, const struct capacity *capacity);
void capacity_put_list(struct buffer *out, const struct capacity *capacity);
