#include "shard/embedded/rocksdb/database.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    WRITE_BUFFER_SIZE_MIN = 64 << 10,
    WRITE_BUFFER_SIZE_MAX = 64 << 20, /* a larger one is slower to fill, and to replay */
    WRITE_BUFFERS_PER_DISK_MIN = 32
};

/* The space that is kept free is counted in write buffers, so a small disk has small ones. */
static size_t write_buffer_size(const struct database *database, struct share share)
{
    size_t size = directory_disk(&database->directory).size / WRITE_BUFFERS_PER_DISK_MIN;
    if (size > share.write_buffer_size)
        size = share.write_buffer_size;
    if (size > WRITE_BUFFER_SIZE_MAX)
        size = WRITE_BUFFER_SIZE_MAX;
    return size < WRITE_BUFFER_SIZE_MIN ? WRITE_BUFFER_SIZE_MIN : size;
}

/* RocksDB applies the option even if it cannot record it, so errors do not matter here. */
static void resize(struct budget_member *member, struct share share)
{
    struct database *database = CONTAINER_OF(member, struct database, member);
    cache_resize(&database->cache, share.rows_size, share.runs_size);
    size_t size = write_buffer_size(database, share);
    size_t old_size = atomic_exchange(&database->write_buffer_size, size);
    if (size == old_size)
        return;
    char digits[DECIMAL_DIGITS_MAX], *error = NULL;
    const char *name = "write_buffer_size", *value = bytes_of_number(size, digits).data;
    rocksdb_set_options(database->rocks, 1, &name, &value, &error);
    rocksdb_free(error);
    if (size < old_size)
        rocksdb_free(database_flush(database, false));
}

static void begin(struct reader *reader)
{
    if (!reader->pinned)
        reader->view = view_acquire(database_of(reader->engine));
}

static void end(struct reader *reader)
{
    if (!reader->pinned && reader->view)
        view_release(database_of(reader->engine), reader->view);
}

static enum status seal(struct engine *engine, struct scope *scope)
{
    return directory_seal(scope, &database_of(engine)->directory);
}

static enum status open_rocks(struct scope *scope, struct database *database)
{
    size_t size = write_buffer_size(database, budget_share(database->budget, 1));
    database->write_buffer_size = size;
    rocksdb_options_t *options = options_new(database->budget->blocks, size);
    enum status status = recover(scope, database, options);
    rocksdb_options_destroy(options);
    TRY(status);
    workers_init(&database->sweeper, "cleave-sweep", 1);
    cache_init(&database->cache);
    budget_join(database->budget, &database->member);
    view_publish(database, database->cache.generation);
    return ST_OK;
}

static void close_rocks(struct database *database)
{
    if (!database->rocks)
        return;
    budget_leave(database->budget, &database->member);
    rocksdb_disable_manual_compaction(database->rocks);
    workers_destroy(&database->sweeper);
    views_drain(database);
    /* So that the next start has no log to replay. If this fails, it replays one. */
    if (!*database->failure)
        rocksdb_free(database_flush(database, true));
    rocksdb_close(database->rocks);
    database->rocks = NULL;
    cache_destroy(&database->cache);
}

/* RocksDB 7.8 never writes again by itself once a full disk has refused part of its log. */
static void mend(struct engine *engine)
{
    struct database *database = database_of(engine);
    bool was_full = strstr(database->failure, "No space") || strstr(database->failure, "quota");
    if (!was_full || time(NULL) == database->reopened_at || database_room(engine) == 0 ||
        !views_withdraw(database))
        return;
    close_rocks(database);
    struct scope scope = {0};
    if (open_rocks(&scope, database) == ST_OK)
        *database->failure = 0;
    arena_free(&scope.arena);
    database->reopened_at = time(NULL);
}

static void close_database(struct engine *engine)
{
    struct database *database = database_of(engine);
    close_rocks(database);
    rocksdb_writeoptions_destroy(database->synced);
    directory_close(&database->directory);
    free(database);
}

static void start(struct database *database)
{
    database->engine = (struct engine){
        .begin = begin,
        .end = end,
        .get = database_get,
        .scan = database_scan,
        .pin = view_pin,
        .resume = view_resume,
        .unpin = view_unpin,
        .room = database_room,
        .no_room = "the data directory's disk is full",
        .write = database_write,
        .mend = mend,
        .seal = seal,
        .close = close_database,
        .is_new = database->directory.is_new,
        .writes_block = true,
    };
    database->synced = rocksdb_writeoptions_create();
    rocksdb_writeoptions_set_sync(database->synced, true);
}

enum status store_open_directory(struct scope *scope, const char *path, struct store_budget *budget,
                                 bool may_create, struct store **out)
{
    struct directory directory;
    TRY(directory_open(scope, path, may_create, &directory));
    struct database *database = must_malloc(sizeof *database);
    *database = (struct database){
        .directory = directory,
        .view_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
        .view_ended = PTHREAD_COND_INITIALIZER,
        .hold_ended = PTHREAD_COND_INITIALIZER,
        .budget = budget,
        .member.resize = resize,
    };
    TAILQ_INIT(&database->views);
    enum status status = open_rocks(scope, database);
    if (status != ST_OK) {
        directory_close(&directory);
        free(database);
        return status;
    }
    start(database);
    *out = store_new(&database->engine);
    return ST_OK;
}
