#include "api/dynamodb/items/items.h"

#include "api/dynamodb/items/batch.h"
#include "api/dynamodb/request/capacity.h"
#include "api/dynamodb/request/expressions.h"
#include "api/dynamodb/request/keys.h"
#include "api/dynamodb/request/table_name.h"
#include "item/value_json.h"
#include "router/items.h"

#define TOO_FEW "Member must have length greater than or equal to 1"

enum {
    BATCH_KEYS_MAX = 100,
    BATCH_SIZE_MAX = 16 * 1024 * 1024 /* of the items in one reply */
};

/* One table's part of the batch. */
struct reads {
    const struct json *json; /* its name is as the client gave it */
    const struct json *key_list;
    bool consistent;
    const struct projection *projection;
    const struct table *table;
    bytes_t *keys; /* their attributes, until the table is known */
    size_t served;
};

static void check_shape(const struct param *tables, size_t index, struct reads *out)
{
    struct param entry = param_at(tables, index, JSON_OBJECT);
    struct param keys = param_need(&entry, "Keys", JSON_ARRAY);
    *out = (struct reads){entry.json, keys.json,
                          .consistent = param_get_flag(&entry, "ConsistentRead")};
    if (!keys.json)
        return;
    size_t count = keys.json->count;
    if (count == 0 || count > BATCH_KEYS_MAX) {
        checks_refuse_at(tables->checks,
                         arena_printf(&tables->checks->scope->arena,
                                      "RequestItems.%.*s.member.Keys", BYTES_ARG(entry.json->name)),
                         count ? "Member must have length less than or equal to 100" : TOO_FEW);
        return;
    }
    for (size_t i = 0; i < count; i++)
        (void)param_at(&keys, i, JSON_OBJECT);
}

static enum status read_values(struct scope *scope, struct reads *reads)
{
    reads->keys = ARENA_NEW(&scope->arena, bytes_t, reads->key_list->count);
    for (size_t i = 0; i < reads->key_list->count; i++) {
        struct item key;
        TRY(item_from_json(scope, &reads->key_list->children[i], &key));
        reads->keys[i] = key.attributes;
    }
    return projection_read(scope, reads->json, &reads->projection);
}

static enum status read_request(const struct param *tables, struct reads *all)
{
    struct scope *scope = tables->checks->scope;
    size_t count = json_count(tables->json), key_count = 0;
    bool legacy = false, modern = false;
    for (size_t i = 0; i < count; i++) {
        check_shape(tables, i, &all[i]);
        key_count += json_count(all[i].key_list);
        legacy |= json_get(all[i].json, "AttributesToGet") != NULL;
        modern |= json_get(all[i].json, "ProjectionExpression") != NULL;
    }
    TRY(checks_verdict(tables->checks));
    if (key_count > BATCH_KEYS_MAX)
        return fail(scope, ST_INVALID, "Too many items requested for the BatchGetItem call");
    if (legacy && modern)
        return expressions_refuse_mixture(scope, "AttributesToGet", "ProjectionExpression");
    for (size_t i = 0; i < count; i++)
        TRY(read_values(scope, &all[i]));
    return ST_OK;
}

static enum status fit(struct api_call *call, bytes_t name, struct reads *reads)
{
    struct scope *scope = call->work->scope;
    size_t count = reads->key_list->count;
    bytes_t sorted[BATCH_KEYS_MAX];
    TRY(table_named(call, name, &reads->table));
    for (size_t i = 0; i < count; i++) {
        TRY(key_from_attributes(scope, &reads->table->definition.key, reads->keys[i], &sorted[i]));
        reads->keys[i] = sorted[i];
    }
    return keys_repeat(sorted, count) ? fail(scope, ST_INVALID, DUPLICATE_KEYS) : ST_OK;
}

/* Writes the table's items while there is `room`, which is left at 0 once one does not fit. */
static enum status serve(struct api_call *call, struct reads *reads, struct capacity *capacity,
                         size_t *room)
{
    size_t count = *room > 0 ? reads->key_list->count : 0;
    struct item items[BATCH_KEYS_MAX];
    struct buffer scratch = {.arena = &call->work->scope->arena};
    if (count > 0)
        TRY(items_get(call->work, reads->table, reads->keys, count, reads->consistent, items));
    json_write_name(call->reply, reads->json->name);
    json_open(call->reply, '[');
    for (; reads->served < count; reads->served++) {
        struct item item = items[reads->served];
        if (item.size > *room) {
            *room = 0;
            break;
        }
        *room -= item.size;
        if (item_exists(item))
            projection_to_json(call->reply, reads->projection, item.attributes, &scratch);
        double units = capacity_read_units(item.size, reads->consistent);
        capacity_charge(capacity,
                        (struct charge){reads->table->definition.name, .read_units = units});
    }
    json_close(call->reply, ']');
    return ST_OK;
}

static void put_unprocessed(struct buffer *out, const struct reads *reads)
{
    static const char *const kept[] = {"AttributesToGet", "ConsistentRead", "ProjectionExpression",
                                       "ExpressionAttributeNames"};
    json_write_name(out, reads->json->name);
    json_open(out, '{');
    json_put_open(out, "Keys", '[');
    for (size_t i = reads->served; i < reads->key_list->count; i++)
        json_write_tree(out, &reads->key_list->children[i]);
    json_close(out, ']');
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        json_put_copy(out, kept[i], reads->json);
    json_close(out, '}');
}

enum status batch_get_item(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct capacity capacity = capacity_read(&request);
    struct param tables = param_need(&request, "RequestItems", JSON_OBJECT);
    size_t count = json_count(tables.json), room = BATCH_SIZE_MAX;
    param_length(&tables, 0, BATCH_KEYS_MAX);
    if (tables.json && count == 0)
        checks_refuse_at(&checks, "RequestItems", TOO_FEW);
    TRY(checks_verdict(&checks));

    const bytes_t *names;
    struct reads *all = ARENA_NEW(&scope->arena, struct reads, count);
    TRY(batch_table_names(&tables, &names));
    TRY(read_request(&tables, all));
    for (size_t i = 0; i < count; i++)
        TRY(fit(call, names[i], &all[i]));

    json_put_open(call->reply, "Responses", '{');
    for (size_t i = 0; i < count; i++)
        TRY(serve(call, &all[i], &capacity, &room));
    json_close(call->reply, '}');
    json_put_open(call->reply, "UnprocessedKeys", '{');
    for (size_t i = 0; i < count; i++) {
        if (all[i].served < all[i].key_list->count)
            put_unprocessed(call->reply, &all[i]);
    }
    json_close(call->reply, '}');
    capacity_put_list(call->reply, &capacity);
    return ST_OK;
}
