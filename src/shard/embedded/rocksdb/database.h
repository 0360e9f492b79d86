/* database.h - the engine that keeps rows in one RocksDB database.
 *
 * Its keys are those of layout.h. Its values are the row's version (8 bytes, little-endian), then
 * the row's value. Values are therefore never empty.
 *
 * Each write is one batch, synced before RocksDB shows it. Readers do not read RocksDB's latest
 * state but a view, which the writer publishes once the caches agree with it.
 */
#pragma once

#include "shard/embedded/rocksdb/budget.h"
#include "shard/embedded/rocksdb/cache.h"
#include "shard/embedded/rocksdb/directory.h"
#include "shard/workers.h"

enum {
    VERSION_SIZE = sizeof(uint64_t)
};

/* One generation of the database. */
struct view {
    atomic_uint references;
    uint64_t generation;
    const rocksdb_snapshot_t *snapshot;
    rocksdb_readoptions_t *options; /* for gets */
    TAILQ_ENTRY(view) link;
};

struct database {
    struct engine engine;
    struct directory directory;
    rocksdb_t *rocks; /* NULL, with no view, if it could not be opened again */

    pthread_mutex_t view_lock;
    pthread_cond_t view_ended;
    TAILQ_HEAD(view_list, view) views; /* the latest first */
    bool withdrawn;                    /* no reader gets a view */
    size_t pins;
    pthread_cond_t hold_ended;
    struct timespec held_until; /* no view is published before then; zero if there is no hold */

    struct store_budget *budget;
    struct budget_member member;
    atomic_size_t write_buffer_size;

    /* The writer's. */
    rocksdb_writeoptions_t *synced;
    char failure[512]; /* why it can no longer write, or empty */
    time_t reopened_at;

    struct workers sweeper;
    struct cache cache;
};

static inline struct database *database_of(struct engine *engine)
{
    return CONTAINER_OF(engine, struct database, engine);
}

/* Moves one of RocksDB's error messages to the scope, as one line. NULL stays NULL. */
const char *take_error(struct scope *scope, char *error);

/* recovery.c */

/* Checks the directory's database without changing it, then opens it. */
enum status recover(struct scope *scope, struct database *database, rocksdb_options_t *options);
struct mark mark_of(rocksdb_t *rocks);

/* options.c */

rocksdb_options_t *options_new(rocksdb_cache_t *blocks, size_t write_buffer_size);
rocksdb_readoptions_t *read_options_new(const rocksdb_snapshot_t *snapshot, bool may_block);

/* views.c */

void view_publish(struct database *database, uint64_t generation);
/* NULL while the views are withdrawn. */
struct view *view_acquire(struct database *database);
void view_release(struct database *database, struct view *view);
void view_wait_for_older(struct database *database, uint64_t generation);

/* Gives out no view until the next is published. False, with nothing done, if one is pinned. */
bool views_withdraw(struct database *database);

/* Waits until the readers of withdrawn views have ended. */
void views_drain(struct database *database);

struct view *view_pin(struct engine *engine, bool hold);
bool view_resume(struct engine *engine, struct view *view);
void view_unpin(struct engine *engine, struct view *view);

/* read.c */

enum status database_get(struct reader *reader, struct row *row, bool with_value);
enum status database_scan(struct reader *reader, struct cleave_key_range range, struct page *page);

/* write.c */

size_t database_room(struct engine *engine);
enum status database_write(struct engine *engine, struct scope *scope,
                           const struct mutation *first);

/* Moves the write buffer to a file. Returns RocksDB's error, or NULL. */
char *database_flush(struct database *database, bool wait);

/* sweep.c */

/* Gives back, in the background, the disk space of a table that this generation erased. */
void sweep_later(struct database *database, uint64_t generation, bytes_t first_key);
