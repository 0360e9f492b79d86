#include "jobs/surveyor.h"

#include "jobs/move/planner.h"
#include "router/catalog/table_row.h"
#include "router/maps.h"
#include "router/plan.h"

#define POLL_US SECOND_US
#define REST_POLL_US (200 * MILLISECOND_US)
#define REST_POLLS_MAX 25

/* A table rests for this many times as long as its survey took, and longer still if its size has
 * changed by less than a tenth, as under overwrites. */
enum {
    RANGE_REST_FACTOR = 20,
    CENSUS_REST_FACTOR = 200,
    STEADY_REST_FACTOR = 5,
    STEADY_DIVISOR = 10
};

struct rest {
    uint64_t table_id;
    uint64_t until_us;
};

/* The table as it is once nothing is moving. A remedy may have been applied during its survey. */
static enum status await_rest(struct work *work, struct surveyor *surveyor, struct table *table,
                              struct cluster *cluster)
{
    uint64_t id = table->id;
    for (unsigned polls = 0; polls < REST_POLLS_MAX && *surveyor->leased; polls++) {
        work_renew(work);
        TRY(cluster_load(work, cluster));
        TRY(table_read(work, table->definition.name, table));
        if (table->id != id)
            break;
        if (table_is_settled(table, cluster))
            return ST_OK;
        task_sleep(work->task, REST_POLL_US);
    }
    return fail(work->scope, ST_BUSY, "The table's rows are moving");
}

static enum status measure(struct work *work, struct surveyor *surveyor, struct table copy,
                           const struct row *notice, uint64_t *rest_us)
{
    struct table *table = &copy;
    struct survey survey;
    struct cluster cluster;
    uint64_t start_us = work_now_us(work);
    TRY(survey_take(work, table, surveyor->leased, &survey));
    *rest_us = work_now_us(work) - start_us;
    struct plan surveyed = table->settled;
    TRY(await_rest(work, surveyor, table, &cluster));
    if (table->settled.membership != surveyed.membership ||
        !scheme_equal(table->settled.scheme, surveyed.scheme))
        return fail(work->scope, ST_CONFLICT, "The table was resharded during its survey");

    struct census earlier;
    TRY(census_read(work, table->id, &earlier));
    uint64_t was = census_total(&earlier).bytes, is = census_total(&survey.census).bytes;
    bool steady = GREATEST(was, is) - LEAST(was, is) < was / STEADY_DIVISOR;
    bool ranged = table->settings.scheme.kind == SCHEME_RANGE;

    struct change changes[4] = {
        census_change(work, table->id, &survey.census),
        catalog_check(table_key(&work->scope->arena, table->definition.name), table->row_version),
    };
    size_t count = 2;
    if (ranged) {
        TRY(planner_aim(work, table, &cluster, &survey, surveyor->leased));
        if (!map_equal(&table->move->plan.base, &table->settled.base)) {
            changes[1] = table_change(work, table);
            changes[count++] = cluster_check(&cluster);
            changes[count++] = cluster_attention(work);
        }
    }
    TRY(catalog_commit(work, changes, count));
    *rest_us *=
        (ranged ? RANGE_REST_FACTOR : CENSUS_REST_FACTOR) * (steady ? STEADY_REST_FACTOR : 1);
    /* A notice that has been written again stays, for the next survey. */
    struct change done = catalog_delete(notice->key, notice->version);
    if (!survey.disturbed)
        (void)catalog_commit(work, &done, 1);
    return ST_OK;
}

static uint64_t id_noticed(const struct row *notice)
{
    uint64_t id;
    bytes_to_number(bytes_skip(notice->key, strlen(WRITTEN_KEY_PREFIX)), UINT64_MAX, &id);
    return id;
}

static struct table *table_with_id(struct table *tables, size_t count, uint64_t id)
{
    for (size_t i = 0; i < count; i++) {
        if (tables[i].id == id)
            return &tables[i];
    }
    return NULL;
}

static void end_rests(struct surveyor *surveyor, uint64_t now_us)
{
    struct arena arena = {0};
    struct rest *rests = NULL;
    size_t count = 0;
    for (size_t i = 0; i < surveyor->rest_count; i++) {
        if (now_us < surveyor->rests[i].until_us)
            *ARENA_PUSH(&arena, rests, count) = surveyor->rests[i];
    }
    arena_free(&surveyor->arena);
    surveyor->arena = arena;
    surveyor->rests = rests;
    surveyor->rest_count = count;
}

static bool is_resting(const struct surveyor *surveyor, uint64_t table_id)
{
    for (size_t i = 0; i < surveyor->rest_count; i++) {
        if (surveyor->rests[i].table_id == table_id)
            return true;
    }
    return false;
}

/* The notices of the tables that are not resting. If there are any, it has loaded the cluster. */
static size_t list_due(struct work *work, struct surveyor *surveyor, struct cluster *cluster,
                       struct row **out)
{
    const struct row *notices;
    size_t notice_count, count = 0;
    *out = NULL;
    if (catalog_list(work, BYTES(WRITTEN_KEY_PREFIX), &notices, &notice_count) != ST_OK ||
        notice_count == 0 || cluster_load(work, cluster) != ST_OK)
        return 0;
    end_rests(surveyor, cluster->membership == surveyor->membership ? work_now_us(work) : NEVER_US);
    surveyor->membership = cluster->membership;
    for (size_t i = 0; i < notice_count; i++) {
        if (!is_resting(surveyor, id_noticed(&notices[i])))
            *ARENA_PUSH(&work->scope->arena, *out, count) = notices[i];
    }
    return count;
}

static uint64_t step(struct routine *routine, struct work *work)
{
    struct surveyor *surveyor = CONTAINER_OF(routine, struct surveyor, routine);
    struct row *notices = NULL;
    struct cluster cluster;
    struct table *tables;
    size_t notice_count = *surveyor->leased ? list_due(work, surveyor, &cluster, &notices) : 0,
           count;
    if (notice_count == 0 || tables_read_all(work, &tables, &count) != ST_OK)
        return POLL_US;
    for (const struct row *notice = notices; notice < notices + notice_count; notice++) {
        struct table *table = table_with_id(tables, count, id_noticed(notice));
        work_renew(work);
        if (!table) {
            struct change gone = catalog_delete(notice->key, VERSION_ANY);
            (void)catalog_commit(work, &gone, 1);
            continue;
        }
        if (!table_is_settled(table, &cluster))
            continue;
        uint64_t rest_us = 0;
        struct scope scope = {0};
        struct work inner = work_within(work, &scope);
        (void)work_return(work, &inner, measure(&inner, surveyor, *table, notice, &rest_us));
        *ARENA_PUSH(&surveyor->arena, surveyor->rests, surveyor->rest_count) =
            (struct rest){table->id, work_now_us(work) + rest_us};
    }
    return POLL_US;
}

void surveyor_start(struct surveyor *surveyor, struct router *router)
{
    routine_start(&surveyor->routine, router, step, POLL_US);
}

void surveyor_stop(struct task *task, struct surveyor *surveyor)
{
    routine_stop(task, &surveyor->routine);
    arena_free(&surveyor->arena);
}
