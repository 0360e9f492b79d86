#include "jobs/hot/traffic.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    SKETCH_KEYS = 4096,
    SKETCH_ROOM = 512 * 1024,
    HEAVY_MAX = 384
};

void traffic_tick(struct recent_traffic *traffic)
{
    arena_free(&traffic->ticks[TICKS - 1].arena);
    memmove(&traffic->ticks[1], &traffic->ticks[0], (TICKS - 1) * sizeof *traffic->ticks);
    traffic->ticks[0] = (struct tick){0};
    if (traffic->sketch)
        cleave_sketch_decay(traffic->sketch, FADING);
}

void traffic_add(struct recent_traffic *traffic, const struct heat_window *window)
{
    struct tick *tick = traffic->ticks;
    for (size_t i = 0; i < window->sample_count; i++) {
        const struct heat_sample *sample = &window->samples[i];
        double rate = (double)sample->weight * SECOND_US / (double)window->duration_us / TICKS;
        *ARENA_PUSH(&tick->arena, tick->points, tick->count) =
            (struct point){arena_copy(&tick->arena, sample->key), sample->table, sample->kind,
                           .rate = rate, .uses = sample->weight};
    }
    if (window->heavy_count > 0 && !traffic->sketch)
        traffic->sketch = cleave_sketch_init(
            must_malloc(cleave_sketch_size(SKETCH_KEYS, SKETCH_ROOM)), SKETCH_KEYS, SKETCH_ROOM);
    struct arena names = {0};
    for (size_t i = 0; i < window->heavy_count; i++) {
        const struct heat_sample *heavy = &window->heavy[i];
        cleave_sketch_add(traffic->sketch, heat_name(&names, heavy->table, heavy->key),
                          heavy->weight * USE);
    }
    arena_free(&names);
}

static int point_order(const void *a, const void *b)
{
    const struct point *x = a, *y = b;
    return x->table != y->table ? (x->table < y->table ? -1 : 1) : bytes_compare(x->key, y->key);
}

struct point *traffic_points(struct recent_traffic *traffic, struct arena *arena, size_t *count)
{
    struct tick *ticks = traffic->ticks;
    if (ticks->count > 0)
        qsort(ticks->points, ticks->count, sizeof *ticks->points, point_order);
    size_t taken[TICKS] = {0};
    *count = 0;
    for (unsigned age = 0; age < TICKS; age++)
        *count += ticks[age].count;
    struct point *points = arena_alloc(arena, *count * sizeof *points);
    for (size_t i = 0; i < *count; i++) {
        const struct point *least = NULL;
        for (unsigned age = 0; age < TICKS; age++) {
            if (taken[age] == ticks[age].count)
                continue;
            struct point *next = &ticks[age].points[taken[age]];
            next->age = age;
            least = !least || point_order(next, least) < 0 ? next : least;
        }
        points[i] = *least;
        taken[least->age]++;
    }
    return points;
}

struct heat_sample *traffic_heavy(const struct recent_traffic *traffic, struct arena *arena,
                                  size_t *count)
{
    struct cleave_count *top = arena_alloc(arena, HEAVY_MAX * sizeof *top);
    *count = traffic->sketch ? cleave_sketch_top(traffic->sketch, top, HEAVY_MAX) : 0;
    struct heat_sample *heavy = arena_alloc(arena, *count * sizeof *heavy);
    for (size_t i = 0; i < *count; i++)
        heavy[i] = heat_named(top[i].key, top[i].low);
    return heavy;
}

void traffic_clear(struct recent_traffic *traffic)
{
    for (unsigned age = 0; age < TICKS; age++)
        arena_free(&traffic->ticks[age].arena);
    free(traffic->sketch);
    *traffic = (struct recent_traffic){0};
}
