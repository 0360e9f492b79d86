#include <search.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"
#include "shard/embedded/rocksdb/cache.h"

enum {
    RUN_SIZE_MAX = 768 << 10, /* a query's batch, even if it ends with the largest item */
    NEW_SCANS_PER_KEPT = 8,
    RUN_OVERHEAD = 64 /* the allocator's, and the tree's node */
};

/* Never changed, so a scan's results can point into it. Its bytes follow `rows`. */
struct run {
    struct cleave_key_range range;
    struct hash_entry entry;
    struct shelved shelved;
    atomic_uint references;
    uint64_t generation;
    size_t count;
    struct row rows[]; /* ascending */
};

static int compare_overlapping(const void *a, const void *b)
{
    const struct cleave_key_range *left = a, *right = b;
    if (bytes_compare(left->end, right->start) <= 0)
        return -1;
    return bytes_compare(left->start, right->end) >= 0;
}

static int compare_with_key(const void *key, const void *run)
{
    const struct cleave_key_range *range = run;
    if (bytes_order(key, &range->start) < 0)
        return -1;
    return bytes_order(key, &range->end) >= 0;
}

/* Matches the run that holds what comes just before `end`. */
static int compare_with_end(const void *end, const void *run)
{
    const struct cleave_key_range *range = run;
    if (bytes_order(end, &range->start) <= 0)
        return -1;
    return bytes_order(end, &range->end) > 0;
}

static struct run *find(struct run_cache *runs, const void *probe, comparison_fn_t compare)
{
    struct run **found = tfind(probe, &runs->tree, compare);
    return found ? *found : NULL;
}

static struct run *find_holding(struct run_cache *runs, bytes_t key)
{
    struct hash_entry *entry = hash_table_find(&runs->by_start, key);
    return entry ? CONTAINER_OF(entry, struct run, entry) : find(runs, &key, compare_with_key);
}

static void release(void *argument)
{
    struct run *run = argument;
    if (--run->references == 0)
        free(run);
}

static void evict(struct run_cache *runs, struct run *run)
{
    tdelete(run, &runs->tree, compare_overlapping);
    hash_table_remove(&runs->by_start, &run->entry);
    shelf_remove(&runs->shelf, &run->shelved);
    release(run);
}

static void evict_excess(struct run_cache *runs)
{
    for (struct shelved *excess; (excess = shelf_excess(&runs->shelf));)
        evict(runs, CONTAINER_OF(excess, struct run, shelved));
}

static size_t count_before(const struct run *run, bytes_t key)
{
    if (bytes_compare(key, run->range.start) <= 0)
        return 0;
    if (bytes_compare(key, run->range.end) >= 0)
        return run->count;
    size_t low = 0, high = run->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (bytes_compare(run->rows[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The run holds the end of the range that the scan starts from. */
static bool scan_run(const struct run *run, struct cleave_key_range range, struct page *page)
{
    struct shard_scan *scan = page->scan;
    size_t low = count_before(run, range.start), high = count_before(run, range.end);
    const struct row *rows = run->rows + low;
    size_t count = high - low;
    while (scan->count < count && !scan->more)
        page_count(page, &rows[scan->reverse ? count - 1 - scan->count : scan->count]);

    bool covered = scan->reverse ? bytes_compare(run->range.start, range.start) <= 0
                                 : bytes_compare(run->range.end, range.end) >= 0;
    /* Stopping at the run's end lines up long scans that run together, so they share later runs. */
    scan->more |= !covered && scan->count > 0 && scan->shared;
    if (!covered && !scan->more) {
        *page = page_begin(scan, page->arena);
        return false;
    }
    if (scan->count == 0)
        return true;
    scan->rows = arena_alloc(page->arena, scan->count * sizeof *scan->rows);
    for (size_t i = 0; i < scan->count; i++)
        scan->rows[i] = rows[scan->reverse ? count - 1 - i : i];
    scan->last_key = scan->rows[scan->count - 1].key;
    return true;
}

bool run_cache_scan(struct cache *cache, uint64_t generation, struct cleave_key_range range,
                    struct page *page)
{
    if (page->scan->detail != SCAN_ROWS)
        return false;
    struct run_cache *runs = &cache->runs;
    pthread_mutex_lock(&runs->shelf.lock);
    struct run *run = page->scan->reverse ? find(runs, &range.end, compare_with_end)
                                          : find_holding(runs, range.start);
    bool usable = run && run->generation <= generation;
    if (usable) {
        run->shelved.used = true;
        run->references++;
    }
    pthread_mutex_unlock(&runs->shelf.lock);
    if (!usable)
        return false;
    bool answered = scan_run(run, range, page);
    if (answered)
        arena_on_free(page->arena, release, run);
    else
        release(run);
    return answered;
}

static bytes_t append(char **end, bytes_t bytes)
{
    bytes_t copy = {*end, bytes.size};
    *end = mempcpy(*end, bytes.data, bytes.size);
    return copy;
}

static struct run *new_run(struct cleave_key_range range, const struct shard_scan *scan,
                           size_t size)
{
    struct run *run = must_malloc(size);
    *run = (struct run){.references = 1, .count = scan->count};
    char *end = (char *)&run->rows[run->count];
    run->range.start = append(&end, range.start);
    run->range.end = append(&end, range.end);
    for (size_t i = 0; i < run->count; i++) {
        const struct row *row = &scan->rows[scan->reverse ? run->count - 1 - i : i];
        run->rows[i].key = append(&end, row->key);
        run->rows[i].value = append(&end, row->value);
        run->rows[i].version = row->version;
    }
    return run;
}

/* The part of the range of which the page has every row. */
static struct cleave_key_range range_scanned(struct cleave_key_range range, const struct page *page)
{
    const struct shard_scan *scan = page->scan;
    if (scan->more && scan->reverse) {
        range.start = scan->last_key;
    } else if (scan->more) {
        range.end = arena_copy(page->arena, scan->last_key);
        range.end.size++; /* with the copy's NUL, it is the next key */
    }
    return range;
}

enum keeping cache_judge_scan(struct cache *cache, struct cleave_key_range range,
                              const struct shard_scan *scan)
{
    bytes_t start = scan->reverse ? range.end : range.start;
    uint64_t hash = XXH3_64bits(start.data, start.size);
    uint16_t mark = (uint16_t)(hash >> 48);
    if (scan->shared || atomic_exchange(&cache->runs.sightings[hash % SIGHTINGS], mark) == mark)
        return KEEP_RUN;
    return mark % NEW_SCANS_PER_KEPT == 0 ? KEEP_BLOCKS : KEEP_NOTHING;
}

void run_cache_offer(struct cache *cache, uint64_t generation, struct cleave_key_range range,
                     const struct page *page)
{
    const struct shard_scan *scan = page->scan;
    if (scan->detail != SCAN_ROWS || generation != cache->generation)
        return;
    range = range_scanned(range, page);
    size_t size = sizeof(struct run) + range.start.size + range.end.size;
    for (size_t i = 0; i < scan->count; i++)
        size += sizeof(struct row) + scan->rows[i].key.size + scan->rows[i].value.size;
    if (size > RUN_SIZE_MAX)
        return;
    struct run *run = new_run(range, scan, size);
    run->generation = generation;

    struct run_cache *runs = &cache->runs;
    pthread_mutex_lock(&runs->shelf.lock);
    for (struct run *old; (old = find(runs, run, compare_overlapping));)
        evict(runs, old);
    if (generation == cache->generation && tsearch(run, &runs->tree, compare_overlapping)) {
        hash_table_add(&runs->by_start, &run->entry, run->range.start);
        shelf_add(&runs->shelf, &run->shelved, size + RUN_OVERHEAD);
        evict_excess(runs);
    } else {
        release(run);
    }
    pthread_mutex_unlock(&runs->shelf.lock);
}

void run_cache_evict(struct cache *cache, bytes_t key)
{
    pthread_mutex_lock(&cache->runs.shelf.lock);
    struct run *run = find(&cache->runs, &key, compare_with_key);
    if (run)
        evict(&cache->runs, run);
    pthread_mutex_unlock(&cache->runs.shelf.lock);
}

void run_cache_resize(struct cache *cache, size_t size)
{
    pthread_mutex_lock(&cache->runs.shelf.lock);
    cache->runs.shelf.size_limit = size;
    evict_excess(&cache->runs);
    pthread_mutex_unlock(&cache->runs.shelf.lock);
}
