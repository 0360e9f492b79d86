/* Deletes the items whose time to live has run out. It reads the whole table, so writes pay nothing
 * for it, and rests in proportion to the reading that found nothing. */
#include "router/expiry.h"

#include "jobs/upkeep/chores.h"
#include "router/edits.h"
#include "router/walk.h"

#define REST_MIN_US SECOND_US

/* What deleting one item is allowed to take without counting as idle reading. */
#define DELETION_US 20

enum {
    REST_FACTOR = 20
};

static enum status expire_batch(struct work *work, const struct table *table,
                                const struct batch *batch, void *context)
{
    uint64_t *deleted = context;
    struct expiry_window window = expiry_window(work);
    struct edit *edits = NULL;
    size_t count = 0;
    for (const struct row *row = batch->rows; row < batch->rows + batch->count; row++) {
        struct item item;
        TRY(item_from_row(work->scope, row->value, &item));
        if (expiry_is_due(window, table, item))
            *ARENA_PUSH(&work->scope->arena, edits, count) =
                (struct edit){table, *row, item, .expired = true};
    }
    *deleted += count;
    return edits_commit_each(work, edits, count);
}

uint64_t expiry_turn(struct work *work, struct chore *chore)
{
    const struct table *table;
    enum status status = table_cache_load(work, chore->table, &table);
    if (status != ST_OK)
        return chore_rest_after(status);
    if (table->definition.expiry_attribute.size == 0)
        return NEVER_US;
    uint64_t deleted = 0, start_us = work_now_us(work);
    struct walk walk = {chore->table, &chore->cursor, .visit = expire_batch, &deleted};
    if ((status = walk_run(work, &walk, TURN_US)) != ST_OK)
        return chore_rest_after(status);
    /* One stall must not put the next pass off for long. */
    uint64_t spent_us = LEAST(work_now_us(work) - start_us, TURN_US);
    chore->tally_us += spent_us - LEAST(spent_us, deleted * DELETION_US);
    if (!walk.ended)
        return 0;
    uint64_t rest_us = GREATEST(REST_MIN_US, chore->tally_us * REST_FACTOR);
    chore->tally_us = 0;
    return rest_us;
}
