#include "router/heat/shared_reads.h"

#include "router/heat/heat.h"
#include "router/heat/hot_cache.h"
#include "router/router.h"

struct passenger {
    struct work *work;
    struct item *item;
    enum status status;
    bool answered;
    struct passenger *next;
};

/* On the stack of the task that sends it. */
struct flight {
    struct hash_entry entry;
    bool listed;
    bool gathering;
    struct task *task;
    struct message departure;
    struct passenger *passengers;
};

void shared_reads_destroy(struct shared_reads *reads)
{
    hash_table_clear(&reads->flights, NULL);
    hot_cache_free(reads->cache);
}

static enum status ride(struct work *work, struct flight *flight, struct item *out)
{
    struct passenger passenger = {work, out, .next = flight->passengers};
    flight->passengers = &passenger;
    while (!passenger.answered)
        task_park(work->task);
    return passenger.status;
}

static void depart(struct message *message)
{
    struct flight *flight = CONTAINER_OF(message, struct flight, departure);
    flight->gathering = false;
    task_wake(flight->task);
}

static void answer(const struct work *work, struct passenger *passenger, enum status status,
                   const struct item *item)
{
    struct work *its = passenger->work;
    if (work->cost.shard_count > 0)
        cost_add(its, work->cost.shards[work->cost.shard_count - 1],
                 status == ST_OK && item_exists(*item));
    if (status == ST_OK)
        *passenger->item = item_copy(&its->scope->arena, *item);
    else
        scope_explain(its->scope, "%s", work->scope->error);
    passenger->status = status;
    passenger->answered = true;
    task_wake(its->task);
}

enum status shared_read(struct work *work, const struct table *table, bytes_t key, bool consistent,
                        items_reader *read, struct item *out)
{
    struct shared_reads *reads = &work->router->reads;
    uint64_t cache_us = table->settings.hot_cache_ms * MILLISECOND_US;
    uint64_t start_us = cache_us ? work_now_us(work) : 0;
    if (cache_us && !reads->cache)
        reads->cache = hot_cache_new();
    if (cache_us && !consistent &&
        hot_cache_find(reads->cache, table, key, start_us - LEAST(cache_us, start_us), out)) {
        *out = item_copy(&work->scope->arena, *out);
        return ST_OK;
    }

    bytes_t name = heat_name(&work->scope->arena, table->id, key);
    struct hash_entry *found = hash_table_find(&reads->flights, name);
    if (found) {
        struct flight *earlier = CONTAINER_OF(found, struct flight, entry);
        if (earlier->gathering || !consistent)
            return ride(work, earlier, out);
        hash_table_remove(&reads->flights, found);
        earlier->listed = false;
    }
    struct flight flight = {
        .listed = true, .gathering = found, .task = work->task, .departure.deliver = depart};
    hash_table_add(&reads->flights, &flight.entry, name);
    if (flight.gathering)
        loop_at_edge(work->router->loop, &flight.departure);
    while (flight.gathering)
        task_park(work->task);

    enum status status = read(work, table, &key, 1, out);
    if (flight.listed)
        hash_table_remove(&reads->flights, &flight.entry);
    if (cache_us && status == ST_OK)
        hot_cache_offer(reads->cache, table, key, *out, start_us);
    for (struct passenger *passenger = flight.passengers, *next; passenger; passenger = next) {
        next = passenger->next;
        answer(work, passenger, status, out);
    }
    return status;
}
