#include "api/dynamodb/tables/description.h"

#include <inttypes.h>

#include "api/dynamodb/request/table_name.h"
#include "api/dynamodb/tables/key_definition.h"
#include "api/dynamodb/tables/stream_setting.h"
#include "router/index.h"
#include "router/router.h"

static const char *const state_names[] = {
    [TABLE_CREATING] = "CREATING", [TABLE_ACTIVE] = "ACTIVE", [TABLE_DELETING] = "DELETING"};

static void put_attribute_definitions(struct buffer *out, const struct table_definition *definition)
{
    const struct key_attribute *attributes;
    size_t count = definition_attributes(out->arena, definition, &attributes);
    json_put_open(out, "AttributeDefinitions", '[');
    for (size_t i = 0; i < count; i++) {
        json_open(out, '{');
        json_put_string(out, "AttributeName", attributes[i].name);
        json_put_text(out, "AttributeType", value_type_name(attributes[i].type));
        json_close(out, '}');
    }
    json_close(out, ']');
}

/* In the form of a UUID. */
static const char *table_id(struct arena *arena, uint64_t cluster, uint64_t table)
{
    return arena_printf(arena,
                        "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
                        cluster >> 32, (cluster >> 16) & UINT16_MAX, cluster & UINT16_MAX,
                        table >> 48, table & (UINT64_MAX >> 16));
}

/* Of the table itself if `index` is NULL. */
static void put_size(struct api_call *call, const struct table *table, const struct index *index)
{
    struct table_size size;
    if (table->state != TABLE_ACTIVE ||
        (index && index_table(call->work, table, index, &table) != ST_OK) ||
        tables_size(call->work, table, &size) != ST_OK)
        size = (struct table_size){0};
    json_put_unsigned(call->reply, index ? "IndexSizeBytes" : "TableSizeBytes", size.bytes);
    json_put_unsigned(call->reply, "ItemCount", size.rows);
}

static void write_index(struct api_call *call, const struct table *table, const struct index *index,
                        struct table_options *options)
{
    struct buffer *out = call->reply;
    json_open(out, '{');
    json_put_string(out, "IndexName", index->name);
    json_put_text(out, "IndexArn",
                  table_part_arn(out->arena, table->definition.name, "index", index->name));
    key_definition_put(out, &index->key);
    index_put_projection(out, index);
    put_size(call, table, index);
    if (!index->local) {
        json_put_text(out, "IndexStatus",
                      index->backfilling ? "CREATING" : state_names[table->state]);
        if (index->backfilling)
            json_put_boolean(out, "Backfilling", true);
        provision_describe(out, options_of_index(out->arena, options, index->name));
    }
    json_close(out, '}');
}

static void put_indexes(struct api_call *call, const struct table *table,
                        struct table_options *options, bool local)
{
    bool opened = false;
    for (size_t i = 0; i < table->definition.index_count; i++) {
        const struct index *index = &table->definition.indexes[i];
        if (index->local != local)
            continue;
        if (!opened)
            json_put_open(call->reply, indexes_member(local), '[');
        opened = true;
        write_index(call, table, index, options);
    }
    if (opened)
        json_close(call->reply, ']');
}

void description_put(struct api_call *call, const char *name, const struct table *table)
{
    struct arena *arena = &call->work->scope->arena;
    struct buffer *out = call->reply;
    const struct table_definition *definition = &table->definition;
    struct table_options options = options_load(arena, definition);

    json_put_open(out, name, '{');
    json_put_string(out, "TableName", definition->name);
    json_put_text(out, "TableArn", table_arn(arena, definition->name));
    json_put_text(out, "TableId", table_id(arena, call->work->router->cluster_id, table->id));
    json_put_text(out, "TableStatus", state_names[table->state]);
    time_put(out, "CreationDateTime", table->created_us);
    put_attribute_definitions(out, definition);
    key_definition_put(out, &definition->key);
    put_size(call, table, NULL);
    options_describe(out, &options);
    put_indexes(call, table, &options, false);
    put_indexes(call, table, &options, true);
    stream_setting_describe(out, definition, &options);
    json_close(out, '}');
}
