/* Reads that share a round trip, and the hot cache. */
#include "patterns.h"
#include "router/heat/salting.h"
#include "router/items.h"
#include "router/tables.h"
#include "world/network.h"
#include "world/place.h"

#define NAME BYTES("subject")
#define ABSENT UINT64_MAX

enum {
    READERS = 32
};

static const struct use star = {.partition = "star", .sort = "profile"};

/* What the one router is to do next, and what it saw. */
static struct {
    bool consistent;
    uint64_t value;
    enum status status;
    size_t shards;
    size_t readers_left;
    uint64_t written; /* the last value that was acknowledged */
} visit;

static void store(uint64_t value)
{
    struct arena *arena = &rig.work->scope->arena;
    const struct table *table;
    work_renew(rig.work);
    MUST(rig.work->scope, tables_load(rig.work, NAME, &table));
    struct write write = {value == ABSENT ? WRITE_DELETE : WRITE_PUT, rig_key(arena, &star),
                          .item = rig_item(arena, value)};
    MUST(rig.work->scope, items_write(rig.work, table, &write));
    visit.written = value;
}

static uint64_t fetch(struct work *work)
{
    const struct table *table;
    struct item item;
    bytes_t key = rig_key(&work->scope->arena, &star);
    visit.status = tables_find(work, NAME, &table);
    if (visit.status == ST_OK)
        visit.status = items_get(work, table, &key, 1, visit.consistent, &item);
    visit.shards = work->cost.shard_count;
    if (visit.status != ST_OK || !item_exists(item))
        return ABSENT;
    bytes_t text = value_find(item.attributes, BYTES("v")).payload;
    uint64_t value;
    text.size = (size_t)((const char *)memchr(text.data, ' ', text.size) - text.data);
    EXPECT(bytes_to_number(text, UINT64_MAX, &value));
    return value;
}

static void fetch_once(struct work *work)
{
    visit.value = fetch(work);
}

static uint64_t get(bool consistent)
{
    visit.consistent = consistent;
    process_visit(rig.work->task, processes, fetch_once);
    return visit.value;
}

static void read_alongside(struct task *task, void *router)
{
    struct scope scope = {0};
    struct work work = work_begin(task, &scope, router);
    uint64_t least = visit.written, value = fetch(&work);
    EXPECT(visit.status != ST_OK || (value != ABSENT && visit.shards == 1));
    EXPECT(visit.status == ST_OK || strstr(scope.error, "unavailable"));
    EXPECT(!visit.consistent || value >= least);
    arena_free(&scope.arena);
    visit.readers_left--;
}

static void start_readers(size_t count)
{
    visit.readers_left += count;
    for (size_t i = 0; i < count; i++)
        task_start(processes->loop, read_alongside, processes->router);
    process_stir(processes);
}

static void await_readers(void)
{
    while (visit.readers_left > 0)
        task_sleep(rig.work->task, MILLISECOND_US);
}

static uint64_t round_trips(bool consistent)
{
    uint64_t before = traffic.calls - traffic.catalog_calls;
    visit.consistent = consistent;
    start_readers(READERS);
    await_readers();
    return traffic.calls - traffic.catalog_calls - before;
}

static void identical_reads_share_a_round_trip_and_its_failure(void)
{
    rig_open(4, 1, 2, "");
    store(1);
    EXPECT(get(true) == 1);
    /* The jobs make a few calls of their own, now and then. */
    EXPECT(round_trips(false) <= 1 + 2 * rig.shard_count);
    EXPECT(round_trips(true) <= 2 + 2 * rig.shard_count);
    struct table table = rig_table();
    uint32_t owner = cleave_map_route(&table.map, rig_partition("star").start);
    place_fail(&places.list[owner - 1], PLACE_REFUSING, 20 * SECOND_US);
    round_trips(true);
    EXPECT(visit.status == ST_UNAVAILABLE);
    places_heal();
}

static void a_consistent_read_sees_every_write_before_it(void)
{
    rig_open(1, 1, 2, "cleave:hot-cache-ms=1000");
    visit.consistent = true;
    for (uint64_t value = 1; value <= 500; value++) {
        store(value);
        start_readers(1 + roll(3));
        task_sleep(rig.work->task, roll(world.climate.latency_us / 2));
    }
    await_readers();
}

static void warm(uint64_t value)
{
    store(value);
    for (size_t i = 0; i < 4; i++)
        EXPECT(get(i == 0) == value);
}

static void only_a_table_that_asks_is_served_from_memory(void)
{
    rig_open(4, 1, 2, "");
    warm(1);
    store(2);
    EXPECT(get(false) == 2 && visit.shards == 1);
}

static void the_cache_serves_for_no_longer_than_it_may(void)
{
    rig_open(4, 1, 2, "cleave:hot-cache-ms=500");
    store(1);
    EXPECT(get(false) == 1);
    store(2);
    EXPECT(get(false) == 2); /* one read does not make an item hot */
    warm(3);
    store(4);
    EXPECT(get(false) == 3 && visit.shards == 0);
    EXPECT(get(true) == 4);
    EXPECT(get(false) == 4);
    store(ABSENT);
    task_sleep(rig.work->task, 500 * MILLISECOND_US);
    EXPECT(get(false) == ABSENT && visit.shards == 1);
}

static enum status toggle_salt(struct work *work, const struct table *table,
                               struct remedies *remedies, void *context)
{
    (void)context;
    if (table->remedies.salt_count > 0)
        remedies_unsalt(&work->scope->arena, remedies, KEY_RANGE_ALL);
    else
        remedies_salt(&work->scope->arena, remedies, (struct salt){rig_partition("star"), true});
    return ST_OK;
}

static void reload(struct work *work)
{
    const struct table *table;
    MUST(work->scope, tables_load(work, NAME, &table));
}

static void a_cached_item_outlasts_neither_a_move_nor_its_table(void)
{
    rig_open(4, 1, 2, "cleave:hot-cache-ms=60000");
    warm(1);
    for (size_t i = 0; i < 2; i++) {
        MUST(rig.work->scope, remedies_alter(rig.work, NAME, toggle_salt, NULL, NULL));
        rig_await_settled();
        store(ABSENT);
    }
    process_visit(rig.work->task, processes, reload);
    EXPECT(get(false) == ABSENT);

    warm(2);
    const struct table *old, *fresh;
    MUST(rig.work->scope, tables_delete(rig.work, NAME, NULL, NULL, &old));
    MUST(rig.work->scope, tables_create(rig.work, &old->definition, &fresh));
    process_visit(rig.work->task, processes, reload);
    EXPECT(get(false) == ABSENT && visit.status == ST_OK);
}

const struct test_case read_cases[] = {
    CASE(identical_reads_share_a_round_trip_and_its_failure),
    CASE(a_consistent_read_sees_every_write_before_it),
    CASE(only_a_table_that_asks_is_served_from_memory),
    CASE(the_cache_serves_for_no_longer_than_it_may),
    CASE(a_cached_item_outlasts_neither_a_move_nor_its_table),
    {0},
};
