/* reader.h - reads one page of a key plan and filters it, for Query, Scan and SELECT alike. */
#pragma once

#include "api/dynamodb/read/fetcher.h"
#include "api/dynamodb/read/key_plan.h"
#include "api/dynamodb/read/source.h"
#include "api/dynamodb/request/capacity.h"
#include "router/scan.h"

enum {
    PAGE_SIZE_MAX = 1024 * 1024 /* a page ends with the item that reaches this */
};

/* The caller sets the members above the results, and zeroes the rest. */
struct reader {
    struct work *work;
    struct source source;
    struct key_plan plan;
    bool reverse;
    bool consistent;
    bool fetches; /* it filters and gives whole items, for the entries of a local index */
    const struct cleave_hash_range *segment; /* or NULL */
    bytes_t after;                           /* the stored key to go on from, or nothing */
    const struct condition *filter;          /* or NULL */
    uint64_t limit;                          /* on the items scanned; 0 for none */
    uint64_t items_wanted;                   /* if the caller will stop before that; else 0 */
    bool unpaged;                            /* it reads on past PAGE_SIZE_MAX */
    size_t max_fanout;                       /* see reader_limit_fanout */
    struct trace *trace;                     /* or NULL */
    size_t projection_weight; /* as condition_weight, for what the caller does with an item */

    /* Results. */
    uint64_t scanned_count;
    size_t scanned_size;
    struct scanned last; /* scanned; absent once the plan has been read to its end */

    uint64_t weight; /* of the work on the items so far */
    uint64_t weight_at_yield;
    size_t steps_begun;
    double earlier_units; /* DynamoDB charges each step as a read of its own */
    size_t earlier_size;
    struct cleave_key_range range; /* of the merge */
    struct merge *merge;
    struct sieve sieve;
    struct fetcher fetcher;
    struct item fetched; /* for `last` */
    size_t fetched_size;
    double fetched_units;
    const struct item *points; /* each step's item, if they were read by key */
};

/* Applies the table's cleave:max-fanout. A read that may stop early is refused only once it would
 * ask too many shards. One partition key is never refused, since salting it is not its user's
 * doing.
 */
enum status reader_limit_fanout(struct reader *reader);

/* The next item that passes the filter, valid until the next call. Absent at the page's end. */
enum status reader_next(struct reader *reader, struct scanned *out);

/* Charges for all that was scanned. */
void reader_charge(const struct reader *reader, struct capacity *capacity);
