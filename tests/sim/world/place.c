#include "world/place.h"

#include <inttypes.h>

#include "router/catalog/catalog.h"
#include "router/schema.h"
#include "shard/embedded/store.h"

struct places places;

static struct store *store;
static uint32_t last_shard_id;

static void close_store(void *argument)
{
    store_close(argument);
}

static void close_shard(void *argument)
{
    struct shard *shard = argument;
    shard->close(shard);
}

static struct shard *empty_shard(void)
{
    struct shard *shard = store_shard(store, ++last_shard_id, world.loop, NULL);
    arena_on_free(&world.scope.arena, close_shard, shard);
    return shard;
}

static void restart(struct place *place, enum place_health health, struct shard *serving)
{
    timer_stop(world.loop, &place->recovery);
    place->health = health;
    place->serving = serving;
    place->generation++;
}

static void recover(struct timer *timer)
{
    struct place *place = CONTAINER_OF(timer, struct place, recovery);
    TRACE("%s is back", place->site.name);
    restart(place, PLACE_UP, place->data);
}

void places_open(size_t count, size_t embedded_count)
{
    struct arena *arena = &world.scope.arena;
    store = store_open_memory(SIZE_MAX);
    last_shard_id = 0;
    arena_on_free(arena, close_store, store);
    places = (struct places){ARENA_NEW(arena, struct place, count), .count = count};
    for (size_t i = 0; i < count; i++) {
        struct place *place = &places.list[i];
        place->site.name = arena_printf(arena, "s%zu", i);
        place->site.location =
            i < embedded_count ? LOCATION_HOME : arena_printf(arena, "postgresql://s%zu/", i);
        place->site.weight = WEIGHT_ORDINARY;
        place->data = place->serving = empty_shard();
        place->recovery.fire = recover;
    }
}

struct place *place_of(const struct site *site)
{
    uint64_t index;
    if (!bytes_to_number(bytes_of(site->name + 1), places.count - 1, &index))
        violation("a router opened the unknown shard %s", site->name);
    return &places.list[index];
}

struct place *place_any_member(void)
{
    for (;;) {
        struct place *place = &places.list[roll(places.count)];
        if (place->member)
            return place;
    }
}

bool places_embedded(void)
{
    for (size_t i = 0; i < places.count; i++) {
        if (places.list[i].member && site_is_embedded(&places.list[i].site))
            return true;
    }
    return false;
}

void place_fail(struct place *place, enum place_health health, uint64_t duration_us)
{
    TRACE("%s goes %s", place->site.name, health == PLACE_SILENT ? "silent" : "down");
    restart(place, health, place->data);
    timer_start(world.loop, &place->recovery, world.now_us + duration_us);
}

void place_impersonate(struct place *place, uint64_t duration_us)
{
    TRACE("%s serves the wrong data", place->site.name);
    restart(place, PLACE_UP, one_in(2) ? empty_shard() : place_any_member()->data);
    timer_start(world.loop, &place->recovery, world.now_us + duration_us);
}

void places_heal(void)
{
    for (struct place *place = places.list; place < places.list + places.count; place++) {
        if (place->recovery.slot)
            recover(&place->recovery);
    }
}

static void run_call(struct task *task, void *argument)
{
    (void)shard_run(task, argument);
}

enum status place_execute(struct shard *shard, struct shard_call *call)
{
    call->shard = shard;
    task_start(world.loop, run_call, call);
    return call->status;
}

struct shard_scan place_rows(const struct place *place, struct scope *scope, uint64_t table_id)
{
    struct shard_call call = {
        .scope = scope,
        .kind = SHARD_SCAN,
        .stamp = {table_id, FENCE_DROPPED - 1},
        .scan = {KEY_RANGE_ALL, .row_limit = INT32_MAX, .size_limit = INT32_MAX},
    };
    return place_execute(place->data, &call) == ST_OK ? call.scan : (struct shard_scan){0};
}

/* Whoever sees a shard leave the list may do as they like with the machine. */
static void retire(struct place *place, struct scope *scope)
{
    TRACE("%s has left the cluster", place->site.name);
    if (place == places.catalog)
        violation("%s was removed while it held the catalog", place->site.name);
    bool forsaken = place->forsaken;
    place->forsaken = false;
    for (uint64_t id = 1; id <= places.last_table_id && !forsaken; id++) {
        if (place_rows(place, scope, id).count > 0)
            violation("%s was removed with rows of table %" PRIu64, place->site.name, id);
    }
    if (place->recovery.slot)
        recover(&place->recovery);
    if (!forsaken && (world.climate.fair || one_in(2)))
        return;
    place->scrapped = one_in(2);
    place->data = empty_shard();
    restart(place, place->scrapped ? PLACE_REFUSING : PLACE_UP, place->data);
}

static void observe_cluster(bytes_t record)
{
    struct scope scope = {0};
    const struct json *json;
    MUST(&scope, json_parse(&scope, record, &json));
    const struct json *shards = json_get(json, "shards");
    bool *listed = ARENA_NEW(&scope.arena, bool, places.count);
    for (size_t i = 0; i < json_count(shards); i++) {
        struct site site;
        site_read(&shards->children[i], &site);
        listed[place_of(&site) - places.list] = true;
    }
    for (size_t i = 0; i < places.count; i++) {
        if (places.list[i].member && !listed[i])
            retire(&places.list[i], &scope);
        places.list[i].member = listed[i];
    }
    if (!places.catalog->member)
        violation("the catalog is on %s, which has been removed", places.catalog->site.name);
    arena_free(&scope.arena);
}

void place_observe(struct place *place, const struct shard_call *call)
{
    if (call->kind == SHARD_FENCE && call->stamp.table < CATALOG_TABLE_BASE)
        places.last_table_id = GREATEST(places.last_table_id, call->stamp.table);
    for (size_t i = 0; call->kind == SHARD_COMMIT && i < call->commit.count; i++) {
        const struct change *change = &call->commit.changes[i];
        if (change->stamp.table < CATALOG_TABLE_BASE)
            continue;
        if (change->stamp.table < places.catalog_table ||
            (change->stamp.table == places.catalog_table && place != places.catalog))
            violation("two copies of the catalog take writes");
        places.catalog_table = change->stamp.table;
        places.catalog = place;
        if (change->action == CHANGE_PUT && bytes_equal(change->row.key, CATALOG_CLUSTER_KEY))
            observe_cluster(change->row.value);
    }
}
