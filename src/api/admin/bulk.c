/* bulk.c - many items at a time, in their binary form, for `cleave import` and `cleave export`.
 *
 * "items" is base64 of each item's size (LEB128) and attributes. Each reply has "table_number",
 * which later requests repeat, so that a long job cannot run on into another table of the same
 * name.
 */
#include <stdlib.h>

#include "api/admin/admin.h"
#include "api/admin/arguments.h"
#include "api/dynamodb/items/write_request.h"
#include "api/dynamodb/request/table_name.h"
#include "base/base64.h"
#include "router/index.h"
#include "router/scan.h"

enum {
    IMPORT_ITEMS_MAX = 16384,
    PAGE_SIZE = 2 << 20,
    PAGE_ITEMS = 16384,
    ITEMS_BETWEEN_YIELDS = 512
};

static enum status find_table(struct api_call *call, const struct table **out)
{
    bytes_t name;
    TRY(argument_text(call, "table", &name));
    TRY(table_named(call, name, out));
    uint64_t number = json_unsigned(json_get(call->request, "table_number"));
    json_put_unsigned(call->reply, "table_number", (*out)->id);
    if (number && number != (*out)->id)
        return fail(call->work->scope, ST_INVALID, "The table %.*s was deleted and made again",
                    BYTES_ARG(name));
    return ST_OK;
}

static enum status read_base64(struct api_call *call, const char *name, bytes_t *out)
{
    struct buffer bytes = {.arena = &call->work->scope->arena};
    if (!base64_decode(&bytes, json_text(json_get(call->request, name))))
        return fail(call->work->scope, ST_INVALID, "\"%s\" is not base64", name);
    *out = buffer_bytes(&bytes);
    return ST_OK;
}

static enum status check_item(struct scope *scope, const struct table *table, struct write *write)
{
    if (!item_well_formed(write->item))
        return fail(scope, ST_INVALID, "The item is not well formed");
    TRY(write_check_size(scope, write));
    TRY(write_fit(scope, table, write));
    return indexes_check(scope, table, (struct item){0}, write->item);
}

/* Items lie in the request in their order, so their addresses break ties. */
static int by_key(const void *a, const void *b)
{
    const struct write *x = a, *y = b;
    int order = bytes_compare(x->key, y->key);
    return order ? order : x->item.attributes.data < y->item.attributes.data ? -1 : 1;
}

/* Engines take keys faster in order. Of the writes that share one, only the last is left to do. */
static void put_in_order(struct write *writes, size_t count)
{
    qsort(writes, count, sizeof *writes, by_key);
    for (size_t i = 1; i < count; i++)
        writes[i - 1].done = bytes_equal(writes[i - 1].key, writes[i].key);
}

enum status admin_import_items(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    const struct table *table;
    bytes_t items, attributes;
    TRY(find_table(call, &table));
    TRY(read_base64(call, "items", &items));
    struct write *writes = NULL;
    size_t count = 0;
    json_put_open(call->reply, "rejected", '[');
    for (size_t index = 0; items.size > 0; index++) {
        if (index == IMPORT_ITEMS_MAX || !leb128_take_sized(&items, &attributes))
            return fail(scope, ST_INVALID, "\"items\" must hold up to %d whole items",
                        IMPORT_ITEMS_MAX);
        struct write write = {WRITE_PUT, .item = item_of(attributes)};
        if (check_item(scope, table, &write) == ST_OK) {
            *ARENA_PUSH(&scope->arena, writes, count) = write;
            continue;
        }
        json_open(call->reply, '{');
        json_put_unsigned(call->reply, "index", index);
        json_put_text(call->reply, "reason", scope->error);
        json_close(call->reply, '}');
    }
    json_close(call->reply, ']');
    if (count == 0 || json_true(json_get(call->request, "dry_run")))
        return ST_OK;
    put_in_order(writes, count);
    return items_write_batch(call->work, table, writes, count);
}

/* The page starts at the encoded key "start". "next" is the following page's, unless there is none.
 */
enum status admin_export_items(struct api_call *call)
{
    struct work *work = call->work;
    struct arena *arena = &work->scope->arena;
    const struct table *table;
    struct merge_request request = {KEY_RANGE_ALL, .detail = SCAN_ROWS};
    TRY(find_table(call, &table));
    TRY(read_base64(call, "start", &request.range.start));
    if (request.range.start.size > CLEAVE_KEY_SIZE_MAX)
        return fail(work->scope, ST_INVALID, "\"start\" is longer than any key");

    struct merge *merge = merge_open(work, table, &request);
    struct buffer items = {.arena = arena};
    struct scanned row;
    for (size_t count = 1;; count++) {
        TRY(scan_next(work, merge, &row));
        if (!item_exists(row.item))
            break;
        char *size = buffer_reserve(&items, LEB128_SIZE_MAX);
        items.size += leb128_write(size, row.item.attributes.size);
        buffer_append(&items, row.item.attributes);
        if (count == PAGE_ITEMS || items.size >= PAGE_SIZE) {
            json_write_name(call->reply, BYTES("next"));
            json_write_base64(call->reply, key_successor(arena, row.key));
            break;
        }
        if (count % ITEMS_BETWEEN_YIELDS == 0)
            task_yield(work->task);
    }
    json_write_name(call->reply, BYTES("items"));
    json_write_base64(call->reply, buffer_bytes(&items));
    return ST_OK;
}
