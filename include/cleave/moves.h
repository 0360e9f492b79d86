/* moves.h - the difference between two placements, as a list of moves.
 *
 * Each function writes at most `room` moves and returns how many there are, so a call with no room
 * sizes the list.
 */
#pragma once

#include "cleave/map.h"

CLEAVE_BEGIN

/* The hashes that pass from one shard to another. */
struct cleave_move {
    struct cleave_hash_range hashes;
    uint32_t from, to;
};

/* By ascending hash. */
size_t cleave_slices_moves(const struct cleave_slice *a, size_t a_count,
                           const struct cleave_slice *b, size_t b_count, struct cleave_move *out,
                           size_t room);

/* For `hash mod N`, from `a` shards to `b`. Each move's `hashes` is one remainder modulo `*period`,
 * the least common multiple; so the result over `*period` is the fraction that moves. */
size_t cleave_mod_moves(uint32_t a, uint32_t b, uint64_t *period, struct cleave_move *out,
                        size_t room);

/* The keys of a range whose hash is in `from_hashes` under the old map's layout and in `to_hashes`
 * under the new one's. The two are equal if both layouts hash alike. */
struct cleave_map_move {
    struct cleave_key_range keys; /* borrows the maps' keys */
    struct cleave_hash_range from_hashes, to_hashes;
    uint32_t from, to;
};

/* By ascending key range, for any two maps of one table. */
size_t cleave_map_moves(const struct cleave_map *a, const struct cleave_map *b,
                        struct cleave_map_move *out, size_t room);

CLEAVE_END
