/* block.h - rows of one table, ascending, as a backup holds them. This is storage format.
 *
 *   each row    version (8 bytes, big-endian) | key | value       both with a LEB128 size first
 */
#pragma once

#include "base/buffer.h"
#include "shard/shard.h"

/* Of all that a backup holds: its files, its blocks and its tables' records. */
enum {
    BACKUP_FORMAT = 1
};

enum {
    BLOCK_ROWS_MAX = 8192,
    BLOCK_ROW_OVERHEAD_MAX = 16,
    BLOCK_SIZE_TARGET = 1 << 20,
    BLOCK_SIZE_MAX = 8 << 20 /* the target, and then the largest row with an intent */
};

void block_add(struct buffer *block, const struct row *row);

/* The rows borrow the block. ST_INVALID unless a table could hold them. */
enum status block_read(struct scope *scope, bytes_t block, struct row **rows, size_t *count);
