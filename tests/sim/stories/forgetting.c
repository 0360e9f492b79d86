/* Giving up on a shard that has died. */
#include "jobs/forget.h"
#include "jobs/membership.h"
#include "jobs/move/planner.h"
#include "router/items.h"
#include "router/plan.h"
#include "stories.h"

enum {
    ITEMS = 50
};

#define NEWCOMER (&places.list[1])
#define NEWCOMER_NAME BYTES("s1")

static void fill_and_add_shard(struct work *work)
{
    story_open(work, 1);
    const struct table *table = story_create(work, (struct table_definition){NAME, .key = KEY});
    for (int i = 0; i < ITEMS; i++) {
        struct write write = story_put(work, i);
        MUST(work->scope, items_write(work, table, &write));
    }
    MUST(work->scope, membership_add(work, NEWCOMER->site));
}

/* Does what a mover does before it copies the whole table as one chunk. */
static struct table begin_chunk(struct work *work)
{
    static const uint32_t shards[] = {1, 2};
    struct cluster cluster;
    struct table table;
    MUST(work->scope, cluster_load(work, &cluster));
    MUST(work->scope, table_read(work, NAME, &table));
    MUST(work->scope, planner_aim(work, &table, &cluster, NULL, &(bool){true}));
    struct table_move *move = (struct table_move *)table.move;
    move->transit = move->dirty = KEY_RANGE_ALL;
    move->dirty_shards = shards;
    move->dirty_count = COUNT_OF(shards);
    MUST(work->scope, table_publish(work, &table, &cluster));
    MUST(work->scope, table_fence(work, &table, shards, COUNT_OF(shards)));
    return table;
}

static enum status copy_row(struct work *work, const struct table *table)
{
    struct change put = {table_stamp(table), CHANGE_PUT, VERSION_ANY,
                         .row = {story_put(work, 0).key, BYTES("copy"), 1}};
    struct shard_call call = {.scope = work->scope, .kind = SHARD_COMMIT, .commit = {&put, 1}};
    return place_execute(NEWCOMER->data, &call);
}

/* Forgets the newcomer, and leaves on it what it had. */
static void forget_unwiped(struct work *work)
{
    struct shard *data = NEWCOMER->data;
    NEWCOMER->forsaken = true;
    MUST(work->scope, forget_shard(work, NEWCOMER_NAME));
    NEWCOMER->data = NEWCOMER->serving = data;
}

static void await_settled(struct work *work, size_t shard_count)
{
    story_router(work);
    task_sleep(work->task, 5 * SECOND_US);
    work_renew(work);
    struct cluster cluster;
    struct table table;
    MUST(work->scope, cluster_load(work, &cluster));
    MUST(work->scope, table_read(work, NAME, &table));
    EXPECT(table_is_settled(&table, &cluster) && cluster.site_count == shard_count);
}

static void a_chunk_on_its_way_is_not_handed_over(struct work *work)
{
    fill_and_add_shard(work);
    struct table moving = begin_chunk(work);
    forget_unwiped(work);
    moving.map = moving.move->target;
    EXPECT(table_publish(work, &moving, NULL) == ST_CONFLICT);
    place_fail(NEWCOMER, PLACE_SILENT, 3600 * SECOND_US);
    await_settled(work, 1);
    EXPECT(place_rows(places.list, work->scope, moving.id).count == ITEMS);
    places_heal();
}

static void an_owner_is_refused_and_left_as_it_was(struct work *work)
{
    fill_and_add_shard(work);
    await_settled(work, 2);
    EXPECT(forget_shard(work, NEWCOMER_NAME) == ST_IN_USE);
    EXPECT(strstr(work->scope->error, "only copy of part of subject"));
    struct cluster cluster;
    MUST(work->scope, cluster_load(work, &cluster));
    EXPECT(cluster_site_named(&cluster, NEWCOMER_NAME)->state == SITE_ACTIVE);
}

static void the_catalog_is_not_forgotten(struct work *work)
{
    story_open(work, 2);
    EXPECT(forget_shard(work, BYTES("s0")) == ST_IN_USE);
    EXPECT(strstr(work->scope->error, "holds the catalog"));
}

static void a_location_with_strays_cannot_come_back(struct work *work)
{
    fill_and_add_shard(work);
    struct table moving = begin_chunk(work);
    MUST(work->scope, copy_row(work, &moving));
    forget_unwiped(work);
    EXPECT(membership_add(work, NEWCOMER->site) == ST_IN_USE);
}

static void a_late_copy_misses_a_location_that_has_come_back(struct work *work)
{
    fill_and_add_shard(work);
    struct table moving = begin_chunk(work);
    forget_unwiped(work);
    MUST(work->scope, membership_add(work, NEWCOMER->site));
    EXPECT(copy_row(work, &moving) == ST_STALE_MAP);
}

story *const forgetting_stories[] = {a_chunk_on_its_way_is_not_handed_over,
                                     an_owner_is_refused_and_left_as_it_was,
                                     the_catalog_is_not_forgotten,
                                     a_location_with_strays_cannot_come_back,
                                     a_late_copy_misses_a_location_that_has_come_back,
                                     NULL};
