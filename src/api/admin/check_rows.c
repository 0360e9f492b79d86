/* Verifies one page of what one shard holds of one table. `cleave check` asks for every page. */
#include "api/admin/admin.h"
#include "api/admin/arguments.h"
#include "api/admin/check_index.h"
#include "api/dynamodb/request/keys.h"
#include "base/size.h"
#include "item/value_json.h"
#include "router/companions.h"
#include "router/maps.h"
#include "router/transaction/intent.h"

enum {
    PAGE_ROWS = 4096
};

struct findings {
    uint64_t rows;      /* that the shard owns */
    uint64_t stray;     /* that it does not, and that no move accounts for */
    uint64_t malformed; /* of those that it owns */
    uint64_t locked;    /* by a transaction, which is no fault */
    uint64_t unindexed;
    uint64_t orphaned;
};

static bool is_accounted_for(const struct table *table, uint32_t shard, bytes_t key)
{
    const struct table_move *move = table->move;
    for (size_t i = 0; move && range_holds(move->dirty, key) && i < move->dirty_count; i++) {
        if (move->dirty_shards[i] == shard)
            return true;
    }
    return false;
}

static bool is_index(const struct table *table)
{
    return bytes_has_prefix(table->definition.name, BYTES(INDEX_NAME_PREFIX));
}

static bool is_sound(struct scope *scope, const struct table *table, const struct row *row)
{
    struct item item;
    if (row_is(row->value, ROW_RECORD))
        return table_is_hidden(table) && !is_index(table);
    if (item_from_row(scope, row->value, &item) != ST_OK || !item_well_formed(item))
        return false;
    bytes_t key, owner_key = BYTES("");
    if (key_from_item(scope, &table->definition.key, item.attributes, &key) != ST_OK ||
        (is_index(table) &&
         key_from_item(scope, &table->definition.owner_key, item.attributes, &owner_key) != ST_OK))
        return false;
    return bytes_equal(key_join(&scope->arena, key, owner_key), row->key);
}

/* Leaves the sound rows that the shard owns at the start of the page. */
static enum status sift(struct work *work, const struct table *table, uint32_t shard,
                        struct shard_scan *page, struct findings *found)
{
    size_t kept = 0;
    for (size_t i = 0; i < page->count; i++) {
        struct row row = page->rows[i];
        if (cleave_map_route(&table->map, row.key) != shard) {
            found->stray += !is_accounted_for(table, shard, row.key);
            continue;
        }
        if (row_is(row.value, ROW_INTENT)) {
            found->locked++;
            TRY(intent_see(work, table, &row));
            if (row.value.size == 0)
                continue;
        }
        found->rows++;
        if (is_sound(work->scope, table, &row))
            page->rows[kept++] = row;
        else
            found->malformed++;
    }
    page->count = kept;
    return ST_OK;
}

/* An empty page, if the shard has never had the table and should not. */
static enum status read_page(struct work *work, const struct table **table, uint32_t shard,
                             bytes_t start, struct shard_scan *out)
{
    for (;;) {
        struct call call = {.op = {.kind = SHARD_SCAN, .stamp = table_stamp(*table)}};
        call.op.scan = *out = (struct shard_scan){
            {start, CLEAVE_KEY_END}, .row_limit = PAGE_ROWS, .size_limit = 4 * MIB};
        TRY(link_find(work, shard, &call.link));
        if (calls_run(work, &call, 1) == ST_OK) {
            *out = call.op.scan;
            return ST_OK;
        }
        struct shard_list owners = {0};
        shard_list_cover(&work->scope->arena, &owners, &(*table)->map, KEY_RANGE_ALL);
        size_t owner_count = owners.count;
        shard_list_add(&work->scope->arena, &owners, shard);
        bool unfenced = call.op.status == ST_STALE_MAP && call.op.refusal.stamp.map_version == 0;
        if (owners.count > owner_count && (unfenced || !call.link->member))
            return ST_OK;
        TRY(table_follow(work, table, &call));
    }
}

enum status admin_check_rows(struct api_call *call)
{
    struct work *work = call->work;
    uint32_t shard = (uint32_t)json_unsigned(json_get(call->request, "shard"));
    const struct table *table;
    struct value start;
    struct shard_scan page;
    bytes_t name;
    work->background = true;
    TRY(argument_text(call, "table", &name));
    TRY(value_from_text(work->scope, VALUE_B, json_text(json_get(call->request, "from")), &start));
    if (!link_known(work->router, shard))
        TRY(cluster_load(work, &(struct cluster){0}));
    if (!link_known(work->router, shard))
        return fail(work->scope, ST_INVALID, "There is no shard with that id");
    TRY(table_cache_load(work, name, &table));
    TRY(read_page(work, &table, shard, start.payload, &page));

    struct findings found = {0};
    TRY(sift(work, table, shard, &page, &found));
    if (is_index(table))
        TRY(check_entries_wanted(work, table, page.rows, page.count, &found.orphaned));
    else
        TRY(check_items_indexed(work, table, page.rows, page.count, &found.unindexed));
    json_put_unsigned(call->reply, "rows", found.rows);
    json_put_unsigned(call->reply, "stray", found.stray);
    json_put_unsigned(call->reply, "malformed", found.malformed);
    json_put_unsigned(call->reply, "locked", found.locked);
    json_put_unsigned(call->reply, "unindexed", found.unindexed);
    json_put_unsigned(call->reply, "orphaned", found.orphaned);
    if (page.more) {
        json_write_name(call->reply, BYTES("next"));
        json_write_base64(call->reply, key_successor(&work->scope->arena, page.last_key));
    }
    return ST_OK;
}
