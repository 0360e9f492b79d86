/* Counts what a large cluster asks of its catalog: while it only serves, and while it grows by one
 * shard. Time is simulated, and calls cost latency but no CPU or bandwidth. */
#include <inttypes.h>
#include <stdio.h>

#include "jobs/membership.h"
#include "router/catalog/table_row.h"
#include "router/items.h"
#include "router/plan.h"
#include "router/tables.h"
#include "world/network.h"
#include "world/observer.h"

#define TABLE_NAME BYTES("items")
#define STEADY_US (3 * SECOND_US)
#define POLL_US (10 * MILLISECOND_US)

enum {
    ROWS = 1000000,
    FILL_BATCH = 1000,
    CLIENTS = 2
};

static uint64_t shard_count, router_count;
static const char *placement;
static uint64_t requests, longest_us;

static struct write put_of(struct arena *arena, uint64_t number)
{
    static const char padding[100];
    struct value key = {VALUE_S, bytes_of(arena_printf(arena, "%" PRIu64, number))};
    struct buffer item = {.arena = arena};
    value_append_entry(&item, BYTES("id"), key);
    value_append_entry(&item, BYTES("pad"), (struct value){VALUE_B, {padding, sizeof padding}});
    return (struct write){WRITE_PUT, key_encode(arena, &key, 1),
                          .item = item_of(buffer_bytes(&item))};
}

static void put_any(struct work *work)
{
    uint64_t start_us = world.now_us;
    const struct table *table;
    struct write write = put_of(&work->scope->arena, roll(ROWS));
    MUST(work->scope, tables_find(work, TABLE_NAME, &table));
    MUST(work->scope, items_write(work, table, &write));
    requests++;
    longest_us = GREATEST(longest_us, world.now_us - start_us);
}

static void create_table(struct work *work)
{
    static const struct json no_description = {.type = JSON_OBJECT};
    struct table_definition definition = {
        .name = TABLE_NAME,
        .key = {{{BYTES("id"), VALUE_S}}, .partition_count = 1, .count = 1},
        .tags = &(struct tag){BYTES(TAG_PLACEMENT), bytes_of(placement)},
        .tag_count = 1,
        .description = &no_description,
    };
    const struct table *table;
    MUST(work->scope, tables_create(work, &definition, &table));
}

static void fill_table(struct work *work)
{
    struct arena *arena = &work->scope->arena;
    const struct table *table;
    MUST(work->scope, tables_load(work, TABLE_NAME, &table));
    printf("table record: %zu bytes, %zu slices\n", table_encode(arena, table).size,
           table->map.spans->layout->slice_count);
    for (uint64_t first = 0; first < ROWS; first += FILL_BATCH) {
        struct scope scope = {0};
        struct work batch = work_within(work, &scope);
        struct write *writes = ARENA_NEW(&scope.arena, struct write, FILL_BATCH);
        for (size_t i = 0; i < FILL_BATCH; i++)
            writes[i] = put_of(&scope.arena, first + i);
        work_renew(&batch);
        MUST(&scope, items_write_batch(&batch, table, writes, FILL_BATCH));
        arena_free(&scope.arena);
    }
}

static uint64_t begin_period(void)
{
    traffic = (struct traffic){0};
    requests = longest_us = 0;
    return world.now_us;
}

static void report_period(const char *name, uint64_t start_us)
{
    double seconds = (double)(world.now_us - start_us) / SECOND_US;
    printf("%s, %.2f s: %.0f writes/s, the longest %.0f ms; catalog %.0f calls/s and %.2f MB/s; "
           "fences %.2f MB/s; %" PRIu64 " refusals (%.2f%% of writes, %.2f MB/s); %" PRIu64
           " rows moved\n",
           name, seconds, (double)requests / seconds, (double)longest_us / MILLISECOND_US,
           (double)traffic.catalog_calls / seconds, (double)traffic.catalog_bytes / seconds / 1e6,
           (double)traffic.fence_bytes / seconds / 1e6, traffic.refusals,
           100.0 * (double)traffic.refusals / (double)requests,
           (double)traffic.refusal_bytes / seconds / 1e6, traffic.rows_copied);
}

static bool has_settled(const struct work *observer)
{
    struct scope scope = {0};
    struct work work = work_within(observer, &scope);
    struct cluster cluster;
    struct table table;
    MUST(&scope, cluster_load(&work, &cluster));
    MUST(&scope, table_read(&work, TABLE_NAME, &table));
    bool settled = table_is_settled(&table, &cluster);
    arena_free(&scope.arena);
    return settled;
}

static void grow(struct work *work, size_t place)
{
    MUST(work->scope, membership_add(work, places.list[place].site));
    while (!has_settled(work))
        task_sleep(work->task, POLL_US);
}

static void measure(struct work *work)
{
    world.climate = (struct climate){.latency_us = MILLISECOND_US / 2,
                                     .deadline_us = 10 * SECOND_US,
                                     .think_us = 20 * MILLISECOND_US,
                                     .fair = true};
    places_open(shard_count + 1, 0);
    observer_found_cluster(work, 1);
    create_table(work);
    /* A map that has grown a shard at a time has many more slices than one made at once. */
    process_start(put_any, 0);
    for (size_t i = 1; i < shard_count; i++)
        grow(work, i);
    process_stop(processes);
    fill_table(work);
    for (size_t i = 0; i < router_count; i++)
        process_start(put_any, CLIENTS);
    task_sleep(work->task, STEADY_US);

    uint64_t start_us = begin_period();
    task_sleep(work->task, STEADY_US);
    report_period("serving", start_us);

    start_us = begin_period();
    grow(work, shard_count);
    report_period("growing", start_us);

    for (world.calm = true; processes_busy();)
        task_sleep(work->task, POLL_US);
}

int main(int argc, char **argv)
{
    if (argc != 4 || !bytes_to_number(bytes_of(argv[1]), CLEAVE_SHARDS_MAX - 1, &shard_count) ||
        !bytes_to_number(bytes_of(argv[2]), 1024, &router_count) || !shard_count || !router_count) {
        fputs("usage: sim_scale SHARDS ROUTERS PLACEMENT\n", stderr);
        return 2;
    }
    placement = argv[3];
    observer_run(1, false, measure);
    world_free_loops();
    return 0;
}
