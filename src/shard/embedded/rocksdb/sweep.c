/* A drop writes only a tombstone. This frees the space: if it fails or is cut short, ordinary
 * compactions do so later. */
#include "base/memory.h"
#include "shard/embedded/layout.h"
#include "shard/embedded/rocksdb/database.h"

#include <stdlib.h>

/* Less is not worth a compaction. */
enum {
    SWEEP_SIZE_MIN = 256 << 10
};

struct sweep {
    struct message message;
    struct database *database;
    uint64_t generation;
    struct cleave_key_range range;
    struct arena arena;
};

static uint64_t size_in_files(rocksdb_t *rocks, struct cleave_key_range range)
{
    uint64_t size = 0;
    char *error = NULL;
    rocksdb_approximate_sizes(rocks, 1, &range.start.data, &range.start.size, &range.end.data,
                              &range.end.size, &size, &error);
    rocksdb_free(error);
    return size;
}

static void free_space(rocksdb_t *rocks, bytes_t start, bytes_t end)
{
    char *error = NULL;
    rocksdb_delete_file_in_range(rocks, start.data, start.size, end.data, end.size, &error);
    rocksdb_free(error);
    rocksdb_compactoptions_t *options = rocksdb_compactoptions_create();
    rocksdb_compactoptions_set_exclusive_manual_compaction(options, false);
    rocksdb_compact_range_opt(rocks, options, start.data, start.size, end.data, end.size);
    rocksdb_compactoptions_destroy(options);
}

static void run_sweep(struct message *message)
{
    struct sweep *sweep = CONTAINER_OF(message, struct sweep, message);
    rocksdb_t *rocks = sweep->database->rocks;
    if (size_in_files(rocks, sweep->range) >= SWEEP_SIZE_MIN) {
        /* Deleting files takes their rows from under snapshots too. */
        view_wait_for_older(sweep->database, sweep->generation);
        free_space(rocks, sweep->range.start, sweep->range.end);
    }
    arena_free(&sweep->arena);
    free(sweep);
}

void sweep_later(struct database *database, uint64_t generation, bytes_t first_key)
{
    struct sweep *sweep = must_malloc(sizeof *sweep);
    *sweep = (struct sweep){{.deliver = run_sweep}, database, .generation = generation};
    sweep->range.start = arena_copy(&sweep->arena, first_key);
    /* RocksDB includes this end when it deletes files, and the erased range ends at the next
     * table's fence. So the sweep ends inside its own table, past every item. */
    struct buffer end = {.arena = &sweep->arena};
    buffer_append(&end, (bytes_t){first_key.data, STORED_PREFIX_SIZE});
    buffer_append(&end, BYTES("\xff\xff"));
    sweep->range.end = buffer_bytes(&end);
    workers_send(&database->sweeper, &sweep->message);
}
