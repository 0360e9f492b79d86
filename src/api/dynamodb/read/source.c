#include "api/dynamodb/read/source.h"

#include "api/dynamodb/request/keys.h"
#include "api/dynamodb/request/table_name.h"
#include "item/value_json.h"

#define BAD_START "The provided starting key is invalid"

enum status source_open(struct api_call *call, bytes_t table_name, struct source *out)
{
    const struct table *table;
    TRY(table_named(call, table_name, &table));
    *out = (struct source){.table = table, .rows = table, .key = &table->definition.key};
    return ST_OK;
}

bool source_has_index(const struct source *source, bytes_t name)
{
    (void)source;
    (void)name;
    return false;
}

enum status source_use_index(struct api_call *call, bytes_t name, struct source *source)
{
    if (name.size > 0 && !source_has_index(source, name))
        return fail(call->work->scope, ST_INVALID,
                    "The table does not have the specified index: %.*s", BYTES_ARG(name));
    return ST_OK;
}

enum status source_start_key(struct scope *scope, const struct source *source, bytes_t attributes,
                             bytes_t *out)
{
    if (key_from_attributes(scope, source->key, attributes, out) != ST_OK)
        return fail(scope, ST_INVALID, BAD_START ": %s", scope->error);
    return ST_OK;
}

void source_put_last_key(struct buffer *out, const struct source *source, bytes_t attributes)
{
    const struct key_schema *key = &source->rows->definition.key;
    json_put_open(out, "LastEvaluatedKey", '{');
    for (size_t i = 0; i < key->count; i++) {
        json_write_name(out, key->attributes[i].name);
        value_to_json(out, value_find(attributes, key->attributes[i].name));
    }
    json_close(out, '}');
}
