/* backup.h - hands out the cluster as it was at one moment: its tables, then their rows.
 *
 * B1. A row is given by the shard that owned it at that moment, so a move neither repeats nor
 *     drops one.
 * B2. Rows are given as stored, hidden tables' too. A transaction that was under way keeps its
 *     intents and its decision, and a restored cluster finishes it as it would after a crash.
 * B3. A backup belongs to the router that began it, and ends if it is left unread.
 */
#pragma once

#include "router/catalog/table_row.h"

#define BACKUP_IDLE_MAX_US (60 * SECOND_US)

struct backup_table {
    bytes_t name;
    bytes_t record; /* for restore_table */
};

struct backup_start {
    uint64_t id;
    uint64_t taken_us; /* since 1970 */
    uint64_t pause_us;
    const struct backup_table *tables;
    size_t table_count;
};

enum status backup_begin(struct work *work, struct backup_start *out);

/* Writes the place of a table among the tables (8 bytes, big-endian), and then a block of its rows,
 * which may be empty. Once all is given, it writes nothing.
 *
 * Blocks are numbered from 0, and read once each, in order. The last read, or one that fails, ends
 * the backup. */
enum status backup_read(struct work *work, uint64_t id, uint64_t number, struct buffer *out);

/* Does nothing if there is no such backup. */
void backup_end(struct router *router, uint64_t id);
void backups_end(struct router *router);
