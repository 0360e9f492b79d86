#include "api/admin/arguments.h"

#include "item/value_json.h"

enum status argument_text(struct api_call *call, const char *name, bytes_t *out)
{
    *out = json_text(json_get(call->request, name));
    if (out->size == 0 || strlen(out->data) != out->size)
        return fail(call->work->scope, ST_INVALID, "The request needs a string called %s", name);
    return ST_OK;
}

static const char *list_attributes(struct arena *arena, const struct key_schema *key)
{
    struct buffer names = {.arena = arena};
    for (size_t i = 0; i < key->count; i++)
        buffer_printf(&names, "%s%.*s (%s)", i ? ", " : "", BYTES_ARG(key->attributes[i].name),
                      value_type_name(key->attributes[i].type));
    return buffer_text(&names);
}

enum status argument_key(struct api_call *call, const struct table *table, bytes_t *out)
{
    struct scope *scope = call->work->scope;
    const struct key_schema *key = &table->definition.key;
    const struct json *texts = json_get(call->request, "key");
    size_t count = json_count(texts);
    if (count < key->partition_count || count > key->count)
        return fail(scope, ST_INVALID, "The key of table %.*s is %s, but %zu values were given",
                    BYTES_ARG(table->definition.name), list_attributes(&scope->arena, key), count);
    struct value values[KEY_ATTRIBUTES_MAX];
    for (size_t i = 0; i < count; i++) {
        bytes_t text = json_text(&texts->children[i]);
        if (text.size == 0)
            return fail(scope, ST_INVALID, "The key attribute %.*s cannot be empty",
                        BYTES_ARG(key->attributes[i].name));
        TRY(value_from_text(scope, key->attributes[i].type, text, &values[i]));
    }
    *out = key_encode(&scope->arena, values, count);
    if (out->size > CLEAVE_KEY_SIZE_MAX)
        return fail(scope, ST_INVALID, "The key is longer than any that a table can hold");
    return ST_OK;
}
