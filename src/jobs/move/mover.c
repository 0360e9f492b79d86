#include "jobs/move/mover.h"

#include "jobs/move/chunk.h"
#include "jobs/move/planner.h"
#include "router/maps.h"
#include "router/plan.h"

/* How long rows should be in transit, and how long one table has the mover. */
#define TRANSIT_US (35 * MILLISECOND_US)
#define TURN_US (2 * SECOND_US)

/* Clients that use a key more often than this are busy, and get the shards to themselves for a
 * third of the time. */
#define BUSY_INTERVAL_US MILLISECOND_US

enum {
    ROW_OVERHEAD = 128, /* what a row costs to move beyond its size, in bytes */
    THROTTLED_CHUNKS_PER_SECOND = 10
};

struct turn {
    struct mover *mover;
    bytes_t name;
    uint64_t end_us;
    uint64_t clean_version; /* of the table, if this turn has cleaned its dirty range */
    bool over;
};

static enum status finish(struct work *work, struct table *table, const struct cluster *cluster)
{
    bool moved = table->rows_moved > table->move->rows_moved_before;
    table->map = table->move->target;
    table->settled = table->move->plan;
    table->move = NULL;
    struct change changes[] = {
        table_change(work, table),
        cluster_check(cluster),
        table_written_notice(work, table->id),
    };
    TRY(catalog_commit(work, changes, moved ? 3 : 2));
    /* Routers that still have a transit in their maps then need no catalog to learn better. */
    (void)table_fence_owners(work, table);
    return ST_OK;
}

static enum status record_clean(struct work *work, struct table *table)
{
    struct table_move move = *table->move;
    move.dirty = (struct cleave_key_range){0};
    move.dirty_count = 0;
    table->move = &move;
    enum status status = table_publish(work, table, NULL);
    table->move = NULL;
    return status;
}

static enum status move_chunk(struct work *work, struct turn *turn, struct table *table,
                              const struct cluster *cluster, struct cleave_key_range range)
{
    struct mover *mover = turn->mover;
    struct chunk_limits limits = {mover->chunk_size / ROW_OVERHEAD + 1, mover->chunk_size};
    if (cluster->throttle)
        limits.rows = LEAST(limits.rows, cluster->throttle / THROTTLED_CHUNKS_PER_SECOND + 1);
    struct heat *heat = work->router->node->heat;
    uint64_t start_us = work_now_us(work), uses = heat_uses(heat);
    struct chunk_result result;
    TRY(planner_salt_end_first(work, table, &range));
    TRY(chunk_move(work, table, cluster, range, limits, &result));
    turn->clean_version = result.clean ? table->version : 0;

    double scale = (double)TRANSIT_US / (double)(result.transit_us + 1);
    if (scale < 1 || (result.full && !cluster->throttle)) {
        size_t size = (size_t)((double)mover->chunk_size * LEAST(scale, 1.5));
        mover->chunk_size = GREATEST(LEAST(size, mover->chunk_size_max), mover->chunk_size_min);
    }
    if (cluster->throttle)
        mover->resume_us = start_us + result.rows_moved * SECOND_US / cluster->throttle;
    uint64_t took_us = work_now_us(work) - start_us;
    if ((heat_uses(heat) - uses) * BUSY_INTERVAL_US > took_us)
        task_sleep(work->task, took_us / 2);
    return ST_OK;
}

static enum status step(struct work *work, struct turn *turn)
{
    struct cluster cluster;
    struct table table;
    work_renew(work);
    TRY(cluster_load(work, &cluster));
    TRY(table_read(work, turn->name, &table));
    turn->over = table.state != TABLE_ACTIVE || !table.move;
    if (turn->over)
        return ST_OK;
    bool dirty = table.move->dirty_count > 0 || !range_empty(table.move->transit);
    if (dirty && table.version != turn->clean_version) {
        TRY(chunk_clean(work, &table));
        turn->clean_version = table.version;
        return ST_OK;
    }

    struct cleave_key_range range = map_first_difference(&table.map, &table.move->target);
    bool current = plan_is_current(&table.move->plan, &table, &cluster);
    uint64_t now_us = work_now_us(work);
    turn->over = true;
    if (current && range_empty(range))
        return finish(work, &table, &cluster);
    if (!current || cluster.paused || !*turn->mover->may_continue || now_us >= turn->end_us)
        return dirty ? record_clean(work, &table) : ST_OK;
    turn->over = false;
    if (!cluster.throttle || now_us >= turn->mover->resume_us)
        return move_chunk(work, turn, &table, &cluster, range);
    task_sleep(work->task,
               LEAST(turn->mover->resume_us - now_us, SECOND_US / THROTTLED_CHUNKS_PER_SECOND));
    return ST_OK;
}

/* Does not keep requests waiting for a chunk that has failed. */
static void return_transit(struct work *work, bytes_t name)
{
    const char *error = work->scope->error;
    struct table table;
    work_renew(work);
    if (table_read(work, name, &table) == ST_OK && chunk_is_in_transit(&table))
        (void)chunk_return(work, &table);
    work->scope->error = error;
}

enum status mover_run(struct work *work, struct mover *mover, bytes_t name)
{
    struct turn turn = {mover, name, .end_us = work_now_us(work) + TURN_US};
    /* What suited another table's rows may be far too much for this one's. */
    mover->chunk_size = GREATEST(mover->chunk_size / 2, mover->chunk_size_min);
    enum status status = ST_OK;
    while (status == ST_OK && !turn.over) {
        struct scope scope = {0};
        struct work inner = work_within(work, &scope);
        status = work_return(work, &inner, step(&inner, &turn));
        task_yield(work->task);
    }
    if (status != ST_OK && *mover->may_continue)
        return_transit(work, name);
    return status;
}
