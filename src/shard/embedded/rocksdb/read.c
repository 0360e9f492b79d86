#include <endian.h>

#include "shard/embedded/rocksdb/database.h"
#include "shard/embedded/rocksdb/page_cache.h"

/* A longer scan would hold up its loop for over a millisecond or so. */
enum {
    INLINE_ROWS_MAX = 4096,
    INLINE_SIZE_MAX = 2 << 20
};

static void begin_reading(const struct reader *reader)
{
    if (!reader->may_block)
        page_cache_enter();
}

/* Takes RocksDB's error, if any. The C API gives a status only as its text. */
static enum status end_reading(struct reader *reader, char *error)
{
    if (!reader->may_block && (!page_cache_leave() || error)) {
        rocksdb_free(error);
        return ST_WOULD_BLOCK;
    }
    if (!error)
        return ST_OK;
    bool damaged = bytes_has_prefix(bytes_of(error), BYTES("Corruption"));
    return fail(reader->scope, damaged ? ST_DAMAGED : ST_UNAVAILABLE,
                "cannot read data directory %s: %s", database_of(reader->engine)->directory.path,
                take_error(reader->scope, error));
}

static enum status check_open(struct reader *reader)
{
    if (reader->view)
        return ST_OK;
    return fail(reader->scope, ST_UNAVAILABLE,
                "data directory %s is being opened again, after its disk was full",
                database_of(reader->engine)->directory.path);
}

static enum status decode(struct reader *reader, bytes_t stored, struct row *row)
{
    if (stored.size < VERSION_SIZE)
        return fail(reader->scope, ST_DAMAGED, "data directory %s has a row with no version",
                    database_of(reader->engine)->directory.path);
    memcpy(&row->version, stored.data, VERSION_SIZE);
    row->version = le64toh(row->version);
    row->value = bytes_skip(stored, VERSION_SIZE);
    return ST_OK;
}

enum status database_get(struct reader *reader, struct row *row, bool with_value)
{
    struct database *database = database_of(reader->engine);
    const struct view *view = reader->view;
    TRY(check_open(reader));
    struct arena *arena = with_value ? &reader->scope->arena : NULL;
    if (row_cache_get(&database->cache, view->generation, row, arena))
        return ST_OK;

    char *error = NULL;
    begin_reading(reader);
    rocksdb_pinnableslice_t *pinned =
        rocksdb_get_pinned(database->rocks, view->options, row->key.data, row->key.size, &error);
    enum status status = end_reading(reader, error);
    struct row found = {row->key, BYTES(""), VERSION_ABSENT};
    if (status == ST_OK && pinned) {
        bytes_t stored;
        stored.data = rocksdb_pinnableslice_value(pinned, &stored.size);
        status = decode(reader, stored, &found);
    }
    if (status == ST_OK) {
        row_cache_offer(&database->cache, view->generation, &found);
        row->version = found.version;
        if (arena)
            row->value = arena_copy(arena, found.value);
    }
    if (pinned)
        rocksdb_pinnableslice_destroy(pinned);
    return status;
}

static enum status fill_page(struct reader *reader, rocksdb_iterator_t *iterator, struct page *page)
{
    const struct shard_scan *scan = page->scan;
    while (rocksdb_iter_valid(iterator)) {
        if (!reader->may_block && (scan->count >= INLINE_ROWS_MAX || scan->size >= INLINE_SIZE_MAX))
            return ST_WOULD_BLOCK;
        struct row row;
        bytes_t stored;
        row.key.data = rocksdb_iter_key(iterator, &row.key.size);
        stored.data = rocksdb_iter_value(iterator, &stored.size);
        TRY(decode(reader, stored, &row));
        if (!page_add(page, &row))
            break;
        if (scan->reverse)
            rocksdb_iter_prev(iterator);
        else
            rocksdb_iter_next(iterator);
    }
    return ST_OK;
}

enum status database_scan(struct reader *reader, struct cleave_key_range range, struct page *page)
{
    struct database *database = database_of(reader->engine);
    const struct view *view = reader->view;
    TRY(check_open(reader));
    if (!reader->pinned && run_cache_scan(&database->cache, view->generation, range, page))
        return ST_OK;

    enum keeping keeping =
        reader->pinned ? KEEP_NOTHING : cache_judge_scan(&database->cache, range, page->scan);
    rocksdb_readoptions_t *options = read_options_new(view->snapshot, reader->may_block);
    rocksdb_readoptions_set_fill_cache(options, keeping != KEEP_NOTHING);
    rocksdb_readoptions_set_iterate_lower_bound(options, range.start.data, range.start.size);
    rocksdb_readoptions_set_iterate_upper_bound(options, range.end.data, range.end.size);
    begin_reading(reader);
    rocksdb_iterator_t *iterator = rocksdb_create_iterator(database->rocks, options);
    if (page->scan->reverse)
        rocksdb_iter_seek_to_last(iterator);
    else
        rocksdb_iter_seek(iterator, range.start.data, range.start.size);
    enum status status = fill_page(reader, iterator, page);
    char *error = NULL;
    rocksdb_iter_get_error(iterator, &error);
    rocksdb_iter_destroy(iterator);
    rocksdb_readoptions_destroy(options);
    TRY(end_reading(reader, error));
    if (status == ST_OK && keeping == KEEP_RUN)
        run_cache_offer(&database->cache, view->generation, range, page);
    return status;
}
