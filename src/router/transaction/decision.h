/* decision.h - the row that says whether a two-phase commit happened.
 *
 *   PENDING -> COMMITTED -> (deleted)
 *      '-----> ABORTED ---> (deleted)
 *
 * T1. It is stored as pending before any intent, and is decided only by compare-and-swap.
 * T2. Only the router that began it commits it, and only once every intent is stored.
 * T3. A committed one is deleted only after every intent is resolved. So an intent that is still
 *     there after its decision was found missing belongs to no commit.
 * T4. Decisions are rows of an ordinary hidden table, and move with it.
 */
#pragma once

#include "router/rows.h"

/* Storage format. */
enum verdict {
    VERDICT_MISSING = 0,
    VERDICT_PENDING = 1,
    VERDICT_COMMITTED = 2,
    VERDICT_ABORTED = 3,
};

struct decision {
    const struct table *table; /* that holds it */
    bytes_t id;                /* its key */
    uint64_t version;
    enum verdict verdict;
    uint64_t started_us;
    bytes_t participants; /* for each row, packed: its table's name, and its key */
};

/* Stores a pending decision about these rows, on a shard that one of them needs anyway. */
enum status decision_begin(struct work *work, const struct row_op *ops, size_t count,
                           struct decision *out);

enum status decision_read(struct work *work, bytes_t id, struct decision *out);
enum status decision_of_row(struct scope *scope, const struct table *table, const struct row *row,
                            struct decision *out);

/* Decides a pending one. ST_CONFLICT if it is no longer as it was read. */
enum status decision_swap(struct work *work, struct decision *decision, enum verdict verdict);

enum status decisions_delete(struct work *work, const struct table *table, const bytes_t *ids,
                             size_t count);

/* Whether a pending one has taken so long that its router is probably gone. */
bool decision_is_overdue(const struct work *work, const struct decision *decision);
