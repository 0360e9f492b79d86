#include "shard/embedded/reads.h"

#include <inttypes.h>

#include "shard/embedded/handle.h"
#include "shard/embedded/layout.h"

enum status check_key(struct scope *scope, bytes_t key)
{
    if (key.size == 0 || key.size > SHARD_KEY_SIZE_MAX)
        return fail(scope, ST_INVALID, "a stored key has from 1 to %d bytes, not %zu",
                    SHARD_KEY_SIZE_MAX, key.size);
    return ST_OK;
}

enum status read_row(struct reader *reader, struct row *row, bool with_value)
{
    row->value = BYTES("");
    struct hash_entry *entry = reader->pending ? hash_table_find(reader->pending, row->key) : NULL;
    if (!entry)
        return reader->engine->get(reader, row, with_value);
    const struct row *pending = &CONTAINER_OF(entry, struct mutation, pending)->row;
    row->version = pending->version;
    if (with_value)
        row->value = arena_copy(&reader->scope->arena, pending->value);
    return ST_OK;
}

static struct row row_at(struct reader *reader, uint32_t shard, uint64_t table, bytes_t key)
{
    return (struct row){.key = stored_key(&reader->scope->arena, shard, table, key)};
}

enum status read_fence(struct reader *reader, uint32_t shard, uint64_t table, uint64_t *out)
{
    struct row fence = row_at(reader, shard, table, FENCE_KEY);
    TRY(read_row(reader, &fence, false));
    *out = fence.version;
    return ST_OK;
}

enum status check_fence(struct reader *reader, uint32_t shard, struct stamp stamp,
                        struct fence *refusal)
{
    if (stamp.table == SHARD_SYSTEM_TABLE)
        return ST_OK;
    uint64_t oldest;
    TRY(read_fence(reader, shard, stamp.table, &oldest));
    if (oldest != 0 && oldest != FENCE_DROPPED && oldest <= stamp.map_version)
        return ST_OK;
    struct row fence = row_at(reader, shard, stamp.table, FENCE_KEY);
    TRY(read_row(reader, &fence, true));
    *refusal = (struct fence){{stamp.table, fence.version}, fence.value};
    return fail(reader->scope, ST_STALE_MAP, "the shard refuses version %" PRIu64 " of the map",
                stamp.map_version);
}

static enum status get_rows(struct reader *reader, struct shard_call *call)
{
    for (size_t i = 0; i < call->get.count; i++) {
        struct row *wanted = &call->get.rows[i];
        TRY(check_key(reader->scope, wanted->key));
        struct row row = row_at(reader, handle_of(call)->id, call->stamp.table, wanted->key);
        TRY(read_row(reader, &row, true));
        wanted->value = row.value;
        wanted->version = row.version;
    }
    return ST_OK;
}

static enum status scan_rows(struct reader *reader, struct shard_call *call)
{
    struct page page = page_begin(&call->scan, &reader->scope->arena);
    struct cleave_key_range range = call->scan.range;
    if (range.start.size == 0)
        range.start = LEAST_ROW_KEY;
    if (bytes_compare(range.start, range.end) >= 0)
        return ST_OK;
    range.start = row_at(reader, handle_of(call)->id, call->stamp.table, range.start).key;
    range.end = row_at(reader, handle_of(call)->id, call->stamp.table, range.end).key;
    TRY(reader->engine->scan(reader, range, &page));
    page_end(&page);
    return ST_OK;
}

enum status read_call(struct engine *engine, struct shard_call *call, bool may_block)
{
    struct reader reader = {.engine = engine, .scope = call->scope, .may_block = may_block};
    engine->begin(&reader);
    enum status status = check_fence(&reader, handle_of(call)->id, call->stamp, &call->refusal);
    if (status == ST_OK)
        status = call->kind == SHARD_GET ? get_rows(&reader, call) : scan_rows(&reader, call);
    engine->end(&reader);
    return status;
}

enum status read_pinned(struct engine *engine, struct view *view, struct shard_call *call)
{
    struct reader reader = {engine, call->scope, .may_block = true, .view = view, .pinned = true};
    engine->begin(&reader);
    enum status status = scan_rows(&reader, call);
    engine->end(&reader);
    return status;
}

enum status read_identity(struct engine *engine, struct scope *scope, uint32_t shard,
                          bool may_block, struct row *out)
{
    struct reader reader = {.engine = engine, .scope = scope, .may_block = may_block};
    out->key = stored_key(&scope->arena, shard, SHARD_SYSTEM_TABLE, SHARD_IDENTITY_KEY);
    engine->begin(&reader);
    enum status status = read_row(&reader, out, true);
    engine->end(&reader);
    return status;
}

enum status read_next_shard(struct engine *engine, struct scope *scope, uint32_t after,
                            uint32_t *out)
{
    struct cleave_key_range range = {stored_key(&scope->arena, after, UINT64_MAX, FENCE_KEY),
                                     stored_key(&scope->arena, UINT32_MAX, UINT64_MAX, FENCE_KEY)};
    struct shard_scan scan = {.detail = SCAN_KEYS, .row_limit = 1};
    struct page page = page_begin(&scan, &scope->arena);
    if (after < UINT32_MAX) {
        struct reader reader = {.engine = engine, .scope = scope, .may_block = true};
        engine->begin(&reader);
        enum status status = engine->scan(&reader, range, &page);
        engine->end(&reader);
        TRY(status);
    }
    *out = scan.count > 0 ? stored_key_shard(scan.last_key) : 0;
    return ST_OK;
}
