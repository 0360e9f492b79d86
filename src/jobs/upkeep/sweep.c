/* Finishes the two-phase commits that routers have left behind. */
#include "jobs/upkeep/chores.h"
#include "router/transaction/intent.h"
#include "router/walk.h"

#define SWEEP_US SECOND_US

static enum status finish(struct work *work, const struct table *table, const struct row *row)
{
    struct decision decision;
    TRY(decision_of_row(work->scope, table, row, &decision));
    if (!decision_is_overdue(work, &decision))
        return ST_OK;
    if (decision.verdict == VERDICT_PENDING)
        TRY(decision_swap(work, &decision, VERDICT_ABORTED));
    return intents_clear(work, &decision);
}

/* One that needs a shard which is down waits for the next sweep, and holds up no other. */
static enum status sweep_batch(struct work *work, const struct table *table,
                               const struct batch *batch, void *context)
{
    const struct chores *chores = context;
    for (size_t i = 0; i < batch->count && *chores->leased; i++) {
        struct scope scope = {0};
        struct work inner = work_within(work, &scope);
        inner.deadline_us = work_now_us(work) + 2 * SWEEP_US;
        (void)finish(&inner, table, &batch->rows[i]);
        arena_free(&scope.arena);
    }
    return ST_OK;
}

uint64_t sweep_turn(struct work *work, struct chore *chore)
{
    struct walk walk = {chore->table, &chore->cursor, .visit = sweep_batch, chore->kind};
    enum status status = walk_run(work, &walk, TURN_US);
    if (status != ST_OK)
        return chore_rest_after(status);
    return walk.ended ? SWEEP_US : 0;
}
