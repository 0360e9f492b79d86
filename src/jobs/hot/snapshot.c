#include "jobs/hot/snapshot.h"

#include "jobs/hot/report.h"
#include "router/catalog/catalog.h"

#define SNAPSHOT_KEY BYTES("traffic")

enum {
    SAMPLES_MAX = 1024,
    KEYS_SIZE_MAX = 32 * 1024,
    WINDOW_S = 100 /* weights are whole numbers, and rates can be small */
};

/* Neighbours in key order are taken together, so that samples stand for about equal rates. */
static struct heat_window thin(struct arena *arena, const struct point *points, size_t count)
{
    double total = 0, keys_size = 0, gathered = 0;
    for (size_t i = 0; i < count; i++) {
        total += points[i].rate;
        keys_size += points[i].rate * (double)points[i].key.size;
    }
    double step = GREATEST(total / SAMPLES_MAX, keys_size / KEYS_SIZE_MAX);
    struct heat_window window = {.duration_us = WINDOW_S * SECOND_US};
    for (const struct point *point = points; point < points + count; point++) {
        gathered += point->rate;
        if (gathered < step && point + 1 < points + count && point[1].table == point->table)
            continue;
        *ARENA_PUSH(arena, window.samples, window.sample_count) = (struct heat_sample){
            point->table, point->key, point->kind, (uint64_t)(gathered * WINDOW_S)};
        gathered = 0;
    }
    return window;
}

enum status snapshot_store(struct work *work, const struct point *points, size_t count,
                           bool *stored)
{
    struct change change = catalog_delete(SNAPSHOT_KEY, VERSION_ANY);
    if (count > 0) {
        struct heat_window window = thin(&work->scope->arena, points, count);
        change = catalog_put(work, SNAPSHOT_KEY, report_encode(&work->scope->arena, &window),
                             VERSION_ANY);
    } else if (!*stored) {
        return ST_OK;
    }
    enum status status = catalog_commit(work, &change, 1);
    *stored = count > 0 || status != ST_OK;
    return status;
}

enum status snapshot_load(struct work *work, struct heat_window *out)
{
    struct row row = {.key = SNAPSHOT_KEY};
    TRY(catalog_get(work, &row, 1));
    *out = row.version == VERSION_ABSENT ? (struct heat_window){0}
                                         : report_decode(work->scope, row.value);
    return ST_OK;
}
