/* layout.h - how the shards of a store share one ordered key space. This is storage format.
 *
 *   stored key    shard id (4 bytes) | table id (8) | the row's key      both ids big-endian
 *
 * A row's key is never empty, so the stored key without one holds the table's fence: the row's
 * version is the fence's, and its value is the payload.
 */
#pragma once

#include <endian.h>

#include "base/arena.h"

enum {
    STORED_PREFIX_SIZE = sizeof(uint32_t) + sizeof(uint64_t)
};

#define FENCE_KEY BYTES("")
#define LEAST_ROW_KEY BYTES("\0")

static inline bytes_t stored_key(struct arena *arena, uint32_t shard, uint64_t table, bytes_t key)
{
    char *stored = arena_alloc(arena, STORED_PREFIX_SIZE + key.size);
    uint32_t big_shard = htobe32(shard);
    uint64_t big_table = htobe64(table);
    memcpy(stored, &big_shard, sizeof big_shard);
    memcpy(stored + sizeof big_shard, &big_table, sizeof big_table);
    memcpy(stored + STORED_PREFIX_SIZE, key.data, key.size);
    return (bytes_t){stored, STORED_PREFIX_SIZE + key.size};
}

static inline uint32_t stored_key_shard(bytes_t stored)
{
    uint32_t big_shard;
    memcpy(&big_shard, stored.data, sizeof big_shard);
    return be32toh(big_shard);
}
