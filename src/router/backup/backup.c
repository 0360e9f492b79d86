#include "router/backup/backup.h"

#include <stdlib.h>

#include "base/memory.h"
#include "router/backup/block.h"
#include "router/backup/cut.h"
#include "router/backup/restore.h"
#include "router/maps.h"
#include "router/packing.h"

enum {
    BACKUPS_MAX = 8 /* on one router */
};

struct backup {
    struct backup *next;
    struct router *router;
    uint64_t id;
    struct scope scope;
    struct timer expiry; /* stopped while a request is using the backup */
    struct cut *cut;
    struct table *tables;
    size_t table_count;

    /* Where the next block starts. */
    uint64_t number;
    size_t table;
    size_t owner; /* among the table's */
    struct buffer key;
};

static struct backup **find(struct router *router, uint64_t id)
{
    struct backup **at = &router->backups;
    while (*at && (*at)->id != id)
        at = &(*at)->next;
    return at;
}

static void close_backup(struct backup *backup)
{
    *find(backup->router, backup->id) = backup->next;
    timer_stop(backup->router->loop, &backup->expiry);
    arena_free(&backup->scope.arena);
    free(backup);
}

static void expire(struct timer *timer)
{
    close_backup(CONTAINER_OF(timer, struct backup, expiry));
}

/* Ends a request's use of the backup. */
static enum status put_down(struct work *work, struct backup *backup, enum status status, bool done)
{
    if (status != ST_OK || done)
        close_backup(backup);
    else
        timer_start(work->router->loop, &backup->expiry, work_now_us(work) + BACKUP_IDLE_MAX_US);
    return status;
}

static struct shard_scan page_of(struct cleave_key_range range)
{
    return (struct shard_scan){range, .row_limit = BLOCK_ROWS_MAX, .size_limit = BLOCK_SIZE_TARGET};
}

static enum status read_tables(struct work *work, struct backup *backup)
{
    struct arena *arena = &work->scope->arena;
    struct shard_scan scan = page_of(range_of_prefix(arena, BYTES(TABLE_KEY_PREFIX)));
    for (;; scan.range.start = key_successor(arena, scan.last_key)) {
        TRY(cut_scan_catalog(work, backup->cut, &scan));
        for (size_t i = 0; i < scan.count; i++) {
            struct table table;
            if (table_decode(&backup->scope, scan.rows[i].value, &table) != ST_OK)
                return fail(work->scope, ST_DAMAGED, "%s", backup->scope.error);
            if (table.state != TABLE_DELETING && !restore_is_staging(&table))
                *ARENA_PUSH(&backup->scope.arena, backup->tables, backup->table_count) = table;
        }
        if (!scan.more)
            return ST_OK;
    }
}

/* Leaves out where the rows were, which means nothing in another cluster. */
static bytes_t record_of(struct arena *arena, struct table table)
{
    struct map_builder nowhere = {.arena = arena};
    map_add_span(&nowhere, BYTES(""), layout_of_shard(arena, 1));
    table.map = table.settled.base = map_finish(&nowhere, table.map.partition_parts);
    table.move = NULL;
    return table_encode(arena, &table);
}

static enum status open_backup(struct work *work, struct backup *backup, struct backup_start *out)
{
    TRY(cut_take(work, &backup->scope, &backup->cut));
    uint64_t taken_us = loop_wall_us(work->router->loop);
    TRY(read_tables(work, backup));
    struct arena *arena = &work->scope->arena;
    struct backup_table *tables = ARENA_NEW(arena, struct backup_table, backup->table_count);
    for (size_t i = 0; i < backup->table_count; i++)
        tables[i] = (struct backup_table){arena_copy(arena, backup->tables[i].definition.name),
                                          record_of(arena, backup->tables[i])};
    *out = (struct backup_start){backup->id, taken_us, cut_pause_us(backup->cut), tables,
                                 backup->table_count};
    return ST_OK;
}

enum status backup_begin(struct work *work, struct backup_start *out)
{
    struct router *router = work->router;
    size_t count = 0;
    for (const struct backup *other = router->backups; other; other = other->next)
        count++;
    if (count == BACKUPS_MAX)
        return fail(work->scope, ST_BUSY, "The router is already serving %zu backups", count);
    struct backup *backup = must_malloc(sizeof *backup);
    *backup = (struct backup){router->backups, router, work_new_version(work),
                              .expiry.fire = expire, .key.arena = &backup->scope.arena};
    router->backups = backup;
    return put_down(work, backup, open_backup(work, backup, out), false);
}

static enum status read_block(struct work *work, struct backup *backup, struct buffer *out)
{
    struct arena *arena = &work->scope->arena;
    const struct table *table = &backup->tables[backup->table];
    struct shard_list owners = {0};
    shard_list_cover(arena, &owners, &table->map, KEY_RANGE_ALL);
    uint32_t shard = owners.ids[backup->owner];
    struct shard_scan scan =
        page_of((struct cleave_key_range){buffer_bytes(&backup->key), KEY_RANGE_ALL.end});
    TRY(cut_scan(work, backup->cut, shard, table->id, &scan));

    pack_number(out, backup->table);
    buffer_reserve(out, scan.size + scan.count * BLOCK_ROW_OVERHEAD_MAX);
    for (size_t i = 0; i < scan.count; i++) {
        if (cleave_map_route(&table->map, scan.rows[i].key) == shard)
            block_add(out, &scan.rows[i]);
    }

    backup->number++;
    buffer_set(&backup->key, scan.more ? key_successor(arena, scan.last_key) : BYTES(""));
    if (!scan.more && ++backup->owner == owners.count) {
        backup->owner = 0;
        backup->table++;
    }
    return ST_OK;
}

static struct backup *find_idle(struct router *router, uint64_t id)
{
    struct backup *backup = *find(router, id);
    return backup && backup->expiry.slot ? backup : NULL;
}

enum status backup_read(struct work *work, uint64_t id, uint64_t number, struct buffer *out)
{
    struct backup *backup = find_idle(work->router, id);
    if (!backup || backup->number != number)
        return fail(work->scope, ST_NOT_FOUND,
                    "The backup has ended: it needs one unbroken connection to one router");
    timer_stop(work->router->loop, &backup->expiry);
    bool done = backup->table == backup->table_count;
    return put_down(work, backup, done ? ST_OK : read_block(work, backup, out), done);
}

void backup_end(struct router *router, uint64_t id)
{
    struct backup *backup = find_idle(router, id);
    if (backup)
        close_backup(backup);
}

void backups_end(struct router *router)
{
    for (struct backup *backup = router->backups, *next; backup; backup = next) {
        next = backup->next;
        close_backup(backup);
    }
}
