#include "jobs/move/planner.h"

#include "jobs/move/ranges.h"
#include "router/maps.h"
#include "router/merge.h"
#include "router/plan.h"

enum status planner_aim(struct work *work, struct table *table, const struct cluster *cluster,
                        const struct survey *survey, const bool *may_continue)
{
    struct arena *arena = &work->scope->arena;
    struct members members = cluster_members(arena, cluster);
    struct cleave_map base;
    const struct plan *last = table->move ? &table->move->plan : &table->settled;
    if (!survey && last->membership == cluster->membership &&
        scheme_equal(last->scheme, table->settings.scheme)) {
        /* Only the remedies have changed, and they must not wait for a survey. */
        base = last->base;
    } else if (table->settings.scheme.kind == SCHEME_RANGE) {
        struct survey taken;
        if (!survey)
            TRY(survey_take(work, table, may_continue, &taken));
        base = ranges_plan(arena, table, members, survey ? survey : &taken);
    } else {
        base = plan_hashed(arena, table, members);
    }
    struct table_move *move = ARENA_NEW(arena, struct table_move, 1);
    *move =
        table->move ? *table->move : (struct table_move){.rows_moved_before = table->rows_moved};
    move->plan = plan_of(table, cluster, base);
    move->target = plan_salted(arena, table, members, &base);
    table->move = move;
    return ST_OK;
}

enum status planner_count(struct work *work, bytes_t name, const struct cleave_map *target,
                          uint64_t *out)
{
    const struct table *table;
    TRY(table_cache_load(work, name, &table));
    struct merge *merge =
        merge_open(work, table, &(struct merge_request){KEY_RANGE_ALL, .detail = SCAN_KEYS});
    for (*out = 0;;) {
        const struct row *row;
        TRY(merge_next(merge, &row));
        if (!row)
            return ST_OK;
        *out += cleave_map_route(&merge_table(merge)->map, row->key) !=
                cleave_map_route(target, row->key);
    }
}

enum status planner_beyond(struct work *work, const struct table *table,
                           struct cleave_key_range range, bool rising, struct cleave_key_range *out)
{
    const struct table *cached;
    const struct row *last;
    TRY(table_cache_load(work, table->definition.name, &cached));
    struct merge_request request = {range, rising, SCAN_KEYS, .rows_wanted = 1};
    TRY(merge_next(merge_open(work, cached, &request), &last));
    *out = range;
    if (!last)
        return ST_OK;
    /* A tail starts at a partition key, which then stays in one piece. */
    bytes_t key = arena_copy(&work->scope->arena, last->key);
    bytes_t partition_key = cleave_key_prefix(key, table->map.partition_parts);
    *(rising ? &out->start : &out->end) =
        bytes_has_prefix(range.start, partition_key) ? key : partition_key;
    return ST_OK;
}

enum status planner_salt_end_first(struct work *work, const struct table *table,
                                   struct cleave_key_range *range)
{
    bool open_ended = cleave_key_prefix(range->end, table->map.partition_parts).size == 0;
    if (!open_ended || map_salts(&table->map, range->start) ||
        !map_salts(&table->move->target, range->start))
        return ST_OK;
    return planner_beyond(work, table, *range, true, range);
}
