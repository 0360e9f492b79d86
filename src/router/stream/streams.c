#include "router/stream/streams.h"

#include "router/companions.h"
#include "router/lifecycle.h"
#include "router/stream/record.h"
#include "router/stream/relay.h"
#include "router/transaction/intent.h"
#include "router/walk.h"

#define CATCH_UP_US SECOND_US

enum status streams_list(struct work *work, bytes_t table, const struct stream_name **out,
                         size_t *count)
{
    struct arena *arena = &work->scope->arena;
    bytes_t all = table_key(arena, BYTES(LOG_NAME_PREFIX));
    bytes_t prefix =
        table.size
            ? table_key(arena, companion_stream_name(arena, LOG_NAME_PREFIX, table, BYTES("")))
            : all;
    const struct row *rows;
    size_t row_count;
    struct stream_name *names = NULL;
    if (table.size > 0)
        TRY(grant_check_table(work->scope, work->grant, table));
    TRY(catalog_list(work, prefix, &rows, &row_count));
    *count = 0;
    for (size_t i = 0; i < row_count; i++) {
        bytes_t path = bytes_skip(rows[i].key, all.size);
        const char *slash = memchr(path.data, '/', path.size);
        bytes_t owner = {path.data, slash ? (size_t)(slash - path.data) : 0};
        if (slash && grant_covers(work->grant, owner))
            *ARENA_PUSH(arena, names, *count) =
                (struct stream_name){owner, bytes_skip(path, owner.size + 1)};
    }
    *out = names;
    return ST_OK;
}

enum status streams_find(struct work *work, struct stream_name name, bool fresh,
                         const struct table **log)
{
    bytes_t log_name =
        companion_stream_name(&work->scope->arena, LOG_NAME_PREFIX, name.table, name.label);
    TRY(grant_check_table(work->scope, work->grant, name.table));
    if (fresh)
        table_cache_forget(work->router, log_name);
    enum status status = table_require(work, log_name, NULL, log);
    if (status == ST_NOT_FOUND)
        return fail(work->scope, status, "Table %.*s has no stream %.*s", BYTES_ARG(name.table),
                    BYTES_ARG(name.label));
    return status;
}

static enum status read_bounds(struct work *work, const struct table *log, bytes_t head_key,
                               struct stream_bounds *out)
{
    struct row_op head = {log, .change.row.key = head_key};
    TRY(rows_get(work, &head, 1));
    if (row_is(head.change.row.value, ROW_INTENT))
        TRY(intent_see(work, head.table, &head.change.row));
    return head_unpack(work->scope, head.change.row.value, out);
}

enum status stream_bounds(struct work *work, const struct table *log, uint32_t shard, bool latest,
                          struct stream_bounds *out)
{
    struct buffer cursor = {.arena = &work->scope->arena};
    struct relay_pass pass;
    /* If it falls short, a reader merely sees some earlier changes too. */
    if (latest)
        (void)relay_run(work, log, &cursor, CATCH_UP_US, &pass);
    return read_bounds(work, log, log_head_key(cursor.arena, shard), out);
}

enum status stream_read(struct work *work, const struct table *log, uint32_t shard, uint64_t from,
                        size_t limit, struct stream_page *out)
{
    struct arena *arena = &work->scope->arena;
    bytes_t head_key = log_head_key(arena, shard);
    struct stream_bounds bounds;
    struct batch batch;
    /* Only what was closed before its head was read has ended. */
    bool closed = log->definition.stream.closed_us > 0;
    TRY(read_bounds(work, log, head_key, &bounds));
    *out = (struct stream_page){.trimmed = from < bounds.first};
    if (out->trimmed)
        return ST_OK;
    if (from >= bounds.next) {
        out->ended = closed;
        return ST_OK;
    }
    struct cleave_key_range range = {record_key(arena, head_key, from),
                                     record_key(arena, head_key, bounds.next)};
    TRY(batch_read(work, log, range, limit, &batch));
    struct stream_record *records = ARENA_NEW(arena, struct stream_record, batch.count);
    for (; out->count < batch.count; out->count++) {
        const struct row *row = &batch.rows[out->count];
        if (record_number(row->key, head_key) != from + out->count)
            break;
        TRY(record_unpack(work->scope, row->value, &records[out->count]));
    }
    out->records = records;
    out->trimmed = out->count == 0;
    out->ended = closed && from + out->count == bounds.next;
    return ST_OK;
}
