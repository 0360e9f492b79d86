/* Writes, and a full disk.
 *
 * Puts are refused while there is still space to flush, delete and drop. If the disk fills all the
 * same, the write that meets it is unknown. It may have left half a record in the log, where
 * recovery would stop, so later writes are refused until the database is opened again: once there
 * is space, or after any other failure of the disk, by a restart.
 */
#include <endian.h>
#include <stdio.h>

#include "shard/embedded/rocksdb/database.h"

enum {
    RESERVED_WRITE_BUFFERS = 4
};

size_t database_room(struct engine *engine)
{
    struct database *database = database_of(engine);
    uint64_t free_size = directory_disk(&database->directory).free_size;
    size_t reserve = RESERVED_WRITE_BUFFERS * database->write_buffer_size;
    return free_size > reserve ? free_size - reserve : 0;
}

static void add_to_batch(rocksdb_writebatch_t *batch, const struct mutation *mutation)
{
    bytes_t key = mutation->row.key, end = mutation->erase_end;
    if (end.size > 0) {
        rocksdb_writebatch_delete_range(batch, key.data, key.size, end.data, end.size);
    } else if (mutation->row.version == VERSION_ABSENT) {
        rocksdb_writebatch_delete(batch, key.data, key.size);
    } else {
        uint64_t version = htole64(mutation->row.version);
        const char *pieces[] = {(const char *)&version, mutation->row.value.data};
        size_t sizes[] = {VERSION_SIZE, mutation->row.value.size};
        rocksdb_writebatch_putv(batch, 1, &key.data, &key.size, sizes[1] ? 2 : 1, pieces, sizes);
    }
}

static enum status write_failed(struct database *database, struct scope *scope, enum status status)
{
    return fail(scope, status, "cannot write to data directory %s: %s", database->directory.path,
                database->failure);
}

enum status database_write(struct engine *engine, struct scope *scope, const struct mutation *first)
{
    struct database *database = database_of(engine);
    if (*database->failure)
        return write_failed(database, scope, ST_UNAVAILABLE);

    char *error = NULL;
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    for (const struct mutation *mutation = first; mutation; mutation = mutation->next)
        add_to_batch(batch, mutation);
    rocksdb_write(database->rocks, database->synced, batch, &error);
    rocksdb_writebatch_destroy(batch);
    if (error) {
        snprintf(database->failure, sizeof database->failure, "%s", take_error(scope, error));
        return write_failed(database, scope, ST_UNKNOWN);
    }

    directory_write_mark(&database->directory, mark_of(database->rocks));
    uint64_t generation = cache_apply(&database->cache, first);
    view_publish(database, generation);
    for (const struct mutation *mutation = first; mutation; mutation = mutation->next) {
        if (mutation->erase_end.size > 0)
            sweep_later(database, generation, mutation->row.key);
    }
    return ST_OK;
}

char *database_flush(struct database *database, bool wait)
{
    char *error = NULL;
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    rocksdb_flushoptions_set_wait(options, wait);
    rocksdb_flush(database->rocks, options, &error);
    rocksdb_flushoptions_destroy(options);
    return error;
}
