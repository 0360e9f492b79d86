/* sketch.h - finds the heaviest keys of a stream, in fixed memory.
 *
 * K1. A key's true weight lies between the two bounds given for it, whether it is tracked or not.
 * K2. The bounds differ by at most cleave_sketch_error, so every key heavier than that is tracked.
 * K3. While `capacity` keys fit in `key_room`, the error is at most 2 * total / capacity. It is 0
 *     until the sketch first fills.
 *
 * This is Space-Saving that evicts the lighter half at once, so an update takes constant time on
 * average. One thread uses a sketch at a time; merge those of several.
 */
#pragma once

#include <stdint.h>

#include "cleave/bytes.h"

CLEAVE_BEGIN

struct cleave_sketch;

struct cleave_count {
    struct cleave_bytes key; /* valid until the sketch next changes */
    uint64_t low;
    uint64_t high;
};

/* The memory for up to `capacity` keys (2 to 2^24) of `key_room` bytes in all (under 4 GiB). */
size_t cleave_sketch_size(size_t capacity, size_t key_room);

/* Makes an empty sketch in `memory`, which has that size and is aligned to 8 bytes. The sketch
 * holds no pointers, so a copy of the memory is a copy of the sketch. */
struct cleave_sketch *cleave_sketch_init(void *memory, size_t capacity, size_t key_room);

/* Copies the key. One longer than `key_room` only adds to the total and the error. */
void cleave_sketch_add(struct cleave_sketch *sketch, struct cleave_bytes key, uint64_t weight);

struct cleave_count cleave_sketch_count(const struct cleave_sketch *sketch,
                                        struct cleave_bytes key);

/* Writes up to `max` keys by descending `low`, and returns how many. */
size_t cleave_sketch_top(const struct cleave_sketch *sketch, struct cleave_count *out, size_t max);

uint64_t cleave_sketch_total(const struct cleave_sketch *sketch);
uint64_t cleave_sketch_error(const struct cleave_sketch *sketch);

/* Adds the stream that another sketch, of any size, has seen. */
void cleave_sketch_merge(struct cleave_sketch *sketch, const struct cleave_sketch *other);

/* Multiplies every weight by `factor`, from 0 (forget everything) to 1. It rounds down, so each
 * call can leave a bound 1 too low. */
void cleave_sketch_decay(struct cleave_sketch *sketch, double factor);

CLEAVE_END
