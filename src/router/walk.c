#include "router/walk.h"

#include "base/size.h"
#include "router/lifecycle.h"
#include "router/merge.h"
#include "router/transaction/intent.h"

enum status batch_read(struct work *work, const struct table *table, struct cleave_key_range range,
                       size_t limit, struct batch *out)
{
    struct arena *arena = &work->scope->arena;
    struct merge *merge = merge_open(
        work, table, &(struct merge_request){range, .detail = SCAN_ROWS, .rows_wanted = limit});
    *out = (struct batch){0};
    for (size_t read = 0, size = 0; read < limit && size < MIB; read++) {
        const struct row *next;
        TRY(merge_next(merge, &next));
        if (!next)
            return ST_OK;
        struct row row = {arena_copy(arena, next->key), arena_copy(arena, next->value),
                          next->version};
        size += row.key.size + row.value.size;
        out->last_key = row.key;
        if (row_is(row.value, ROW_INTENT))
            TRY(intent_settle(work, merge_table(merge), &row));
        row.key = out->last_key;
        if (row.value.size > 0)
            *ARENA_PUSH(arena, out->rows, out->count) = row;
    }
    out->more = true;
    return ST_OK;
}

static enum status step(struct work *work, struct walk *walk, size_t limit)
{
    const struct table *table;
    struct batch batch;
    TRY(table_require(work, walk->table, NULL, &table));
    TRY(batch_read(work, table,
                   (struct cleave_key_range){buffer_bytes(walk->cursor), CLEAVE_KEY_END}, limit,
                   &batch));
    if (batch.count > 0)
        TRY(walk->visit(work, table, &batch, walk->context));
    walk->ended = !batch.more;
    buffer_set(walk->cursor,
               batch.more ? key_successor(&work->scope->arena, batch.last_key) : BYTES(""));
    return ST_OK;
}

enum status walk_run(struct work *work, struct walk *walk, uint64_t duration_us)
{
    uint64_t end_us = work_now_us(work) + duration_us;
    walk->ended = false;
    for (unsigned conflicts = 0; !walk->ended && work_now_us(work) < end_us;) {
        struct scope scope = {0};
        struct work inner = work_within(work, &scope);
        work_renew(&inner);
        /* Fewer rows are less likely to be changed meanwhile. */
        size_t limit = BATCH_ROWS_MAX >> LEAST(conflicts, 7);
        enum status status = work_return(work, &inner, step(&inner, walk, limit));
        if (status != ST_OK && status != ST_CONFLICT && status != ST_STALE_TABLE)
            return status;
        conflicts = status == ST_OK ? 0 : conflicts + 1;
        if (conflicts > 0)
            (void)work_back_off(work, conflicts);
        else if (!walk->ended)
            task_yield(work->task);
    }
    return ST_OK;
}
