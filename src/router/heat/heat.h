/* heat.h - samples the keys that clients use, in fixed memory.
 *
 * Each loop skips a random number of keys between samples, so most keys cost one subtraction. The
 * loops of a process put their samples in one sketch, which names the heaviest keys, and in one
 * small uniform sample, which shows how the load lies along the map.
 */
#pragma once

#include "router/table.h"
#include "router/work.h"

enum heat_kind {
    HEAT_GET,
    HEAT_WRITE,
    HEAT_QUERY, /* a page of a query or scan, counted at its first row */
    HEAT_KINDS,
};

/* One loop's place in the sampling. Zeroed, it samples the next key. */
struct heat_sampler {
    uint32_t skip;
    uint32_t weight; /* of the next sample */
};

/* Stands for `weight` uses of keys like it. */
struct heat_sample {
    uint64_t table;
    bytes_t key;
    enum heat_kind kind;
    uint64_t weight;
};

/* What a process saw between two calls of heat_take. */
struct heat_window {
    uint64_t duration_us;
    struct heat_sample *samples;
    size_t sample_count;
    struct heat_sample *heavy; /* partition keys and whole keys, with no kind */
    size_t heavy_count;
};

struct heat *heat_new(void);
void heat_free(struct heat *heat);

/* Counts one use of a row's key, unless the work is in the background. */
void heat_note(struct work *work, const struct table *table, bytes_t key, enum heat_kind kind);

/* Counts a page of `range` whose first row has `key`, unless the hash spreads it over all shards.
 */
void heat_note_query(struct work *work, const struct table *table, struct cleave_key_range range,
                     bytes_t key);

/* About how many uses the process has ever counted. */
uint64_t heat_uses(struct heat *heat);

/* Ends the window, which has lasted `duration_us`, and begins the next. */
struct heat_window heat_take(struct heat *heat, struct arena *arena, uint64_t duration_us);

/* A sketch counts a table's key under this name. */
bytes_t heat_name(struct arena *arena, uint64_t table, bytes_t key);
struct heat_sample heat_named(bytes_t name, uint64_t weight);
