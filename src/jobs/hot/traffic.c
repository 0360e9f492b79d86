#include "jobs/hot/traffic.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    SKETCH_KEYS = 4096,
    SKETCH_ROOM = 512 * 1024,
    HEAVY_MAX = 512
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

struct point *traffic_points(const struct recent_traffic *traffic, struct arena *arena,
                             size_t *count)
{
    size_t total = 0;
    for (unsigned age = 0; age < TICKS; age++)
        total += traffic->ticks[age].count;
    struct point *points = arena_alloc(arena, total * sizeof *points);
    *count = 0;
    for (unsigned age = 0; age < TICKS; age++) {
        for (size_t i = 0; i < traffic->ticks[age].count; i++) {
            points[*count] = traffic->ticks[age].points[i];
            points[(*count)++].age = age;
        }
    }
    qsort(points, total, sizeof *points, point_order);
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
