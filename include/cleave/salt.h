/* salt.h - write sharding: an application spreads one hot key over KEY#0 to KEY#(count - 1).
 *
 * A random suffix spreads any writes evenly, and every read must then ask for all the keys. A
 * suffix calculated from an attribute spreads only as well as that attribute varies, and a reader
 * who knows the attribute asks for one key.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cleave/bytes.h"

CLEAVE_BEGIN

enum {
    CLEAVE_SALT_SIZE_MAX = 11 /* that a suffix adds to a key */
};

/* The next suffix from the generator `state`. Seed each writer's differently. */
uint32_t cleave_salt_random(uint64_t *state, uint32_t count);

/* The attribute's XXH3 modulo `count`. */
uint32_t cleave_salt_calculated(struct cleave_bytes attribute, uint32_t count);

/* Writes KEY#SUFFIX, and returns it. `out` has room for `key.size` + CLEAVE_SALT_SIZE_MAX bytes. */
struct cleave_bytes cleave_salt_key(struct cleave_bytes key, uint32_t suffix, char *out);

/* Writes the keys that a reader must ask for, and returns how many: one if it knows the `attribute`
 * that suffixes are calculated from, or `count` if that is NULL. They point into `room`, which has
 * cleave_salt_key's room for each. */
size_t cleave_salt_read_keys(struct cleave_bytes key, uint32_t count,
                             const struct cleave_bytes *attribute, char *room,
                             struct cleave_bytes *out);

/* Undoes cleave_salt_key; false if `salted` ends in no suffix. */
bool cleave_salt_split(struct cleave_bytes salted, struct cleave_bytes *key, uint32_t *suffix);

CLEAVE_END
