#include "jobs/survey.h"

#include <stdlib.h>

#include "base/size.h"
#include "jobs/move/ranges.h"
#include "router/catalog/table_row.h"
#include "router/maps.h"

#define STEP_MIN (16 * KIB)

enum {
    SAMPLES_PER_RANGE = 4,
    SAMPLES_PER_SHARD = 128
};

/* Samples grow with what has been seen, so there are few, yet several for each range to be cut. */
static size_t step_size(const struct table *table, uint64_t seen, size_t shards)
{
    uint64_t finest = ranges_split_size(&table->settings, seen, shards) / SAMPLES_PER_RANGE;
    return LEAST(GREATEST(seen / (SAMPLES_PER_SHARD * shards), STEP_MIN), finest);
}

struct walk {
    const struct table *table;
    struct arena *arena;
    struct survey *survey;
    size_t shard_count;
    uint64_t seen;
    /* The shards that have more of the span, and where. */
    struct call *calls;
    size_t count;
};

static enum status take_samples(struct work *work, struct walk *walk)
{
    for (size_t i = 0; i < walk->count; i++) {
        walk->calls[i].op.scope = NULL;
        walk->calls[i].op.scan.size_limit = step_size(walk->table, walk->seen, walk->shard_count);
    }
    work_renew(work);
    TRY(calls_run(work, walk->calls, walk->count));
    struct survey *survey = walk->survey;
    size_t unfinished = 0;
    for (struct call *call = walk->calls; call < walk->calls + walk->count; call++) {
        struct shard_scan *scan = &call->op.scan;
        if (scan->count == 0)
            continue;
        bytes_t after = key_successor(walk->arena, scan->last_key);
        *ARENA_PUSH(walk->arena, survey->samples, survey->count) =
            (struct sample){{after.data, after.size - 1}, scan->size};
        census_add(walk->arena, &survey->census, call->link->site.id,
                   (struct table_size){scan->count, scan->size});
        walk->seen += scan->size;
        scan->range.start = after;
        if (scan->more)
            walk->calls[unfinished++] = *call;
    }
    walk->count = unfinished;
    return ST_OK;
}

enum status survey_take(struct work *work, const struct table *table, const bool *may_continue,
                        struct survey *out)
{
    struct arena *arena = &work->scope->arena;
    struct shard_list all = {0};
    shard_list_cover(arena, &all, &table->map, KEY_RANGE_ALL);
    *out = (struct survey){0};
    struct walk walk = {table, arena, out, work->router->link_count,
                        .calls = ARENA_NEW(arena, struct call, all.count)};
    for (size_t span = 0; span < table->map.span_count; span++) {
        struct shard_call op = {.kind = SHARD_SCAN, .stamp = table_stamp(table)};
        op.scan = (struct shard_scan){map_span_range(&table->map, span), .detail = SCAN_TOTALS,
                                      .row_limit = INT32_MAX};
        struct shard_list owners = {0};
        shard_list_cover(arena, &owners, &table->map, op.scan.range);
        for (walk.count = 0; walk.count < owners.count; walk.count++) {
            walk.calls[walk.count].op = op;
            TRY(link_find(work, owners.ids[walk.count], &walk.calls[walk.count].link));
        }
        while (walk.count > 0) {
            if (!*may_continue)
                return fail(work->scope, ST_BUSY, "The survey was stopped");
            struct scope scope = {0};
            struct work inner = work_within(work, &scope);
            TRY(work_return(work, &inner, take_samples(&inner, &walk)));
            task_yield(work->task);
        }
    }
    if (out->count > 0)
        qsort(out->samples, out->count, sizeof *out->samples, bytes_order);
    return ST_OK;
}
