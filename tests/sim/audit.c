#include "audit.h"

#include <inttypes.h>

#include "router/companions.h"
#include "router/expiry.h"
#include "router/index.h"
#include "router/plan.h"
#include "router/scan.h"
#include "router/tables.h"
#include "router/transaction/decision.h"
#include "world/place.h"

struct view {
    struct work *work;
    struct arena *arena;
    struct cluster cluster;
    struct table *tables;
    size_t table_count;
};

static struct view take_view(struct work *work)
{
    struct view view = {.work = work, .arena = &work->scope->arena};
    MUST(work->scope, cluster_load(work, &view.cluster));
    MUST(work->scope, tables_read_all(work, &view.tables, &view.table_count));
    return view;
}

static bool has_rows(const struct view *view, const struct table *table)
{
    for (size_t i = 0; i < view->cluster.site_count; i++) {
        if (place_rows(place_of(&view->cluster.sites[i]), view->work->scope, table->id).count > 0)
            return true;
    }
    return false;
}

static bool is_named_by_owner(const struct view *view, const struct table_definition *companion)
{
    for (size_t i = 0; i < view->table_count; i++) {
        size_t count;
        const struct companion *list =
            companions_of(view->arena, &view->tables[i].definition, &count);
        if (companion_named(list, count, companion->name))
            return true;
    }
    return false;
}

struct listing {
    struct scanned *rows;
    size_t count;
};

static struct listing list_items(const struct view *view, bytes_t name)
{
    struct work *work = view->work;
    const struct table *table;
    struct listing listing = {0};
    MUST(work->scope, table_cache_load(work, name, &table));
    struct merge *merge = merge_open(work, table, &(struct merge_request){.range = KEY_RANGE_ALL});
    for (struct scanned row;;) {
        MUST(work->scope, scan_next(work, merge, &row));
        if (!item_exists(row.item))
            return listing;
        *ARENA_PUSH(view->arena, listing.rows, listing.count) =
            (struct scanned){arena_copy(view->arena, row.key), item_copy(view->arena, row.item)};
    }
}

static bool has_expired_items(const struct view *view, const struct table *table)
{
    struct listing items = list_items(view, table->definition.name);
    for (size_t i = 0; i < items.count; i++) {
        if (expiry_is_due(expiry_window(view->work), table, items.rows[i].item))
            return true;
    }
    return false;
}

static const char *unfinished_in(const struct view *view, const struct table *table)
{
    const struct table_definition *definition = &table->definition;
    if (!table_is_settled(table, &view->cluster))
        return "is not settled";
    if (table->fenced_version < table->definition_version)
        return "has a definition that is not announced";
    for (size_t i = 0; i < definition->index_count; i++) {
        if (definition->indexes[i].backfilling)
            return "has an index that is not filled";
    }
    if (definition->owner.size > 0 && definition->stream.closed_us == 0 &&
        !is_named_by_owner(view, definition))
        return "is not retired";
    bool passing = bytes_equal(definition->name, DECISIONS_TABLE) ||
                   bytes_has_prefix(definition->name, BYTES(OUTBOX_NAME_PREFIX));
    if (passing && has_rows(view, table))
        return "is not empty";
    if (definition->expiry_attribute.size > 0 && !table_is_hidden(table) &&
        has_expired_items(view, table))
        return "has expired items";
    return NULL;
}

const char *audit_unfinished(struct work *observer)
{
    struct view view = take_view(observer);
    for (size_t i = 0; i < view.cluster.site_count; i++) {
        const struct site *site = &view.cluster.sites[i];
        if (site->state != SITE_ACTIVE)
            return arena_printf(view.arena, "%s is %s", site->name, site_state_name(site->state));
    }
    for (size_t i = 0; i < view.table_count; i++) {
        const char *left = unfinished_in(&view, &view.tables[i]);
        if (left)
            return arena_printf(view.arena, "%.*s %s", BYTES_ARG(view.tables[i].definition.name),
                                left);
    }
    return NULL;
}

static void audit_ownership(const struct view *view, uint64_t table_id)
{
    const struct table *table = NULL;
    for (size_t i = 0; i < view->table_count; i++)
        table = view->tables[i].id == table_id ? &view->tables[i] : table;
    for (size_t i = 0; i < view->cluster.site_count; i++) {
        const struct site *site = &view->cluster.sites[i];
        struct shard_scan scan = place_rows(place_of(site), view->work->scope, table_id);
        for (size_t row = 0; row < scan.count; row++) {
            if (!table || cleave_map_route(&table->map, scan.rows[row].key) != site->id)
                violation("%s is left with a stray row of table %" PRIu64, site->name, table_id);
        }
    }
}

static void audit_index(const struct view *view, const struct table *table,
                        const struct index *index)
{
    struct listing items = list_items(view, table->definition.name);
    struct listing entries = list_items(view, index->storage);
    size_t matched = 0;
    for (const struct scanned *item = items.rows; item && item < items.rows + items.count; item++) {
        struct index_entry wanted =
            index_entry_of(view->arena, table, index, item->key, item->item);
        size_t at = 0;
        while (at < entries.count && !bytes_equal(entries.rows[at].key, wanted.key))
            at++;
        matched += at < entries.count &&
                   bytes_equal(entries.rows[at].item.attributes, wanted.item.attributes);
    }
    /* Every item has the attributes of every index. */
    if (matched != items.count || matched != entries.count)
        violation("%.*s has %zu entries, of which %zu are right, for %zu items",
                  BYTES_ARG(index->storage), entries.count, matched, items.count);
}

void audit_rows(struct work *observer)
{
    struct view view = take_view(observer);
    for (uint64_t id = 1; id <= places.last_table_id; id++)
        audit_ownership(&view, id);
    for (const struct table *table = view.tables; table < view.tables + view.table_count; table++) {
        for (size_t i = 0; i < table->definition.index_count; i++)
            audit_index(&view, table, &table->definition.indexes[i]);
    }
}
