#include "router/heat/heat.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cleave/sketch.h"
#include "router/router.h"

enum {
    /* A window aims at this many samples, and one more for each SAMPLED_DIVISOR uses. */
    SAMPLES_MIN = 1000,
    SAMPLES_MAX = 3000,
    SAMPLED_DIVISOR = 64,
    /* If the traffic has grown, the stride doubles whenever a window has taken this many more
     * samples. */
    TAKEN_PER_STRIDE = 4096,
    STRIDE_MIN = 2,
    STRIDE_MAX = 1 << 16,
    SKETCH_KEYS = 1024,
    SKETCH_ROOM = 256 * 1024,
    /* A key is reported if it has this part of the window's weight. */
    HEAVY_DIVISOR = 500,
    KEPT_MAX = 768,
    KEPT_ROOM = 256 * 1024,
};

struct heat {
    pthread_mutex_t lock;
    struct cleave_sketch *sketch;
    uint64_t total;
    uint64_t earlier_total; /* of all the windows before this one */
    uint32_t stride;
    uint32_t taken;

    /* A sample of weight w is kept with probability w / grain, and then weighs a grain. */
    uint64_t grain;
    struct heat_sample kept[KEPT_MAX];
    size_t kept_count;
    size_t room_used;
    char room[KEPT_ROOM];
};

struct heat *heat_new(void)
{
    struct heat *heat = must_calloc(1, sizeof *heat);
    pthread_mutex_init(&heat->lock, NULL);
    heat->sketch = cleave_sketch_init(must_malloc(cleave_sketch_size(SKETCH_KEYS, SKETCH_ROOM)),
                                      SKETCH_KEYS, SKETCH_ROOM);
    heat->grain = heat->stride = STRIDE_MIN;
    return heat;
}

void heat_free(struct heat *heat)
{
    pthread_mutex_destroy(&heat->lock);
    free(heat->sketch);
    free(heat);
}

static bytes_t write_name(char *name, uint64_t table, bytes_t key)
{
    memcpy(name, &table, sizeof table);
    memcpy(name + sizeof table, key.data, key.size);
    return (bytes_t){name, sizeof table + key.size};
}

bytes_t heat_name(struct arena *arena, uint64_t table, bytes_t key)
{
    return write_name(arena_alloc(arena, sizeof table + key.size), table, key);
}

struct heat_sample heat_named(bytes_t name, uint64_t weight)
{
    struct heat_sample sample = {.key = bytes_skip(name, sizeof sample.table), .weight = weight};
    memcpy(&sample.table, name.data, sizeof sample.table);
    return sample;
}

/* There is room for the sample. Its key may already lie further on in that room. */
static void offer(struct heat *heat, struct loop *loop, struct heat_sample sample)
{
    if (loop_random(loop) % heat->grain >= sample.weight)
        return;
    sample.weight = GREATEST(sample.weight, heat->grain);
    sample.key.data = memmove(heat->room + heat->room_used, sample.key.data, sample.key.size);
    heat->room_used += sample.key.size;
    heat->kept[heat->kept_count++] = sample;
}

static void keep(struct heat *heat, struct loop *loop, struct heat_sample sample)
{
    while (heat->kept_count == KEPT_MAX || heat->room_used + sample.key.size > KEPT_ROOM) {
        size_t count = heat->kept_count;
        heat->grain += heat->grain / 2;
        heat->kept_count = heat->room_used = 0;
        for (size_t i = 0; i < count; i++)
            offer(heat, loop, heat->kept[i]);
    }
    offer(heat, loop, sample);
}

static __attribute__((noinline)) void take_sample(struct router *router, const struct table *table,
                                                  bytes_t key, enum heat_kind kind)
{
    struct heat *heat = router->node->heat;
    struct heat_sample sample = {table->id, key, kind, GREATEST(router->sampler.weight, 1)};
    char room[sizeof table->id + SHARD_KEY_SIZE_MAX];
    bytes_t name = write_name(room, table->id, key);
    size_t partition_size = cleave_key_prefix(key, table->map.partition_parts).size;

    pthread_mutex_lock(&heat->lock);
    heat->total += sample.weight;
    cleave_sketch_add(heat->sketch, (bytes_t){room, sizeof table->id + partition_size},
                      sample.weight);
    if (kind != HEAT_QUERY && partition_size < key.size)
        cleave_sketch_add(heat->sketch, name, sample.weight);
    keep(heat, router->loop, sample);
    if (++heat->taken % TAKEN_PER_STRIDE == 0)
        heat->stride = LEAST(2 * heat->stride, STRIDE_MAX);
    uint32_t stride = heat->stride;
    pthread_mutex_unlock(&heat->lock);

    /* A fixed step could fall in with a pattern in the traffic. */
    uint32_t skip = (uint32_t)(loop_random(router->loop) % (2 * stride - 1));
    router->sampler = (struct heat_sampler){skip, stride};
}

void heat_note(struct work *work, const struct table *table, bytes_t key, enum heat_kind kind)
{
    if (!work->background && work->router->sampler.skip-- == 0)
        take_sample(work->router, table, key, kind);
}

void heat_note_query(struct work *work, const struct table *table, struct cleave_key_range range,
                     bytes_t key)
{
    if (table->settings.scheme.kind == SCHEME_RANGE ||
        bytes_has_prefix(range.start, cleave_key_prefix(key, table->map.partition_parts)))
        heat_note(work, table, key, HEAT_QUERY);
}

uint64_t heat_uses(struct heat *heat)
{
    pthread_mutex_lock(&heat->lock);
    uint64_t uses = heat->earlier_total + heat->total;
    pthread_mutex_unlock(&heat->lock);
    return uses;
}

static void copy_window(const struct heat *heat, struct arena *arena, struct heat_window *window)
{
    window->sample_count = heat->kept_count;
    window->samples = ARENA_NEW(arena, struct heat_sample, heat->kept_count);
    for (size_t i = 0; i < heat->kept_count; i++) {
        window->samples[i] = heat->kept[i];
        window->samples[i].key = arena_copy(arena, heat->kept[i].key);
    }
    /* Each use may count twice: for its item, and for its partition key. */
    size_t most = 2 * (size_t)HEAVY_DIVISOR;
    struct cleave_count *top = arena_alloc(arena, most * sizeof *top);
    size_t count = cleave_sketch_top(heat->sketch, top, most);
    for (size_t i = 0; i < count && top[i].low * HEAVY_DIVISOR >= heat->total; i++)
        *ARENA_PUSH(arena, window->heavy, window->heavy_count) =
            heat_named(arena_copy(arena, top[i].key), top[i].low);
}

struct heat_window heat_take(struct heat *heat, struct arena *arena, uint64_t duration_us)
{
    struct heat_window window = {.duration_us = duration_us};
    pthread_mutex_lock(&heat->lock);
    if (heat->total > 0) {
        copy_window(heat, arena, &window);
        cleave_sketch_decay(heat->sketch, 0);
    }
    uint64_t stride =
        heat->total / LEAST(SAMPLES_MIN + heat->total / SAMPLED_DIVISOR, SAMPLES_MAX) + 1;
    heat->grain = heat->stride = (uint32_t)LEAST(GREATEST(stride, STRIDE_MIN), STRIDE_MAX);
    heat->earlier_total += heat->total;
    heat->total = heat->taken = heat->kept_count = heat->room_used = 0;
    pthread_mutex_unlock(&heat->lock);
    return window;
}
