/* operations.h - one timed unit of a workload: its requests, and the checks of their answers. */
#pragma once

#include "base/json_write.h"
#include "cli/bench/dataset.h"
#include "cli/bench/key_chooser.h"

#define BENCH_COUNTER "hits"

/* With --indexes. Each projects whole items, and every write moves an item within the second. */
#define BENCH_INDEX_BY_PLACE "by-sk"
#define BENCH_INDEX_BY_STAMP "by-stamp"

enum {
    BENCH_COUNTER_ITEM = 0,
    BENCH_BATCH_GET_MAX = 100,
    BENCH_BATCH_WRITE_MAX = 25,
    BENCH_STATEMENTS_MAX = 25
};

/* What the user asked for. */
struct bench_plan {
    const char *table;
    struct dataset dataset;
    uint64_t rows;
    bool consistent;
    bool indexes;
    bool stream;
    uint64_t segments; /* 0: one for each connection */
    uint64_t connections;
    uint64_t seconds;    /* 0: no limit */
    uint64_t operations; /* 0: no limit */
    uint64_t rate;       /* 0: as fast as answers come */
    uint64_t timeout_seconds;
    uint64_t interval_ms;
    uint64_t seed;
};

/* What the operations of one run of a workload share. */
struct bench_run {
    const struct bench_plan *plan;
    struct key_chooser keys;
    struct random random;
    struct bench_operation *operations; /* one for each connection */
    uint64_t loaded;                    /* items that `load` has sent */
    uint64_t inserted;                  /* items sent, beyond the dataset's */
    uint64_t deleted;                   /* likewise */
    uint64_t readable;                  /* every item below it has been stored */
    uint8_t *scanned;                   /* a bit for each item */
    uint64_t segments_begun;
    bytes_t *stream_starts; /* an iterator for each shard of the stream */
    size_t stream_shard_count;
    uint64_t counter_before;
};

/* Lasts from one operation to the next on the same connection. */
struct bench_operation {
    struct bench_run *run;
    const struct bench_operation_kind *kind;
    const char *action; /* of the request to send next, or NULL once it is done */
    struct buffer body;
    uint64_t items; /* that it reads or writes */

    uint64_t item;                       /* the first or only one */
    uint64_t batch[BENCH_BATCH_GET_MAX]; /* those not yet answered */
    size_t batch_count;
    bool inserting;
    uint64_t segment;
    struct buffer position; /* in a segment or a stream, as JSON. Empty at either end */
};

struct bench_operation_kind {
    /* Writes the first request, or none if no work is left for this connection. */
    void (*begin)(struct bench_operation *operation);
    /* Checks an answer, and may write another request. NULL accepts any success. */
    enum status (*check)(struct scope *scope, struct bench_operation *operation,
                         const struct json *reply);
};

extern const struct bench_operation_kind bench_get, bench_get_missing, bench_batch_get,
    bench_transaction_get;
extern const struct bench_operation_kind bench_query, bench_short_query, bench_backward_query,
    bench_filter_query, bench_count, bench_range, bench_index_query, bench_scan, bench_scan_page,
    bench_filter_scan;
extern const struct bench_operation_kind bench_load, bench_put, bench_put_if, bench_insert,
    bench_delete, bench_churn, bench_update, bench_increment, bench_batch_write,
    bench_read_modify_write, bench_transaction;
extern const struct bench_operation_kind bench_select, bench_partiql_update, bench_partiql_batch,
    bench_partiql_transaction;
extern const struct bench_operation_kind bench_stream, bench_mixed;

/* Starts a request, leaving its object open. Only the second names the table. */
struct buffer *bench_begin_request(struct bench_operation *operation, const char *action);
struct buffer *bench_begin_table_request(struct bench_operation *operation, const char *action);

/* Closes the object of a read, asking for consistency if the plan does. */
void bench_close_read(struct bench_operation *operation);

/* NULL unless `object` has such a member, and it is an array. */
const struct json *bench_member_list(const struct json *object, const char *name);

/* Checks that a reply's "Responses" hold the items of `batch`, in its order. */
enum status bench_check_responses(struct scope *scope, struct bench_operation *operation,
                                  const struct json *reply);

/* Checks that its "Items" are `items` neighbours, from `item` on. */
enum status bench_check_page(struct scope *scope, struct bench_operation *operation,
                             const struct json *reply);

/* Keeps `position`, which may be NULL, for this connection's next operation. */
void bench_keep_position(struct bench_operation *operation, const struct json *position);

/* Writes a request for the `member` of a batch's reply, and tells whether there was any. */
bool bench_resend_unprocessed(struct bench_operation *operation, const char *action,
                              const struct json *reply, const char *member);

uint64_t bench_choose_item(struct bench_operation *operation);

/* Fills `batch` with up to `max` different items. */
void bench_choose_batch(struct bench_operation *operation, size_t max);
