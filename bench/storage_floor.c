/* storage_floor.c - the least that storage can cost: `cleave bench --json` on bare RocksDB or
 * PostgreSQL, from one thread. Gets and puts that would be in flight together share one call, and
 * so one sync. */
#include <sys/param.h>

#include "bare_store.h"
#include "cli/bench/tally_report.h"
#include "plan_options.h"

enum {
    KEY_BYTES = DATASET_KEY_BYTES + sizeof(uint32_t),
    LOAD_BYTES_MAX = 8 << 20,
    RUN_MS = 400
};

struct run {
    struct bench_plan plan;
    const struct bare_store *store;
    struct random random;
};

static bytes_t key_of(struct arena *arena, const struct dataset *dataset, uint64_t item)
{
    char *key = arena_alloc(arena, KEY_BYTES);
    dataset_partition_key(dataset, item, key);
    uint32_t place = htobe32((uint32_t)dataset_sort_key(dataset, item));
    memcpy(key + DATASET_KEY_BYTES, &place, sizeof place);
    return (bytes_t){key, KEY_BYTES};
}

/* Reads or writes `count` items, `stride` apart. Gives how many there were. */
static size_t use_items(struct arena *arena, struct run *run, bool writes, uint64_t first,
                        uint64_t stride, size_t count)
{
    const struct dataset *dataset = &run->plan.dataset;
    bytes_t keys[BARE_BATCH_MAX], values[BARE_BATCH_MAX];
    for (size_t i = 0; i < count; i++) {
        uint64_t item = first + i * stride + random_below(&run->random, stride);
        keys[i] = key_of(arena, dataset, item);
        values[i] = dataset_fill(dataset, item, dataset_new_stamp(&run->random));
    }
    if (!writes)
        return run->store->read(arena, keys, count);
    run->store->write(arena, keys, values, count);
    return count;
}

static void load(struct run *run, struct tally *tally)
{
    const struct dataset *dataset = &run->plan.dataset;
    size_t batch = MIN(BARE_BATCH_MAX, LOAD_BYTES_MAX / dataset->item_bytes);
    tally_start(tally);
    for (uint64_t item = 0; item < dataset->items; item += batch) {
        struct arena arena = {0};
        uint64_t began_ns = tally_now_ns();
        size_t count = use_items(&arena, run, true, item, 1, MIN(batch, dataset->items - item));
        tally_success(tally, began_ns, tally_now_ns(), count);
        arena_free(&arena);
    }
    tally_stop(tally);
}

static void repeat(struct run *run, struct tally *tally)
{
    const struct dataset *dataset = &run->plan.dataset;
    bool pages = strcmp(tally->workload, "query") == 0,
         writes = strcmp(tally->workload, "put") == 0;
    size_t count = pages ? run->plan.rows : MIN(run->plan.connections, dataset->items);
    tally_start(tally);
    for (uint64_t now_ns; (now_ns = tally_now_ns()) < tally->started_ns + RUN_MS * 1000000ULL;) {
        struct arena arena = {0};
        uint64_t first = dataset_query_start(dataset, random_below(&run->random, dataset->items),
                                             run->plan.rows);
        size_t found = pages ? run->store->read_page(&arena, key_of(&arena, dataset, first), count)
                             : use_items(&arena, run, writes, 0, dataset->items / count, count);
        if (found == count)
            tally_success(tally, now_ns, tally_now_ns(), count);
        else
            tally_error(tally, "items are missing");
        arena_free(&arena);
    }
    tally_stop(tally);
}

static const struct command usage = {
    .name = "storage_floor",
    .summary = "Measure bare RocksDB or PostgreSQL",
    .arguments = "load|get|put|query...",
    .details = "Each workload but load lasts 0.4 s. Name one twice to warm it up.\n",
};

int main(int argc, char **argv)
{
    const char *directory = NULL, *url = NULL;
    uint64_t memory_size = 512 << 20;
    struct run run = {.plan = PLAN_DEFAULTS, .random = {tally_now_ns()}};
    const struct command_option options[] = {
        {"rocksdb", "DIR", "the database", .text = &directory},
        {"memory", "SIZE", "for its cache and write buffers", .size = &memory_size, .min = 1 << 20,
         .max = UINT64_MAX},
        {"postgres", "URL", "or the server", .text = &url},
        PLAN_OPTIONS(&run.plan),
        {0},
    };
    int first = command_parse(&usage, options, argc, argv);
    if (!directory == !url)
        return command_misused(&usage, "give --rocksdb or --postgres");

    struct arena arena = {0};
    dataset_prepare(&arena, &run.plan.dataset);
    run.store =
        url ? bare_postgres_open(url, run.plan.table) : bare_rocksdb_open(directory, memory_size);
    struct tally **tallies = NULL;
    size_t count = 0;
    for (char **name = argv + first; name < argv + argc; name++) {
        struct tally *tally = *ARENA_PUSH(&arena, tallies, count) = tally_new(&arena, *name, 0);
        if (strcmp(*name, "load") == 0)
            load(&run, tally);
        else if (!strcmp(*name, "get") || !strcmp(*name, "put") || !strcmp(*name, "query"))
            repeat(&run, tally);
        else
            return command_misused(&usage, "unknown workload '%s'", *name);
        if (tally->errors)
            return command_failed("%s", tally->first_error);
    }
    run.store->close();
    tally_print_json(&arena, tallies, count);
    arena_free(&arena);
    return EXIT_DONE;
}
