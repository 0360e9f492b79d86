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

struct walk {
    struct table table; /* the latest version that was met */
    struct arena *arena;
    const bool *may_continue;
    uint64_t limit; /* it stops once it has seen more than this */
    struct survey survey;
    size_t shard_count;
    uint64_t seen;
    /* The shards that have more of the span, and where. */
    struct call *calls;
    size_t count;
};

/* Samples grow with what has been seen, so there are few, yet several for each range to be cut.
 * Shards that share a span each cover the same keys, so theirs are smaller. */
static size_t step_size(const struct walk *walk)
{
    uint64_t range = ranges_split_size(&walk->table.settings, walk->seen, walk->shard_count);
    uint64_t grown = GREATEST(walk->seen / (SAMPLES_PER_SHARD * walk->shard_count), STEP_MIN);
    return LEAST(grown, range / (SAMPLES_PER_RANGE * walk->count) + 1);
}

static enum status take_samples(struct work *work, struct walk *walk)
{
    for (size_t i = 0; i < walk->count; i++) {
        walk->calls[i].op.scope = NULL;
        walk->calls[i].op.scan.size_limit = step_size(walk);
    }
    work_renew(work);
    TRY(calls_run(work, walk->calls, walk->count));
    struct survey *survey = &walk->survey;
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

/* Each shard goes on from where it was. Starting again instead, a large table whose tail keeps
 * being gathered would never be measured. */
static enum status follow(struct work *work, struct walk *walk)
{
    struct table later;
    TRY(table_read(work, walk->table.definition.name, &later));
    if (later.id != walk->table.id || later.version <= walk->table.version ||
        later.state != TABLE_ACTIVE)
        return fail(work->scope, ST_STALE_MAP, "The table changed while it was being measured");
    walk->table = later;
    walk->survey.disturbed = true;
    for (size_t i = 0; i < walk->count; i++)
        walk->calls[i].op.stamp = table_stamp(&later);
    return ST_OK;
}

static enum status walk_span(struct work *work, struct walk *walk, struct cleave_key_range range)
{
    struct shard_call op = {.kind = SHARD_SCAN, .stamp = table_stamp(&walk->table)};
    op.scan = (struct shard_scan){range, .detail = SCAN_TOTALS, .row_limit = INT32_MAX};
    struct shard_list owners = {0};
    shard_list_cover(walk->arena, &owners, &walk->table.map, range);
    walk->calls = ARENA_NEW(walk->arena, struct call, owners.count);
    for (walk->count = 0; walk->count < owners.count; walk->count++) {
        walk->calls[walk->count].op = op;
        TRY(link_find(work, owners.ids[walk->count], &walk->calls[walk->count].link));
    }
    while (walk->count > 0 && walk->seen <= walk->limit) {
        if (!*walk->may_continue)
            return fail(work->scope, ST_BUSY, "The survey was stopped");
        struct scope scope = {0};
        struct work inner = work_within(work, &scope);
        enum status status = work_return(work, &inner, take_samples(&inner, walk));
        TRY(status == ST_STALE_MAP ? follow(work, walk) : status);
        task_yield(work->task);
    }
    return ST_OK;
}

static enum status walk_range(struct work *work, struct walk *walk, struct cleave_key_range range)
{
    walk->arena = &work->scope->arena;
    walk->shard_count = work->router->link_count;
    while (!range_empty(range) && walk->seen <= walk->limit) {
        const struct cleave_map *map = &walk->table.map;
        struct cleave_key_range span =
            range_overlap(range, map_span_range(map, cleave_map_span(map, range.start)));
        TRY(walk_span(work, walk, span));
        range.start = span.end;
    }
    return ST_OK;
}

enum status survey_take(struct work *work, const struct table *table, const bool *may_continue,
                        struct survey *out)
{
    struct walk walk = {*table, .may_continue = may_continue, .limit = UINT64_MAX};
    TRY(walk_range(work, &walk, KEY_RANGE_ALL));
    *out = walk.survey;
    if (out->count > 0)
        qsort(out->samples, out->count, sizeof *out->samples, bytes_order);
    return ST_OK;
}

enum status survey_size(struct work *work, const struct table *table, struct cleave_key_range range,
                        uint64_t limit, const bool *may_continue, uint64_t *out)
{
    struct walk walk = {*table, .may_continue = may_continue, .limit = limit};
    TRY(walk_range(work, &walk, range));
    *out = walk.seen;
    return ST_OK;
}
