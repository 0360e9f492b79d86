#include "api/metrics/metrics.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "router/link.h"
#include "router/table.h"

enum {
    /* Tables come and go, so a loop that has this many series of them starts those afresh. */
    TABLE_SERIES_MAX = 20000,
    TABLE_NAME_SIZE_MAX = 255
};

const uint64_t duration_bounds_us[] = {50,     100,     250,     500,     1000,   2500,
                                       5000,   10000,   25000,   50000,   100000, 250000,
                                       500000, 1000000, 2500000, 10000000};

struct metrics_registry {
    pthread_mutex_t mutex; /* guards the list */
    struct metrics *first;
};

struct metrics {
    struct metrics_registry *registry;
    struct metrics *next;
    struct router *router;
    atomic_size_t visitors;
    struct arena arena;
    struct arena table_arena;
    struct series_set set;
};

const char *metrics_outcome_name(enum status status)
{
    static const char *const names[STATUS_COUNT] = {
        [ST_OK] = "ok",
        [ST_MALFORMED] = "malformed",
        [ST_INVALID] = "invalid",
        [ST_UNSUPPORTED] = "unsupported",
        [ST_NOT_FOUND] = "not_found",
        [ST_IN_USE] = "in_use",
        [ST_DENIED] = "denied",
        [ST_CONDITION_FAILED] = "condition_failed",
        [ST_CONFLICT] = "conflict",
        [ST_STALE_MAP] = "stale_map",
        [ST_STALE_TABLE] = "stale_table",
        [ST_BUSY] = "throttled",
        [ST_UNAVAILABLE] = "unavailable",
        [ST_UNKNOWN] = "unknown",
        [ST_DAMAGED] = "damaged",
    };
    return names[status];
}

static struct operation_series *operation_series(struct series_set *set, const char *operation)
{
    for (size_t i = 0; i < set->operation_count; i++) {
        if (set->operations[i].operation == operation)
            return &set->operations[i];
    }
    struct operation_series *series = ARENA_PUSH(set->arena, set->operations, set->operation_count);
    series->operation = operation;
    return series;
}

static struct tally *table_tally(struct series_set *set, struct arena *arena, bytes_t table,
                                 const char *operation)
{
    char joined[sizeof operation + TABLE_NAME_SIZE_MAX];
    table.size = LEAST(table.size, TABLE_NAME_SIZE_MAX);
    memcpy(joined, &operation, sizeof operation);
    memcpy(joined + sizeof operation, table.data, table.size);
    bytes_t key = {joined, sizeof operation + table.size};
    struct hash_entry *found = hash_table_find(&set->tables_by_name, key);
    if (found)
        return &CONTAINER_OF(found, struct table_series, entry)->tally;

    struct table_series *series = ARENA_NEW(arena, struct table_series, 1);
    key = arena_copy(arena, key);
    series->table = bytes_skip(key, sizeof operation);
    series->operation = operation;
    hash_table_add(&set->tables_by_name, &series->entry, key);
    *ARENA_PUSH(arena, set->tables, set->table_count) = series;
    return &series->tally;
}

static void forget_tables(void *argument)
{
    struct series_set *set = argument;
    hash_table_clear(&set->tables_by_name, NULL);
    set->tables = NULL;
    set->table_count = 0;
}

static void tally_add(struct tally *sum, const struct tally *part)
{
    sum->requests += part->requests;
    sum->faults += part->faults;
    sum->duration_us += part->duration_us;
    sum->rows_read += part->rows_read;
    sum->shards_asked += part->shards_asked;
}

void metrics_record(struct metrics *metrics, const struct request_record *record)
{
    struct series_set *set = &metrics->set;
    const struct cost *cost = &record->cost;
    const char *operation = record->operation ? record->operation : NO_OPERATION;
    struct tally tally = {1, record->status >= ST_CONFLICT, record->duration_us, cost->rows_read,
                          cost->shard_count};
    struct operation_series *series = operation_series(set, operation);
    tally_add(&series->tally, &tally);
    series->outcomes[record->status]++;
    size_t bucket = 0;
    while (bucket < DURATION_BOUND_COUNT && record->duration_us > duration_bounds_us[bucket])
        bucket++;
    series->durations[bucket]++;

    if (set->table_count >= TABLE_SERIES_MAX) {
        forget_tables(set);
        arena_free(&metrics->table_arena);
    }
    for (size_t i = 0; i < cost->table_count; i++) {
        bytes_t table = cost->tables[i]->definition.name;
        tally_add(table_tally(set, &metrics->table_arena, table, operation), &tally);
    }
}

static void destroy_registry(void *registry)
{
    pthread_mutex_destroy(&((struct metrics_registry *)registry)->mutex);
}

struct metrics_registry *metrics_registry_new(struct arena *arena)
{
    struct metrics_registry *registry = ARENA_NEW(arena, struct metrics_registry, 1);
    pthread_mutex_init(&registry->mutex, NULL);
    arena_on_free(arena, destroy_registry, registry);
    return registry;
}

struct metrics *metrics_join(struct metrics_registry *registry, struct router *router)
{
    struct metrics *metrics = must_calloc(1, sizeof *metrics);
    metrics->registry = registry;
    metrics->router = router;
    metrics->set.arena = &metrics->arena;
    pthread_mutex_lock(&registry->mutex);
    metrics->next = registry->first;
    registry->first = metrics;
    pthread_mutex_unlock(&registry->mutex);
    return metrics;
}

void metrics_leave(struct task *task, struct metrics *metrics)
{
    struct metrics_registry *registry = metrics->registry;
    pthread_mutex_lock(&registry->mutex);
    struct metrics **link = &registry->first;
    while (*link != metrics)
        link = &(*link)->next;
    *link = metrics->next;
    pthread_mutex_unlock(&registry->mutex);
    while (metrics->visitors > 0)
        task_sleep(task, MILLISECOND_US);
    forget_tables(&metrics->set);
    arena_free(&metrics->table_arena);
    arena_free(&metrics->arena);
    free(metrics);
}

static void add_counters(uint64_t *sum, const uint64_t *part, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += part[i];
}

static void add_link(struct series_set *total, const struct link *link)
{
    struct shard_series *series = total->shards, *end = series ? series + total->shard_count : NULL;
    while (series != end && strcmp(series->shard, link->site.name) != 0)
        series++;
    if (series == end) {
        series = ARENA_PUSH(total->arena, total->shards, total->shard_count);
        series->shard = arena_printf(total->arena, "%s", link->site.name);
    }
    struct call_counts *sum = &series->counts;
    add_counters(sum->calls, link->counts.calls, COUNT_OF(sum->calls));
    sum->rows_read += link->counts.rows_read;
    sum->rows_written += link->counts.rows_written;
    sum->rows_moved += link->counts.rows_moved;
    sum->conflicts += link->counts.conflicts;
    sum->stale_maps += link->counts.stale_maps;
    sum->failures += link->counts.failures;
    series->calls_in_flight += link->calls;
}

static void add_loop(struct series_set *total, const struct metrics *metrics)
{
    const struct series_set *set = &metrics->set;
    for (size_t i = 0; i < set->operation_count; i++) {
        const struct operation_series *part = &set->operations[i];
        struct operation_series *sum = operation_series(total, part->operation);
        tally_add(&sum->tally, &part->tally);
        add_counters(sum->outcomes, part->outcomes, COUNT_OF(sum->outcomes));
        add_counters(sum->durations, part->durations, COUNT_OF(sum->durations));
    }
    for (size_t i = 0; i < set->table_count; i++) {
        const struct table_series *part = set->tables[i];
        tally_add(table_tally(total, total->arena, part->table, part->operation), &part->tally);
    }
    for (size_t i = 0; i < metrics->router->link_count; i++) {
        if (metrics->router->links[i]->member)
            add_link(total, metrics->router->links[i]);
    }
    total->task_count += task_count(metrics->router->loop);
}

/* Goes from loop to loop, and then home. Only the loop that it is on uses the total. */
struct tour {
    struct message message;
    struct metrics **stops;
    size_t stops_left;
    struct series_set *total;
    struct task *task;
    bool home;
};

static void come_home(struct message *message)
{
    struct tour *tour = CONTAINER_OF(message, struct tour, message);
    tour->home = true;
    task_wake(tour->task);
}

static void visit(struct message *message);

static void travel(struct tour *tour)
{
    tour->message.deliver = tour->stops_left ? visit : come_home;
    loop_post(tour->stops_left ? tour->stops[tour->stops_left - 1]->router->loop
                               : task_loop(tour->task),
              &tour->message);
}

static void visit(struct message *message)
{
    struct tour *tour = CONTAINER_OF(message, struct tour, message);
    struct metrics *metrics = tour->stops[--tour->stops_left];
    add_loop(tour->total, metrics);
    metrics->visitors--;
    travel(tour);
}

const struct series_set *metrics_total(struct work *work, struct metrics_registry *registry)
{
    struct arena *arena = &work->scope->arena;
    struct tour tour = {.total = ARENA_NEW(arena, struct series_set, 1), .task = work->task};
    tour.total->arena = arena;
    arena_on_free(arena, forget_tables, tour.total);
    pthread_mutex_lock(&registry->mutex);
    for (struct metrics *metrics = registry->first; metrics; metrics = metrics->next) {
        metrics->visitors++;
        *ARENA_PUSH(arena, tour.stops, tour.stops_left) = metrics;
    }
    pthread_mutex_unlock(&registry->mutex);
    travel(&tour);
    while (!tour.home)
        task_park(work->task);
    return tour.total;
}
