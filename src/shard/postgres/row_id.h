/* row_id.h - where a table's key lies in cleave.rows.
 *
 * A B-tree entry holds about 2,700 bytes, so keys are cut into chunks and stored as a trie:
 *
 *   root, for the first chunk    table, 0x00
 *   root, for a later chunk      table, 0x01, SHA-256 of the chunks before it
 *   the row                      root, last chunk
 *   a signpost, for each other   root, chunk, SHA-256 of the key
 *
 * R1. Under one root, ids sort as their keys do, except among the signposts of one chunk. A scan
 *     that meets one of those goes on under the next root, then skips the rest of them.
 * R2. No two keys share a signpost, so a key's lock covers all of its ids.
 */
#pragma once

#include "base/arena.h"

#define ROW_ID_CHUNK_SIZE 2560

enum {
    ROW_ID_ROOT_SIZE = 9 /* of the first root */
};

/* The id of the row. With a key of at most one chunk, it is also a bound for scans. */
bytes_t row_id(struct arena *arena, uint64_t table, bytes_t key);

static inline size_t row_id_signpost_count(bytes_t key)
{
    return key.size ? (key.size - 1) / ROW_ID_CHUNK_SIZE : 0;
}

bytes_t row_id_signpost(struct arena *arena, uint64_t table, bytes_t key, size_t chunk);
