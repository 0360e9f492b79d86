#include "router/table_cache.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/size.h"
#include "router/catalog/table_row.h"

enum {
    CACHED_MAX = 16384 /* a table with five indexes and a stream takes eight */
};

#define POLL_MIN_US MILLISECOND_US
#define POLL_MAX_US (100 * MILLISECOND_US)
#define ASKING_US (500 * MILLISECOND_US)
#define REPORTED_SIZE_MIN (256 * KIB)

struct held_table {
    struct table table;
    struct scope scope;
    size_t holders; /* the cache is one */
    struct hash_entry entry;
    uint64_t checked_us; /* when the catalog was last asked for a later version */
    uint64_t written;    /* bytes not yet reported */
};

static struct held_table *held_of(const struct table *table)
{
    return CONTAINER_OF(table, struct held_table, table);
}

static void release(void *argument)
{
    struct held_table *held = argument;
    if (--held->holders == 0) {
        arena_free(&held->scope.arena);
        free(held);
    }
}

static void release_entry(struct hash_entry *entry)
{
    release(CONTAINER_OF(entry, struct held_table, entry));
}

static const struct table *hold(struct work *work, struct held_table *held)
{
    held->holders++;
    arena_on_free(&work->scope->arena, release, held);
    return &held->table;
}

static struct held_table *cached(struct router *router, bytes_t name)
{
    struct hash_entry *entry = hash_table_find(&router->tables, name);
    return entry ? CONTAINER_OF(entry, struct held_table, entry) : NULL;
}

void table_cache_forget(struct router *router, bytes_t name)
{
    struct held_table *held = cached(router, name);
    if (held) {
        hash_table_remove(&router->tables, &held->entry);
        release(held);
    }
}

void table_cache_clear(struct router *router)
{
    hash_table_clear(&router->tables, release_entry);
}

enum status table_cache_get(struct work *work, bytes_t name, const struct table **out)
{
    struct held_table *held = cached(work->router, name);
    if (!held)
        return table_cache_load(work, name, out);
    *out = hold(work, held);
    return ST_OK;
}

static bool is_later(const struct table *a, const struct table *b)
{
    return a->id != b->id ? a->id > b->id : a->version > b->version;
}

/* Gives the later of the record's table and the cached one of that name. */
static enum status adopt(struct work *work, bytes_t record, const struct table **out)
{
    struct held_table *held = must_calloc(1, sizeof *held);
    *out = hold(work, held);
    if (table_decode(&held->scope, record, &held->table) != ST_OK)
        return fail(work->scope, ST_DAMAGED, "%s", held->scope.error);
    struct router *router = work->router;
    bytes_t name = held->table.definition.name;
    struct held_table *known = cached(router, name);
    if (known && !is_later(&held->table, &known->table)) {
        *out = hold(work, known);
        return ST_OK;
    }
    held->written = known ? known->written : 0;
    table_cache_forget(router, name);
    if (held->table.state != TABLE_ACTIVE)
        return ST_OK;
    if (router->tables.count == CACHED_MAX)
        table_cache_clear(router);
    held->holders++;
    hash_table_add(&router->tables, &held->entry, name);
    return ST_OK;
}

enum status table_cache_load(struct work *work, bytes_t name, const struct table **out)
{
    struct row row = {.key = table_key(&work->scope->arena, name)};
    TRY(catalog_get(work, &row, 1));
    if (row.version == VERSION_ABSENT)
        table_cache_forget(work->router, name);
    else
        TRY(adopt(work, row.value, out));
    if (row.version == VERSION_ABSENT || (*out)->state != TABLE_ACTIVE)
        return fail(work->scope, ST_NOT_FOUND, "There is no table named %.*s", BYTES_ARG(name));
    return ST_OK;
}

static enum status deleted(struct work *work, const struct table *table)
{
    struct held_table *known = cached(work->router, table->definition.name);
    if (known && known->table.id == table->id)
        table_cache_forget(work->router, table->definition.name);
    return fail(work->scope, ST_STALE_TABLE, "Table %.*s has been deleted",
                BYTES_ARG(table->definition.name));
}

static enum status step_to(struct work *work, const struct table **table, const struct table *later)
{
    if (later->id != (*table)->id || later->state != TABLE_ACTIVE)
        return deleted(work, *table);
    *table = later;
    return ST_OK;
}

/* Looks for a later version, in the catalog too unless that was asked within `interval_us`. */
static enum status refresh(struct work *work, const struct table **table, uint64_t interval_us)
{
    struct held_table *held = held_of(*table);
    struct held_table *known = cached(work->router, (*table)->definition.name);
    if (known && is_later(&known->table, *table))
        return step_to(work, table, hold(work, known));
    if (held->checked_us && work_now_us(work) < held->checked_us + interval_us)
        return ST_OK;
    held->checked_us = work_now_us(work);
    const struct table *later;
    enum status status = table_cache_load(work, (*table)->definition.name, &later);
    if (status == ST_NOT_FOUND)
        return deleted(work, *table);
    return status == ST_OK && is_later(later, *table) ? step_to(work, table, later) : status;
}

enum status table_refresh(struct work *work, const struct table **table)
{
    return refresh(work, table, POLL_MAX_US);
}

enum status table_follow(struct work *work, const struct table **table, const struct call *call)
{
    const struct table *tried = *table;
    uint64_t fence = call->op.refusal.stamp.map_version;
    if (call->op.status == ST_STALE_MAP && fence == FENCE_DROPPED)
        return deleted(work, tried);
    if (call->op.status == ST_STALE_MAP && fence > 0) {
        struct held_table *known = cached(work->router, tried->definition.name);
        const struct table *later;
        if (known && known->table.id == tried->id && known->table.version >= fence)
            later = hold(work, known);
        else
            TRY(adopt(work, call->op.refusal.payload, &later));
        if (work_now_us(work) >= work->deadline_us)
            return fail(work->scope, ST_BUSY, "The table's rows kept moving");
        return step_to(work, table, later);
    }
    if (call->op.status != ST_STALE_MAP && call->op.status != ST_UNAVAILABLE)
        return call_explain(work, call);

    /* The rows may have left a shard that can no longer say so. */
    bool may_have_left = !call->link->member || call->op.status == ST_STALE_MAP;
    struct work asking = work_within(work, work->scope);
    /* Even past the deadline: a silent shard would otherwise keep every later request too. */
    if (!may_have_left)
        asking.deadline_us = work_now_us(work) + ASKING_US;
    if (refresh(&asking, table, may_have_left ? 0 : POLL_MAX_US) == ST_STALE_TABLE)
        return ST_STALE_TABLE;
    if (*table != tried && work_now_us(work) < work->deadline_us)
        return ST_OK;
    if (call_await_shard(work, call)) {
        *table = hold(work, held_of(tried));
        return ST_OK;
    }
    if (call->op.status == ST_STALE_MAP)
        return fail(work->scope, ST_UNAVAILABLE, "Shard %s does not have table %.*s",
                    call->link->site.name, BYTES_ARG(tried->definition.name));
    return call_explain(work, call);
}

enum status table_await(struct work *work, const struct table **table)
{
    const struct table *awaited = *table;
    uint64_t start_us = work_now_us(work);
    for (;;) {
        uint64_t waited_us = work_now_us(work) - start_us;
        uint64_t interval_us = LEAST(POLL_MIN_US + waited_us / 16, POLL_MAX_US);
        if (work_now_us(work) >= work->deadline_us)
            return fail(work->scope, ST_UNAVAILABLE, "The rows are being moved between shards");
        if (refresh(work, table, interval_us) == ST_STALE_TABLE)
            return ST_STALE_TABLE;
        if (*table != awaited)
            return ST_OK;
        task_sleep(work->task, interval_us);
    }
}

void table_note_written(const struct table *table, size_t size)
{
    held_of(table)->written += size;
}

void table_cache_report_writes(struct work *work)
{
    struct arena *arena = &work->scope->arena;
    struct change *changes = NULL;
    size_t count = 0;
    struct hash_table *tables = &work->router->tables;
    for (size_t i = 0; i < tables->bucket_count; i++) {
        for (struct hash_entry *entry = tables->buckets[i]; entry; entry = entry->next) {
            struct held_table *held = CONTAINER_OF(entry, struct held_table, entry);
            uint64_t split_bytes = held->table.settings.split_bytes;
            uint64_t least =
                split_bytes ? LEAST(split_bytes / 8, REPORTED_SIZE_MIN) : REPORTED_SIZE_MIN;
            if (held->written < least)
                continue;
            held->written = 0;
            *ARENA_PUSH(arena, changes, count) = table_written_notice(work, held->table.id);
        }
    }
    if (count > 0)
        (void)catalog_commit(work, changes, count);
}
