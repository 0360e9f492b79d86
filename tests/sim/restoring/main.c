/* A restore into the cluster that was backed up brings back its hidden tables' names. Work that was
 * meant for the old tables must leave the new ones alone. No jobs run, so each turn is the test's.
 */
#include "jobs/upkeep/chores.h"
#include "jobs/upkeep/retire.h"
#include "router/backup/block.h"
#include "router/backup/restore.h"
#include "router/companions.h"
#include "router/items.h"
#include "router/stream/streams.h"
#include "router/tables.h"
#include "router/walk.h"
#include "world/observer.h"
#include "world/place.h"

#define NAME BYTES("subject")
#define KEY ((struct key_schema){{{BYTES("k"), VALUE_S}}, 1, 1})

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

static void delete_and_restore(struct work *work, struct copy copy)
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
    MUST(work->scope, restore_finish(work, id, copy.count));
}

static const struct table *create(struct work *work, struct stream_setting stream)
{
    const struct table *table;
    places_open(1, 0);
    observer_found_cluster(work, 1);
    struct table_definition definition = {NAME, KEY, .stream = stream};
    MUST(work->scope, tables_create(work, &definition, &table));
    MUST(work->scope, tables_find(work, NAME, &table));
    return table;
}

static void fill(struct work *work, const struct table *table)
{
    struct arena *arena = &work->scope->arena;
    for (int i = 0; i < ITEMS; i++) {
        struct value key = {VALUE_S, bytes_of(arena_printf(arena, "%d", i))};
        struct buffer attributes = {.arena = arena};
        value_append_entry(&attributes, BYTES("k"), key);
        struct write write = {WRITE_PUT, key_encode(arena, &key, 1),
                              .item = item_of(buffer_bytes(&attributes))};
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

int main(void)
{
    observer_run(1, false, a_restored_backfill_starts_afresh);
    observer_run(1, false, a_restored_stream_outlives_the_old_one);
    world_free_loops();
    return 0;
}
