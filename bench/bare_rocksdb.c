/* bare_rocksdb.c - one RocksDB database, with the options that a shard has. */
#include <stdlib.h>

#include "bare_store.h"
#include "cli/command.h"
#include "shard/embedded/rocksdb/database.h"

static rocksdb_t *database;
static rocksdb_readoptions_t *reading;
static rocksdb_writeoptions_t *synced;

static void check(const char *error)
{
    if (error)
        exit(command_failed("RocksDB: %s", error));
}

static size_t read_rows(struct arena *arena, const bytes_t *keys, size_t count)
{
    (void)arena;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        char *error = NULL;
        rocksdb_pinnableslice_t *value =
            rocksdb_get_pinned(database, reading, keys[i].data, keys[i].size, &error);
        check(error);
        found += value != NULL;
        rocksdb_pinnableslice_destroy(value);
    }
    return found;
}

static size_t read_page(struct arena *arena, bytes_t first, size_t count)
{
    (void)arena;
    size_t found = 0, size;
    rocksdb_iterator_t *rows = rocksdb_create_iterator(database, reading);
    for (rocksdb_iter_seek(rows, first.data, first.size); rocksdb_iter_valid(rows);
         rocksdb_iter_next(rows)) {
        rocksdb_iter_value(rows, &size);
        if (++found == count)
            break;
    }
    rocksdb_iter_destroy(rows);
    return found;
}

static void write_rows(struct arena *arena, const bytes_t *keys, const bytes_t *values,
                       size_t count)
{
    (void)arena;
    rocksdb_writebatch_t *batch = rocksdb_writebatch_create();
    for (size_t i = 0; i < count; i++)
        rocksdb_writebatch_put(batch, keys[i].data, keys[i].size, values[i].data, values[i].size);
    char *error = NULL;
    rocksdb_write(database, synced, batch, &error);
    check(error);
    rocksdb_writebatch_destroy(batch);
}

/* Flushes, so that the next run has no log to replay. */
static void close_database(void)
{
    char *error = NULL;
    rocksdb_flushoptions_t *options = rocksdb_flushoptions_create();
    rocksdb_flush(database, options, &error);
    check(error);
    rocksdb_flushoptions_destroy(options);
    rocksdb_close(database);
}

const struct bare_store *bare_rocksdb_open(const char *directory, size_t memory_size)
{
    rocksdb_cache_t *blocks = rocksdb_cache_create_lru(memory_size / 4 * 3);
    rocksdb_options_t *options = options_new(blocks, memory_size / 8);
    rocksdb_options_set_create_if_missing(options, true);
    char *error = NULL;
    database = rocksdb_open(options, directory, &error);
    check(error);
    rocksdb_options_destroy(options);
    rocksdb_cache_destroy(blocks);
    reading = read_options_new(NULL, true);
    synced = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_sync(synced, true);
    static const struct bare_store store = {read_rows, read_page, write_rows, close_database};
    return &store;
}
