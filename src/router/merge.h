/* merge.h - the rows of a key range in order, merged from the shards that hold them.
 *
 * G1. All the buffered rows were read under one version of the map. A refusal discards them, and
 *     the merge starts again after the last key that it gave.
 * G2. A row that this version does not assign to the shard that returned it is dropped.
 * G3. No row is given while a shard that has more could still return an earlier one.
 * G4. The merge waits at the edge of a chunk in transit.
 */
#pragma once

#include "router/sieve.h"
#include "router/table_cache.h"
#include "router/trace.h"

struct merge_request {
    struct cleave_key_range range;
    bool reverse;
    enum scan_detail detail; /* SCAN_ROWS or SCAN_KEYS */
    struct sieve *sieve;     /* if set, each shard seeks past the keys that do not pass it */
    size_t rows_wanted;      /* or 0 if the caller cannot say */
    size_t max_fanout;       /* if not 0, ST_INVALID rather than have the work ask more shards */
    struct trace *trace;     /* or NULL */
};

struct merge;

/* Borrows what the request points to. The merge goes with the work's scope. */
struct merge *merge_open(struct work *work, const struct table *table,
                         const struct merge_request *request);

/* `out` is NULL at the end, and is valid until the next call. */
enum status merge_next(struct merge *merge, const struct row **out);

/* Frees the batches early. Nothing more may be asked of the merge. */
void merge_close(struct merge *merge);

/* The version of the table that the last row was read under. */
const struct table *merge_table(const struct merge *merge);

/* ST_INVALID, naming the setting, if there is a limit and `shards` is above it. */
enum status fanout_check(struct scope *scope, size_t shards, size_t max_fanout);
