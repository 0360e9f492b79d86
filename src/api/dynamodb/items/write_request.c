#include "api/dynamodb/items/write_request.h"

#include "api/dynamodb/request/expressions.h"
#include "api/dynamodb/request/keys.h"
#include "base/json_write.h"
#include "item/legacy.h"
#include "item/value_json.h"

static const struct expression_members conditional_members = {
    .legacy = {"Expected", "ConditionalOperator"},
    .expressions = {"ConditionExpression"},
    .valued = {"ConditionExpression"},
    .terse = true,
};

static const struct expression_members update_members = {
    .legacy = {"AttributeUpdates", "Expected", "ConditionalOperator"},
    .expressions = {"UpdateExpression", "ConditionExpression"},
    .valued = {"UpdateExpression", "ConditionExpression"},
    .terse = true,
};

enum status write_check_size(struct scope *scope, const struct write *write)
{
    if (write->kind == WRITE_PUT && write->item.size > ITEM_SIZE_MAX)
        return fail(scope, ST_INVALID, "Item size has exceeded the maximum allowed size");
    return ST_OK;
}

enum status write_read_attributes(struct scope *scope, const struct json *object,
                                  struct write *write)
{
    TRY(item_from_json(scope, json_get(object, write_attributes_member(write->kind)),
                       &write->item));
    return write_check_size(scope, write);
}

static enum status read_legacy(struct scope *scope, const struct json *object, struct write *write)
{
    const struct json *expected = json_get(object, "Expected");
    const struct json *joiner = json_get(object, "ConditionalOperator");
    if (write->kind == WRITE_UPDATE)
        TRY(legacy_attribute_updates(scope, json_get(object, "AttributeUpdates"), &write->update));
    return expected || joiner ? legacy_expected(scope, expected, joiner, &write->condition) : ST_OK;
}

enum status write_read_expressions(struct scope *scope, const struct json *object,
                                   struct write *write)
{
    bool updates = write->kind == WRITE_UPDATE;
    struct expressions expressions;
    TRY(expressions_begin(scope, object, updates ? &update_members : &conditional_members,
                          &expressions));
    if (!expressions.placeholders)
        return read_legacy(scope, object, write);
    if (updates)
        TRY(expressions_update(&expressions, &write->update));
    TRY(expressions_condition(&expressions, "ConditionExpression", &write->condition));
    return expressions_end(&expressions);
}

enum status write_fit(struct scope *scope, const struct table *table, struct write *write)
{
    const struct key_schema *schema = &table->definition.key;
    if (write->kind == WRITE_PUT)
        return key_from_item(scope, schema, write->item.attributes, &write->key);
    TRY(key_from_attributes(scope, schema, write->item.attributes, &write->key));
    for (size_t i = 0; write->update && i < schema->count; i++) {
        if (update_changes(write->update, schema->attributes[i].name))
            return fail(scope, ST_INVALID,
                        INVALID_PARAMETER
                        "Cannot update attribute %.*s. This attribute is part of the key",
                        BYTES_ARG(schema->attributes[i].name));
    }
    return ST_OK;
}

bool write_reports_failure(const struct param *object)
{
    static const char *const choices[] = {"ALL_OLD", "NONE", NULL};
    return param_get_choice(object, "ReturnValuesOnConditionCheckFailure", choices, 1) == 0;
}

bytes_t write_failure_members(struct arena *arena, const struct write *write)
{
    struct buffer members = {.arena = arena};
    if (item_exists(write->before)) {
        json_write_name(&members, BYTES("Item"));
        attributes_to_json(&members, write->before.attributes);
    }
    return buffer_bytes(&members);
}
