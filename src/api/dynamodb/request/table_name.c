#include "api/dynamodb/request/table_name.h"

#include "router/tables.h"

enum {
    ARN_COLONS = 5 /* arn:partition:service:region:account:resource */
};

const char *table_arn(struct arena *arena, bytes_t name)
{
    return arena_printf(arena, "arn:aws:dynamodb:" ARN_REGION ":" ARN_ACCOUNT ":table/%.*s",
                        BYTES_ARG(name));
}

const char *table_part_arn(struct arena *arena, bytes_t table, const char *kind, bytes_t name)
{
    return arena_printf(arena, "%s/%s/%.*s", table_arn(arena, table), kind, BYTES_ARG(name));
}

/* Takes `text` up to the first `separator`, or all of it. The separator stays. */
static bytes_t take_until(bytes_t *text, char separator)
{
    const char *end = memchr(text->data, separator, text->size);
    bytes_t taken = {text->data, end ? (size_t)(end - text->data) : text->size};
    *text = bytes_skip(*text, taken.size);
    return taken;
}

bool table_arn_split(bytes_t arn, bytes_t *name, bytes_t *rest)
{
    if (!bytes_has_prefix(arn, BYTES("arn:")))
        return false;
    bytes_t fields[ARN_COLONS];
    for (size_t i = 0; i < ARN_COLONS; i++) {
        fields[i] = take_until(&arn, ':');
        if (arn.size == 0)
            return false;
        arn = bytes_skip(arn, 1);
    }
    if (!bytes_equal(fields[2], BYTES("dynamodb")) || !bytes_has_prefix(arn, BYTES("table/")))
        return false;
    *rest = bytes_skip(arn, strlen("table/"));
    *name = take_until(rest, '/');
    return true;
}

bytes_t param_table_name(const struct param *string)
{
    bytes_t name, rest;
    if (!table_arn_split(json_text(string->json), &name, &rest) || rest.size > 0) {
        param_resource_name(string);
        return json_text(string->json);
    }
    struct json bare = {.type = JSON_STRING, .string = name};
    struct param inside = *string;
    inside.json = &bare;
    param_resource_name(&inside);
    return name;
}

enum status table_name_read(const struct param *object, bytes_t *out)
{
    struct param name = param_need(object, "TableName", JSON_STRING);
    *out = param_table_name(&name);
    return checks_verdict(object->checks);
}

enum status table_named(struct api_call *call, bytes_t name, const struct table **out)
{
    enum status status = tables_find(call->work, name, out);
    if (status == ST_NOT_FOUND)
        return fail(call->work->scope, status, "Requested resource not found");
    return status;
}
