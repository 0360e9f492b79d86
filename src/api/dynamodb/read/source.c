#include "api/dynamodb/read/source.h"

#include "api/dynamodb/request/keys.h"
#include "api/dynamodb/request/table_name.h"
#include "item/value_json.h"
#include "router/index.h"

#define BAD_START "The provided starting key is invalid"

enum status source_open(struct api_call *call, bytes_t table_name, struct source *out)
{
    const struct table *table;
    TRY(table_named(call, table_name, &table));
    *out = (struct source){.table = table, .rows = table, .key = &table->definition.key};
    return ST_OK;
}

enum status source_use_index(struct api_call *call, bytes_t name, struct source *source)
{
    if (name.size == 0)
        return ST_OK;
    struct scope *scope = call->work->scope;
    source->index = definition_index(&source->table->definition, name);
    if (!source->index)
        return fail(scope, ST_INVALID, "The table does not have the specified index: %.*s",
                    BYTES_ARG(name));
    if (source->index->backfilling)
        return fail(scope, ST_INVALID, "Cannot read from backfilling global secondary index: %.*s",
                    BYTES_ARG(name));
    source->key = &source->index->key;
    return index_table(call->work, source->table, source->index, &source->rows);
}

const char *source_lacks(struct arena *arena, const struct source *source,
                         const struct branch *paths)
{
    struct buffer list = {.arena = arena};
    for (size_t i = 0; source->index && i < paths->count; i++) {
        bytes_t name = paths->children[i].step.name;
        if (!index_projects(source->table, source->index, name))
            buffer_printf(&list, "%s%.*s", list.size ? ", " : "[", BYTES_ARG(name));
    }
    if (list.size == 0)
        return NULL;
    buffer_append_byte(&list, ']');
    return buffer_text(&list);
}

enum status source_needs_table(struct scope *scope, const struct source *source,
                               const struct branch *paths, bool *out)
{
    const char *lacking = source_lacks(&scope->arena, source, paths);
    *out = lacking != NULL;
    if (lacking && source_is_global(source))
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Global secondary index %.*s does not project %s",
                    BYTES_ARG(source->index->name), lacking);
    return ST_OK;
}

static bool has_only_keys(const struct source *source, bytes_t attributes)
{
    bytes_t name;
    for (struct value value; value_next_entry(&attributes, &name, &value);) {
        if (!key_has_attribute(source->key, name) &&
            !key_has_attribute(&source->table->definition.key, name))
            return false;
    }
    return true;
}

enum status source_start_key(struct scope *scope, const struct source *source, bytes_t attributes,
                             bytes_t *out)
{
    const struct key_schema *table_key = &source->table->definition.key;
    if (!source->index) {
        if (key_from_attributes(scope, table_key, attributes, out) != ST_OK)
            return fail(scope, ST_INVALID, BAD_START ": %s", scope->error);
        return ST_OK;
    }
    bytes_t first, second;
    if (!has_only_keys(source, attributes) ||
        key_from_item(scope, source->key, attributes, &first) != ST_OK ||
        key_from_item(scope, table_key, attributes, &second) != ST_OK)
        return fail(scope, ST_INVALID, BAD_START);
    *out = key_join(&scope->arena, first, second);
    return ST_OK;
}

static void put_key_attribute(struct buffer *out, bytes_t name, bytes_t attributes)
{
    json_write_name(out, name);
    value_to_json(out, value_find(attributes, name));
}

void source_put_last_key(struct buffer *out, const struct source *source, bytes_t attributes)
{
    const struct key_schema *table_key = &source->table->definition.key;
    json_put_open(out, "LastEvaluatedKey", '{');
    for (size_t i = 0; i < table_key->count; i++)
        put_key_attribute(out, table_key->attributes[i].name, attributes);
    for (size_t i = 0; source->index && i < source->key->count; i++) {
        if (!key_has_attribute(table_key, source->key->attributes[i].name))
            put_key_attribute(out, source->key->attributes[i].name, attributes);
    }
    json_close(out, '}');
}
