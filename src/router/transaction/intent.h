/* intent.h - a row that a two-phase commit has locked. It holds its value from before and from
 * after, so it moves like any row, and the decision says which one counts. */
#pragma once

#include "router/packing.h"
#include "router/transaction/decision.h"

/* An empty value is an absent row. */
struct intent {
    bytes_t id; /* the decision's */
    bytes_t before;
    bytes_t after;
};

bytes_t intent_pack(struct arena *arena, const struct intent *intent);
enum status intent_unpack(struct scope *scope, bytes_t row, struct intent *out);

static inline bytes_t intent_outcome(const struct intent *intent, enum verdict verdict)
{
    return verdict == VERDICT_COMMITTED ? intent->after : intent->before;
}

/* Replaces the value of a row that holds an intent by the one that counts now, which is empty if
 * the row is absent. It never waits for a pending commit. `table` is from the cache. */
enum status intent_see(struct work *work, const struct table *table, struct row *row);

/* The same, but it waits for the decision, and aborts a commit that takes too long. So the value
 * lasts for as long as the row has the version that is set here. */
enum status intent_settle(struct work *work, const struct table *table, struct row *row);

/* Reads and settles the rows. Each op is left a check that its row is still as it is `seen`. */
enum status intents_read(struct work *work, struct row_op *ops, size_t count);

/* Resolves whatever intents a decided commit has left, and deletes the decision. */
enum status intents_clear(struct work *work, const struct decision *decision);
