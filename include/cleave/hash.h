/* hash.h - the functions that spread keys. Their results are storage format. */
#pragma once

#include <stdint.h>

#include "cleave/bytes.h"

CLEAVE_BEGIN

struct cleave_hash {
    const char *name;
    uint64_t (*position)(struct cleave_bytes input);
};

/* XXH3, 64 bits, seed 0. */
extern const struct cleave_hash cleave_xxh3;

/* Every function, then NULL: xxh3, cassandra-murmur3, cassandra-random, mongodb (of a string),
 * voldemort, couchbase, riak (in the empty bucket), dynamo and blake2b. A position is the top 64
 * bits of that store's token range. For voldemort and couchbase, whose hashes are narrow, it is
 * their partition of 1,024 followed by 54 bits of XXH3. */
extern const struct cleave_hash *const cleave_hashes[];

/* NULL if no function has that name. */
const struct cleave_hash *cleave_hash_find(struct cleave_bytes name);

/* Hashes an encoded key. A key of one part is hashed as its users would hash it: as the bytes of
 * the string or binary value, or as the number's plain text. A longer one is hashed as encoded. */
uint64_t cleave_hash_key(const struct cleave_hash *function, struct cleave_bytes key);

/* Sums up how this build encodes and hashes a fixed set of keys. Stored beside data, it shows
 * whether a later build would look for that data in the same places. */
uint64_t cleave_hash_fingerprint(const struct cleave_hash *function);

CLEAVE_END
