#include "jobs/move/planner.h"

#include "jobs/move/ranges.h"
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
