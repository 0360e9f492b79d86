#include "api/dynamodb/read/fetcher.h"

#include "router/index.h"
#include "router/items.h"

static bytes_t table_key_of(const struct source *source, bytes_t entry_key)
{
    return bytes_skip(entry_key, cleave_key_prefix(entry_key, source->key->count).size);
}

static enum status fetch_ahead(struct work *work, struct fetcher *fetcher,
                               const struct source *source, struct merge *merge, size_t count)
{
    if (!fetcher->scope)
        fetcher->scope = scope_child(work->scope);
    struct arena *arena = &fetcher->scope->arena;
    arena_free(arena);
    bytes_t *keys = ARENA_NEW(arena, bytes_t, count);
    fetcher->entries = ARENA_NEW(arena, struct scanned, count);
    fetcher->items = ARENA_NEW(arena, struct item, count);
    for (fetcher->next = fetcher->count = 0; fetcher->count < count; fetcher->count++) {
        struct scanned *entry = &fetcher->entries[fetcher->count];
        TRY(scan_next(work, merge, entry));
        if (!item_exists(entry->item))
            break;
        entry->key = arena_copy(arena, entry->key);
        entry->item.attributes = arena_copy(arena, entry->item.attributes);
        keys[fetcher->count] = table_key_of(source, entry->key);
    }
    if (fetcher->count == 0)
        return ST_OK;
    /* An item from a cache could be older than its entry, and would then be left out. */
    struct work inner = work_within(work, fetcher->scope);
    enum status status =
        items_get(&inner, source->table, keys, fetcher->count, true, fetcher->items);
    cost_absorb(work, &inner.cost);
    return status == ST_OK ? ST_OK : work_return(work, &inner, status);
}

enum status fetcher_next(struct work *work, struct fetcher *fetcher, const struct source *source,
                         struct merge *merge, size_t wanted, struct scanned *entry,
                         struct item *item)
{
    if (fetcher->next == fetcher->count)
        TRY(fetch_ahead(work, fetcher, source, merge,
                        wanted ? LEAST(wanted, FETCHES_MAX) : FETCHES_MAX));
    if (fetcher->count == 0) {
        *entry = (struct scanned){0};
        return ST_OK;
    }
    *entry = fetcher->entries[fetcher->next];
    *item = fetcher->items[fetcher->next++];
    struct index_entry now = index_entry_of(&fetcher->scope->arena, source->table, source->index,
                                            table_key_of(source, entry->key), *item);
    if (!bytes_equal(now.key, entry->key))
        *item = (struct item){0};
    return ST_OK;
}
