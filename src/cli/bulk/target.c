#include "cli/bulk/target.h"

#include "cli/rows/key_columns.h"
#include "router/settings.h"

static enum status call(struct remote *remote, const char *operation, struct buffer *request,
                        const struct json **reply)
{
    struct scope *scope = &remote->scope;
    if (!remote->client && !(remote->client = client_open(scope, remote->endpoint)))
        return ST_INVALID;
    json_close(request, '}');
    return client_call(scope, remote->client,
                       arena_printf(&scope->arena, "DynamoDB_20120810.%s", operation),
                       buffer_bytes(request), reply);
}

static enum status read_description(struct scope *scope, const struct json *table,
                                    struct target *target)
{
    target->id = text_at(table, "TableId");
    target->arn = text_at(table, "TableArn");
    target->item_count = number_at(table, "ItemCount");
    const struct json *definitions = json_get(table, "AttributeDefinitions");
    FOR_EACH_JSON(definition, definitions)
        *ARENA_PUSH(&scope->arena, target->typed, target->typed_count) = (struct key_attribute){
            json_text(json_get(definition, "AttributeName")),
            value_type_named(json_text(json_get(definition, "AttributeType")))};
    struct key_schema *key = &target->key;
    const struct json *parts = json_get(table, "KeySchema");
    FOR_EACH_JSON(part, parts) {
        for (size_t i = 0; i < target->typed_count && key->count < KEY_ATTRIBUTES_MAX; i++) {
            if (bytes_equal(target->typed[i].name, json_text(json_get(part, "AttributeName"))))
                key->attributes[key->count++] = target->typed[i];
        }
        key->partition_count += strcmp(text_at(part, "KeyType"), "HASH") == 0;
    }
    return key->count > 0 ? ST_OK : fail(scope, ST_UNAVAILABLE, "the endpoint described no table");
}

enum status target_describe(struct remote *remote, struct target *target)
{
    struct buffer request = remote_object(remote);
    json_put_text(&request, "TableName", target->name);
    const struct json *reply;
    enum status status = call(remote, "DescribeTable", &request, &reply);
    if (status == ST_NOT_FOUND)
        return fail(&remote->scope, status, "there is no table \"%s\"", target->name);
    TRY(status);
    return read_description(&remote->scope, json_get(reply, "Table"), target);
}

enum status target_create(struct remote *remote, struct target *target,
                          const struct key_schema *key)
{
    struct arena *arena = &remote->scope.arena;
    struct buffer request = remote_object(remote);
    json_put_text(&request, "TableName", target->name);
    json_put_text(&request, "BillingMode", "PAY_PER_REQUEST");
    json_write_name(&request, BYTES("AttributeDefinitions"));
    json_write_raw(&request, key_columns_json(arena, key, false));
    json_write_name(&request, BYTES("KeySchema"));
    json_write_raw(&request, key_columns_json(arena, key, true));
    /* Only a table with one of Cleave's tags may have a key of more attributes. */
    if (key->partition_count > 1 || key->count > 2) {
        json_write_name(&request, BYTES("Tags"));
        json_write_raw(&request, BYTES("[{\"Key\":\"" TAG_PARTITIONING "\",\"Value\":\"hash\"}]"));
    }
    const struct json *reply;
    TRY(call(remote, "CreateTable", &request, &reply));
    return read_description(&remote->scope, json_get(reply, "TableDescription"), target);
}

struct buffer target_request(const struct target *target, struct arena *arena)
{
    struct buffer request = {.arena = arena};
    json_open(&request, '{');
    json_put_text(&request, "table", target->name);
    json_put_unsigned(&request, "table_number", target->number);
    return request;
}
