/* A restore into the cluster that was backed up brings back its hidden tables' names. Work that was
 * meant for the old tables must leave the new ones alone, and so must work that races the restore.
 */
#include "jobs/membership.h"
#include "jobs/upkeep/chores.h"
#include "jobs/upkeep/retire.h"
#include "router/backup/block.h"
#include "router/backup/restore.h"
#include "router/companions.h"
#include "router/items.h"
#include "router/lifecycle.h"
#include "router/stream/streams.h"
#include "router/table_cache.h"
#include "router/tables.h"
#include "router/walk.h"
#include "stories.h"

enum {
    ITEMS = BATCH_ROWS_MAX + 10
};

struct copy {
    struct table *tables;
    bytes_t *blocks;
    size_t count;
};

static struct shard_scan rows_of(struct work *work, bytes_t name)
{
    struct table table;
    MUST(work->scope, table_read(work, name, &table));
    return place_rows(places.list, work->scope, table.id);
}

static struct copy back_up(struct work *work)
{
    struct copy copy;
    MUST(work->scope, tables_read_all(work, &copy.tables, &copy.count));
    copy.blocks = ARENA_NEW(&work->scope->arena, bytes_t, copy.count);
    for (size_t i = 0; i < copy.count; i++) {
        struct shard_scan scan = rows_of(work, copy.tables[i].definition.name);
        struct buffer block = {.arena = &work->scope->arena};
        for (size_t j = 0; j < scan.count; j++)
            block_add(&block, &scan.rows[j]);
        copy.blocks[i] = buffer_bytes(&block);
    }
    return copy;
}

static uint64_t delete_and_stage(struct work *work, struct copy copy)
{
    const struct table *deleted;
    uint64_t id;
    work_renew(work);
    MUST(work->scope, tables_delete(work, NAME, NULL, NULL, &deleted));
    MUST(work->scope, restore_begin(work, &id));
    for (size_t i = 0; i < copy.count; i++) {
        bytes_t record = table_encode(&work->scope->arena, &copy.tables[i]);
        MUST(work->scope, restore_table(work, id, i, record));
        MUST(work->scope, restore_rows(work, id, i, copy.blocks[i]));
    }
    return id;
}

static void delete_and_restore(struct work *work, struct copy copy)
{
    MUST(work->scope, restore_finish(work, delete_and_stage(work, copy), copy.count));
}

static const struct table *create(struct work *work, struct stream_setting stream)
{
    story_open(work, 1);
    return story_create(work, (struct table_definition){NAME, KEY, .stream = stream});
}

static void fill(struct work *work, const struct table *table)
{
    for (int i = 0; i < ITEMS; i++) {
        struct write write = story_put(work, i);
        MUST(work->scope, items_write_batch(work, table, &write, 1));
    }
}

static enum status add_index(struct scope *scope, const struct table *table,
                             struct table_definition *definition, void *index)
{
    (void)scope, (void)table;
    definition->indexes = index;
    definition->index_count = 1;
    return ST_OK;
}

static void end_turn_after_one_batch(struct task *task, void *argument)
{
    const struct table *entries = argument;
    while (place_rows(places.list, &world.scope, entries->id).count == 0)
        task_yield(task);
    world.now_us += TURN_US;
}

static void expect_entries(struct work *work, bytes_t storage, size_t count)
{
    size_t found = rows_of(work, storage).count;
    if (found != count)
        violation("the index has %zu entries, not %zu", found, count);
}

static void a_restored_backfill_starts_afresh(struct work *work)
{
    const struct table *table = create(work, (struct stream_setting){0});
    fill(work, table);
    struct index index = {BYTES("again"), KEY, .projects_all = true};
    MUST(work->scope, tables_alter(work, NAME, add_index, &index, &table));
    bytes_t storage = table->definition.indexes->storage;
    struct copy copy = back_up(work);

    struct chore chore = {.table = NAME};
    struct table entries;
    MUST(work->scope, table_read(work, storage, &entries));
    task_start(world.loop, end_turn_after_one_batch, &entries);
    backfill_turn(work, &chore);
    expect_entries(work, storage, BATCH_ROWS_MAX);

    delete_and_restore(work, copy);
    struct table restored;
    MUST(work->scope, table_read(work, NAME, &restored));
    MUST(work->scope, table_announce(work, &restored));
    backfill_turn(work, &chore);
    expect_entries(work, storage, ITEMS);
}

static void a_restored_stream_outlives_the_old_one(struct work *work)
{
    const struct table *table =
        create(work, (struct stream_setting){STREAM_KEYS_ONLY, .shard_count = 1});
    bytes_t name = companion_stream_name(&work->scope->arena, LOG_NAME_PREFIX, NAME,
                                         table->definition.stream.label);
    struct table listed;
    MUST(work->scope, table_read(work, name, &listed));
    listed.definition.stream.closed_us = work_wall_us(work) - 2 * STREAM_RETENTION_US;
    delete_and_restore(work, back_up(work));
    MUST(work->scope, retire_if_unused(work, &listed, NULL, &(bool){false}));
    if (table_read(work, name, &listed) != ST_OK)
        violation("the restored stream was discarded");
}

static void an_outbox_whose_log_has_made_way_is_retired(struct work *work)
{
    struct arena *arena = &work->scope->arena;
    const struct table *table =
        create(work, (struct stream_setting){STREAM_KEYS_ONLY, .shard_count = 1});
    bytes_t label = table->definition.stream.label;
    bytes_t name = companion_stream_name(arena, OUTBOX_NAME_PREFIX, NAME, label);
    MUST(work->scope, tables_delete(work, NAME, NULL, NULL, &table));
    MUST(work->scope,
         table_discard(work, companion_stream_name(arena, LOG_NAME_PREFIX, NAME, label)));
    struct table outbox;
    MUST(work->scope, table_read(work, name, &outbox));
    MUST(work->scope, retire_if_unused(work, &outbox, NULL, &(bool){false}));
    EXPECT(table_read(work, name, &outbox) == ST_NOT_FOUND);
}

static struct race {
    struct work *observer;
    uint64_t restore_id;
    uint64_t delay_us;
    size_t table_count;
    bool rival_ended;
    bool rival_first;
    uint64_t decisions_id; /* of the table that the rival's transactions would use, or 0 */
    enum status status;
} race;

static void create_rival(struct task *task, void *argument)
{
    (void)argument;
    struct work work = *race.observer;
    work.task = task;
    task_sleep(task, race.delay_us);
    race.rival_first = table_read(&work, NAME, &(struct table){0}) == ST_NOT_FOUND;
    story_create(&work, (struct table_definition){.name = BYTES("rival"), .key = KEY});
    struct table decisions;
    if (table_read(&work, DECISIONS_TABLE, &decisions) == ST_OK)
        race.decisions_id = decisions.id;
    race.rival_ended = true;
}

static void finish_restore(struct work *work)
{
    race.status = restore_finish(work, race.restore_id, race.table_count);
}

static void run_race(struct work *work, struct process *router, struct copy copy, uint64_t delay_us)
{
    race = (struct race){work, delete_and_stage(work, copy), delay_us, .table_count = copy.count};
    task_start(world.loop, create_rival, NULL);
    process_visit(work->task, router, finish_restore);
    while (!race.rival_ended)
        task_sleep(work->task, MILLISECOND_US);
}

static void a_table_created_at_any_step_stops_the_restore(struct work *work)
{
    create(work, (struct stream_setting){0});
    struct copy copy = back_up(work);
    struct process *router = story_router(work);
    uint64_t latency_us = world.climate.latency_us;
    for (uint64_t delay_us = 0; delay_us < 12 * latency_us; delay_us += latency_us / 4) {
        run_race(work, router, copy, delay_us);
        EXPECT(race.status == (race.rival_first ? ST_IN_USE : ST_OK));
        const struct table *rival;
        MUST(work->scope, tables_delete(work, BYTES("rival"), NULL, NULL, &rival));
        if (race.rival_first)
            story_create(work, (struct table_definition){NAME, .key = KEY});
    }
    EXPECT(!race.rival_first);
}

static void a_table_created_at_any_step_keeps_its_decisions(struct work *work)
{
    const struct table *table = create(work, (struct stream_setting){0});
    struct table_definition decisions = {DECISIONS_TABLE, .key = KEY};
    MUST(work->scope, table_require(work, DECISIONS_TABLE, &decisions, &table));
    struct copy copy = back_up(work);
    struct process *router = story_router(work);
    uint64_t latency_us = world.climate.latency_us, delay_us = 0;
    for (race.status = ST_IN_USE; race.status != ST_OK; delay_us += latency_us / 2) {
        run_race(work, router, copy, delay_us);
        struct table now = {0};
        enum status status = table_read(work, DECISIONS_TABLE, &now);
        EXPECT(race.decisions_id == 0 || (status == ST_OK && now.id == race.decisions_id));
        EXPECT(race.status == ST_OK || race.status == ST_IN_USE);
        MUST(work->scope, tables_delete(work, BYTES("rival"), NULL, NULL, &table));
        if (race.status != ST_OK)
            story_create(work, (struct table_definition){NAME, .key = KEY});
        table_cache_forget(work->router, DECISIONS_TABLE);
        MUST(work->scope, table_require(work, DECISIONS_TABLE, &decisions, &table));
    }
}

/* The listing that found every table settled may have missed one that changed its name. */
static void a_restore_makes_the_steward_look_again(struct work *work)
{
    create(work, (struct stream_setting){0});
    uint64_t id = delete_and_stage(work, back_up(work));
    MUST(work->scope, membership_add(work, places.list[1].site));
    struct cluster listed;
    MUST(work->scope, cluster_load(work, &listed));
    MUST(work->scope, restore_finish(work, id, 1));
    EXPECT(membership_settle(work, &listed) == ST_CONFLICT);
}

story *const restoring_stories[] = {a_restored_backfill_starts_afresh,
                                    a_restored_stream_outlives_the_old_one,
                                    an_outbox_whose_log_has_made_way_is_retired,
                                    a_table_created_at_any_step_stops_the_restore,
                                    a_table_created_at_any_step_keeps_its_decisions,
                                    a_restore_makes_the_steward_look_again,
                                    NULL};
