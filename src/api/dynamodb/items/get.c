#include "api/dynamodb/items/items.h"

#include "api/dynamodb/request/capacity.h"
#include "api/dynamodb/request/expressions.h"
#include "api/dynamodb/request/keys.h"
#include "api/dynamodb/request/table_name.h"
#include "item/value_json.h"
#include "router/items.h"

enum status get_item(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    bytes_t name;
    TRY(table_name_read(&request, &name));
    struct capacity capacity = capacity_read(&request);
    const struct json *key_json = param_need(&request, "Key", JSON_OBJECT).json;
    bool consistent = param_get_flag(&request, "ConsistentRead");
    TRY(checks_verdict(&checks));

    struct item key_item, item;
    const struct projection *projection;
    TRY(item_from_json(scope, key_json, &key_item));
    TRY(projection_read(scope, call->request, &projection));

    const struct table *table;
    bytes_t key;
    TRY(table_named(call, name, &table));
    TRY(key_from_attributes(scope, &table->definition.key, key_item.attributes, &key));
    TRY(items_get(call->work, table, &key, 1, consistent, &item));

    if (item_exists(item)) {
        struct buffer scratch = {.arena = &scope->arena};
        json_write_name(call->reply, BYTES("Item"));
        projection_to_json(call->reply, projection, item.attributes, &scratch);
    }
    capacity_charge(
        &capacity, (struct charge){name, .read_units = capacity_read_units(item.size, consistent)});
    capacity_put(call->reply, &capacity);
    return ST_OK;
}
