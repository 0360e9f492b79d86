/* remedies.h - what is laid over a table's base map for as long as parts of it are hot.
 *
 * The base map evens out bytes, and remedies even out load, so neither undoes the other's work.
 * Salts lie over shifts, and later shifts over earlier ones.
 */
#pragma once

#include "router/schema.h"

enum {
    SALTS_MAX = 256,
    SHIFTS_MAX = 128
};

/* A key range whose rows are spread by their whole keys. */
struct salt {
    struct cleave_key_range range;
    bool manual; /* it stays until somebody asks otherwise */
};

/* Part of a range or of a slice, lent to a shard that is less busy. */
struct shift {
    bool hashed;                   /* it applies only to a base map of that kind */
    struct cleave_key_range range; /* of keys; if hashed, of big-endian hashes */
    uint32_t shard;
};

struct remedies {
    const struct salt *salts; /* ascending, and apart */
    size_t salt_count;
    const struct shift *shifts;
    size_t shift_count;
};

/* An automatic salt leaves the manual ones as they are. */
void remedies_salt(struct arena *arena, struct remedies *remedies, struct salt salt);
void remedies_unsalt(struct arena *arena, struct remedies *remedies, struct cleave_key_range range);

/* The first salt that overlaps `range`, or NULL. */
const struct salt *remedies_salt_in(const struct remedies *remedies, struct cleave_key_range range);

/* Drops the shifts that it covers. */
void remedies_shift(struct arena *arena, struct remedies *remedies, struct shift shift);
void remedies_unshift(struct arena *arena, struct remedies *remedies, size_t index);

/* The bounds of a hashed shift. One that ends with the hashes ends at SHIFT_HASHES_END. */
bytes_t shift_bound_of_hash(struct arena *arena, uint64_t hash);
uint64_t shift_hash_of_bound(bytes_t bound);
#define SHIFT_HASHES_END BYTES("\xff\xff\xff\xff\xff\xff\xff\xff\xff")
