/* How many calls work takes, and whether one table's work keeps another's waiting. */
#include "jobs/membership.h"
#include "jobs/upkeep/chores.h"
#include "router/census.h"
#include "router/companions.h"
#include "router/items.h"
#include "router/stream/relay.h"
#include "router/stream/streams.h"
#include "router/transaction/decision.h"
#include "router/walk.h"
#include "stories.h"

static uint64_t calls_made(const struct work *work, enum shard_call_kind kind)
{
    uint64_t count = 0;
    for (size_t i = 0; i < work->router->link_count; i++)
        count += work->router->links[i]->counts.calls[kind];
    return count;
}

static uint64_t rows_stored(struct work *work, bytes_t name)
{
    const struct table *table;
    struct table_size size;
    work_renew(work);
    MUST(work->scope, table_cache_load(work, name, &table));
    MUST(work->scope, tables_size(work, table, &size));
    return size.rows;
}

static void put_items(struct work *work, int first, int count)
{
    struct write *writes = ARENA_NEW(&work->scope->arena, struct write, count);
    for (int i = 0; i < count; i++)
        writes[i] = story_put(work, first + i);
    enum status status = ST_STALE_TABLE;
    for (const struct table *table; status == ST_STALE_TABLE;) {
        MUST(work->scope, tables_find(work, NAME, &table));
        status = items_write_batch(work, table, writes, (size_t)count);
    }
    MUST(work->scope, status);
}

static void create_indexed(struct work *work)
{
    story_open(work, 2);
    struct index index = {BYTES("again"), KEY, .projects_all = true};
    story_create(work, (struct table_definition){NAME, KEY, .indexes = &index, .index_count = 1});
    put_items(work, 0, 25);
}

static void a_batch_raises_each_fence_once(struct work *work)
{
    create_indexed(work);
    struct table table;
    MUST(work->scope, table_read(work, NAME, &table));
    table.definition_version = table.version + 1;
    MUST(work->scope, table_publish(work, &table, NULL));
    table_cache_forget(work->router, NAME);
    uint64_t before = calls_made(work, SHARD_FENCE);
    put_items(work, 25, 25);
    EXPECT(calls_made(work, SHARD_FENCE) - before == 2);
}

static void decisions_are_deleted_together(struct work *work)
{
    create_indexed(work);
    for (int i = 1; i < 10; i++)
        put_items(work, 25 * i, 25);
    EXPECT(rows_stored(work, DECISIONS_TABLE) == 10);
    uint64_t before = calls_made(work, SHARD_COMMIT);
    spent_delete(work);
    EXPECT(calls_made(work, SHARD_COMMIT) - before <= 2);
    EXPECT(rows_stored(work, DECISIONS_TABLE) == 0);
}

static bytes_t log_name;
static uint64_t trim_rest_us;

static void trim(struct work *work)
{
    trim_rest_us = trim_turn(work, &(struct chore){.table = log_name});
}

static void create_streamed(struct work *work, uint32_t stream_shards)
{
    story_open(work, 1);
    const struct table *table = story_create(
        work, (struct table_definition){
                  NAME, KEY, .stream = {STREAM_KEYS_ONLY, .shard_count = stream_shards}});
    log_name = companion_stream_name(&work->scope->arena, LOG_NAME_PREFIX, NAME,
                                     table->definition.stream.label);
}

static void a_slow_trim_that_finds_nothing_rests(struct work *work)
{
    create_streamed(work, STREAM_SHARDS_MAX);
    process_visit(work->task, story_router(work), trim);
    EXPECT(trim_rest_us >= SECOND_US);
}

static void a_trim_with_no_time_takes_a_batch_and_says_that_more_is_due(struct work *work)
{
    enum {
        RECORDS = 3 * BATCH_ROWS_MAX
    };
    create_streamed(work, 1);
    put_items(work, 0, RECORDS);
    relay_turn(work, &(struct chore){.table = log_name, .cursor.arena = &work->scope->arena});
    EXPECT(rows_stored(work, log_name) == RECORDS + 1);
    world.now_us += 2 * STREAM_RETENTION_US;
    const struct table *log;
    MUST(work->scope, table_cache_load(work, log_name, &log));
    int turns = 0;
    for (bool left = true; left; turns++)
        MUST(work->scope, relay_trim(work, log, 0, &left));
    EXPECT(turns == 4); /* the last finds nothing */
    EXPECT(rows_stored(work, log_name) == 1);
}

static void a_busy_table_keeps_no_other_from_its_survey(struct work *work)
{
    enum {
        TABLES = 130
    };
    story_open(work, 1);
    for (uint64_t id = 1; id <= TABLES; id++) {
        bytes_t name = catalog_key(&work->scope->arena, "table", id);
        struct write write = story_put(work, 0);
        MUST(work->scope,
             items_write(work, story_create(work, (struct table_definition){name, .key = KEY}),
                         &write));
    }
    story_router(work);
    for (int round = 0; round < 10; round++) {
        struct change notices[TABLES];
        for (uint64_t id = 1; id <= TABLES; id++)
            notices[id - 1] = table_written_notice(work, id);
        MUST(work->scope, catalog_commit(work, notices, TABLES));
        task_sleep(work->task, SECOND_US / 2);
    }
    for (uint64_t id = 1; id <= TABLES; id++) {
        struct census census;
        MUST(work->scope, census_read(work, id, &census));
        EXPECT(census_total(&census).rows == 1);
    }
}

static size_t shards_counted(struct work *work, uint64_t table_id)
{
    struct census census;
    work_renew(work);
    MUST(work->scope, census_read(work, table_id, &census));
    return census.count;
}

static void a_resting_table_is_counted_again_after_a_new_shard(struct work *work)
{
    story_open(work, 1);
    uint64_t id = story_create(work, (struct table_definition){NAME, .key = KEY})->id;
    put_items(work, 0, 25);
    struct change notice = table_written_notice(work, id);
    MUST(work->scope, catalog_commit(work, &notice, 1));
    story_router(work);
    world.climate.latency_us = SECOND_US / 4;
    while (shards_counted(work, id) == 0)
        task_sleep(work->task, SECOND_US);
    world.climate.latency_us = MILLISECOND_US;
    MUST(work->scope, membership_add(work, places.list[1].site));
    task_sleep(work->task, 5 * SECOND_US);
    EXPECT(shards_counted(work, id) == 2);
}

story *const cost_stories[] = {a_batch_raises_each_fence_once,
                               decisions_are_deleted_together,
                               a_slow_trim_that_finds_nothing_rests,
                               a_trim_with_no_time_takes_a_batch_and_says_that_more_is_due,
                               a_busy_table_keeps_no_other_from_its_survey,
                               a_resting_table_is_counted_again_after_a_new_shard,
                               NULL};
