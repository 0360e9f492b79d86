#include "router/items.h"
#include "router/tables.h"
#include "stories.h"

void story_open(struct work *observer, size_t shard_count)
{
    world.climate =
        (struct climate){.latency_us = MILLISECOND_US, .deadline_us = 10 * SECOND_US, .fair = true};
    places_open(4, 0);
    observer_found_cluster(observer, shard_count);
}

struct process *story_router(struct work *observer)
{
    process_start(NULL, 0);
    while (!processes->router)
        task_sleep(observer->task, MILLISECOND_US);
    return processes;
}

const struct table *story_create(struct work *work, struct table_definition definition)
{
    const struct table *table;
    MUST(work->scope, tables_create(work, &definition, &table));
    MUST(work->scope, tables_find(work, definition.name, &table));
    return table;
}

struct write story_put(struct work *work, int number)
{
    struct arena *arena = &work->scope->arena;
    struct value key = {VALUE_S, bytes_of(arena_printf(arena, "%d", number))};
    struct buffer attributes = {.arena = arena};
    value_append_entry(&attributes, BYTES("k"), key);
    return (struct write){WRITE_PUT, key_encode(arena, &key, 1),
                          .item = item_of(buffer_bytes(&attributes))};
}

int main(void)
{
    story *const *const groups[] = {restoring_stories, forgetting_stories, cost_stories};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (story *const *told = groups[i]; *told; told++)
            observer_run(1, false, *told);
    }
    world_free_loops();
    return 0;
}
