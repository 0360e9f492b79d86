#include "jobs/steward.h"

#include "jobs/membership.h"
#include "jobs/move/chunk.h"
#include "jobs/move/planner.h"
#include "router/lifecycle.h"
#include "router/maps.h"
#include "router/plan.h"

#define POLL_US (50 * MILLISECOND_US)
#define RETRY_US (250 * MILLISECOND_US)
/* A router that dies in mid-request cannot ask for attention. */
#define PASS_US (10 * SECOND_US)

enum {
    RACES_MAX = 32
};

static enum status tend(struct work *work, struct steward *steward, struct table *table,
                        const struct cluster *cluster)
{
    work_renew(work);
    if (table->state == TABLE_CREATING)
        return table_activate(work, table);
    if (table->state == TABLE_DELETING)
        return table_purge(work, table);
    if (!table->move || !plan_is_current(&table->move->plan, table, cluster)) {
        TRY(planner_aim(work, table, cluster, NULL, steward->leased));
        TRY(table_publish(work, table, cluster));
    }
    /* A pause can last, and the mover would read each table again to find nothing to do. */
    if (cluster->paused && table->move->dirty_count == 0 &&
        !range_empty(map_first_difference(&table->map, &table->move->target)))
        return ST_OK;
    return mover_run(work, &steward->mover, table->definition.name);
}

/* A race is run again at once. One that is always lost is trouble, such as a shard with no fence.
 */
static bool is_race(const struct steward *steward, enum status status)
{
    return steward->races < RACES_MAX &&
           (status == ST_CONFLICT || status == ST_STALE_MAP || status == ST_NOT_FOUND);
}

static void report(struct work *work, const char *trouble)
{
    struct row row = {.key = TROUBLE_KEY};
    work_renew(work);
    if (catalog_get(work, &row, 1) != ST_OK ||
        (row.version == VERSION_ABSENT ? !trouble
                                       : trouble && bytes_equal(row.value, bytes_of(trouble))))
        return;
    struct change change = trouble ? catalog_put(work, TROUBLE_KEY, bytes_of(trouble), VERSION_ANY)
                                   : catalog_delete(TROUBLE_KEY, VERSION_ANY);
    if (catalog_commit(work, &change, 1) == ST_OK && trouble)
        node_log(work->router->node, "a job is waiting: %s", trouble);
}

/* Gives every table that needs it a turn. Returns how long to pause. */
static uint64_t pass(struct work *work, struct steward *steward, struct cluster *cluster)
{
    struct table *tables;
    size_t count;
    if (tables_read_all(work, &tables, &count) != ST_OK) {
        report(work, work->scope->error);
        return RETRY_US;
    }
    /* Requests are waiting for any rows that another router left in transit. */
    for (struct table *table = tables; table < tables + count; table++) {
        if (chunk_is_in_transit(table) && chunk_return(work, table) != ST_OK)
            return POLL_US;
    }
    const char *trouble = NULL;
    bool settled = true, failed = false;
    for (size_t i = 0; i < count && *steward->leased; i++) {
        if (table_is_settled(&tables[i], cluster))
            continue;
        settled = false;
        struct scope scope = {0};
        struct work inner = work_within(work, &scope);
        enum status status = work_return(work, &inner, tend(&inner, steward, &tables[i], cluster));
        failed |= status != ST_OK;
        /* At once, because a silent shard takes a deadline for each table. */
        if (status != ST_OK && !trouble && !is_race(steward, status))
            report(work, trouble = work->scope->error);
    }
    if (!*steward->leased)
        return POLL_US;
    if (settled) {
        enum status status = membership_settle(work, cluster);
        settled = status == ST_OK;
        failed = !settled;
        trouble = settled || is_race(steward, status) ? NULL : work->scope->error;
    }
    steward->races = failed ? steward->races + !trouble : 0;
    report(work, trouble);
    if (!settled)
        return trouble || cluster->paused ? RETRY_US : 0;
    steward->cluster_version = cluster->row_version;
    steward->attention = cluster->attention;
    steward->next_pass_us = work_now_us(work) + PASS_US;
    return POLL_US;
}

static uint64_t step(struct routine *routine, struct work *work)
{
    struct steward *steward = CONTAINER_OF(routine, struct steward, routine);
    struct cluster cluster;
    if (!*steward->leased) {
        steward->next_pass_us = 0;
        return POLL_US;
    }
    if (cluster_load(work, &cluster) != ST_OK)
        return RETRY_US;
    if (cluster.row_version == steward->cluster_version &&
        cluster.attention == steward->attention && work_now_us(work) < steward->next_pass_us)
        return POLL_US;
    steward->next_pass_us = 0;
    return pass(work, steward, &cluster);
}

void steward_start(struct steward *steward, struct router *router)
{
    routine_start(&steward->routine, router, step, 0);
}
