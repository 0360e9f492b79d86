#include "api/dynamodb/tables/tags.h"

#include <strings.h>

#include "api/dynamodb/request/keys.h"
#include "api/dynamodb/request/table_name.h"
#include "api/dynamodb/tables/key_definition.h"
#include "api/dynamodb/tables/tables.h"
#include "router/tables.h"

enum {
    TAGS_MAX = 50,
    KEY_LENGTH_MAX = 128,
    VALUE_LENGTH_MAX = 256,
    SETTING_LENGTH_MAX = 16384 /* leaves room for many split points */
};

static bool starts_in_any_case(bytes_t key, const char *prefix)
{
    return key.size >= strlen(prefix) && strncasecmp(key.data, prefix, strlen(prefix)) == 0;
}

static bool is_setting(bytes_t key)
{
    return starts_in_any_case(key, "cleave:");
}

static struct tag tag_at(const struct json *list, size_t index)
{
    const struct json *tag = &list->children[index];
    return (struct tag){json_text(json_get(tag, "Key")), json_text(json_get(tag, "Value"))};
}

const struct json *tags_check(const struct param *list)
{
    param_length(list, 0, TAGS_MAX);
    for (size_t i = 0; i < json_count(list->json); i++) {
        struct param tag = param_at(list, i, JSON_OBJECT);
        struct param key = param_need(&tag, "Key", JSON_STRING);
        struct param value = param_need(&tag, "Value", JSON_STRING);
        param_length(&key, 1, KEY_LENGTH_MAX);
        param_length(&value, 0,
                     is_setting(json_text(key.json)) ? SETTING_LENGTH_MAX : VALUE_LENGTH_MAX);
    }
    return list->json;
}

bool tags_extend(const struct json *list)
{
    for (size_t i = 0; i < json_count(list); i++) {
        if (is_setting(tag_at(list, i).key))
            return true;
    }
    return false;
}

enum status tags_merge(struct scope *scope, const struct json *list,
                       struct table_definition *definition)
{
    size_t count = definition->tag_count, added = json_count(list);
    struct tag *tags = ARENA_NEW(&scope->arena, struct tag, count + added);
    bytes_t keys[TAGS_MAX];
    for (size_t i = 0; i < count; i++)
        tags[i] = definition->tags[i];
    for (size_t i = 0; i < added; i++) {
        struct tag tag = tag_at(list, i);
        if (starts_in_any_case(tag.key, "aws:"))
            return fail(scope, ST_INVALID,
                        INVALID_PARAMETER "Tag keys that start with aws: are reserved: %.*s",
                        BYTES_ARG(tag.key));
        size_t at = 0;
        while (at < count && !bytes_equal(tags[at].key, tag.key))
            at++;
        count += at == count;
        tags[at] = tag;
        keys[i] = tag.key;
    }
    if (keys_repeat(keys, added))
        return fail(scope, ST_INVALID, INVALID_PARAMETER "Duplicate Tag Keys provided as input");
    if (count > TAGS_MAX)
        return fail(scope, ST_INVALID, INVALID_PARAMETER "A table may have at most %d tags",
                    TAGS_MAX);
    definition->tags = tags;
    definition->tag_count = count;
    return ST_OK;
}

struct resource {
    bytes_t arn;
    bytes_t table;
};

/* Gives the verdict on the whole request, so read its other members first. */
static enum status read_resource(const struct param *request, struct resource *out)
{
    struct param arn = param_need(request, "ResourceArn", JSON_STRING);
    param_length(&arn, 1, ARN_LENGTH_MAX);
    TRY(checks_verdict(request->checks));
    bytes_t rest;
    out->arn = arn.json->string;
    if (!table_arn_split(out->arn, &out->table, &rest) || rest.size > 0)
        return fail(request->checks->scope, ST_INVALID,
                    "Invalid TableArn: Invalid ResourceArn provided as input %.*s",
                    BYTES_ARG(out->arn));
    (void)param_table_name(&arn);
    return checks_verdict(request->checks);
}

/* DynamoDB does not say whether another account has a table. */
static enum status explain(struct scope *scope, struct resource resource, enum status status)
{
    if (status != ST_NOT_FOUND)
        return status;
    if (!memmem(resource.arn.data, resource.arn.size, ":" ARN_ACCOUNT ":", sizeof ARN_ACCOUNT + 1))
        return fail(scope, ST_DENIED,
                    "Access is denied to %.*s: there is no such table here, and the ARN names "
                    "another account",
                    BYTES_ARG(resource.arn));
    return fail(scope, status, "Requested resource not found: ResourceArn: %.*s not found",
                BYTES_ARG(resource.arn));
}

static enum status edit_tags(struct api_call *call, const struct param *request, table_edit *edit,
                             const struct json *list)
{
    struct resource resource;
    const struct table *table;
    TRY(read_resource(request, &resource));
    return explain(call->work->scope, resource,
                   tables_alter(call->work, resource.table, edit, &list, &table));
}

static enum status add_tags(struct scope *scope, const struct table *table,
                            struct table_definition *definition, void *list)
{
    (void)table;
    return tags_merge(scope, *(const struct json **)list, definition);
}

enum status tag_resource(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct param list = param_need(&request, "Tags", JSON_ARRAY);
    return edit_tags(call, &request, add_tags, tags_check(&list));
}

static bool lists(const struct json *keys, bytes_t key)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (bytes_equal(keys->children[i].string, key))
            return true;
    }
    return false;
}

static enum status remove_tags(struct scope *scope, const struct table *table,
                               struct table_definition *definition, void *keys)
{
    const struct table_definition *old = &table->definition;
    struct tag *kept = ARENA_NEW(&scope->arena, struct tag, old->tag_count);
    bool extended = false;
    definition->tags = kept;
    definition->tag_count = 0;
    for (size_t i = 0; i < old->tag_count; i++) {
        if (lists(*(const struct json **)keys, old->tags[i].key))
            continue;
        kept[definition->tag_count++] = old->tags[i];
        extended |= is_setting(old->tags[i].key);
    }
    if (!extended && key_has_several_attributes(&old->key))
        return fail(scope, ST_INVALID,
                    "A table whose key has several HASH or RANGE attributes must keep a cleave: "
                    "tag");
    return ST_OK;
}

enum status untag_resource(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct param keys = param_need(&request, "TagKeys", JSON_ARRAY);
    for (size_t i = 0; i < json_count(keys.json); i++) {
        struct param key = param_at(&keys, i, JSON_STRING);
        param_length(&key, 1, KEY_LENGTH_MAX);
    }
    return edit_tags(call, &request, remove_tags, keys.json);
}

enum status list_tags_of_resource(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct resource resource;
    const struct table *table;
    TRY(read_resource(&request, &resource));
    TRY(explain(checks.scope, resource, tables_load(call->work, resource.table, &table)));
    json_put_open(call->reply, "Tags", '[');
    for (size_t i = 0; i < table->definition.tag_count; i++) {
        json_open(call->reply, '{');
        json_put_string(call->reply, "Key", table->definition.tags[i].key);
        json_put_string(call->reply, "Value", table->definition.tags[i].value);
        json_close(call->reply, '}');
    }
    json_close(call->reply, ']');
    return ST_OK;
}
