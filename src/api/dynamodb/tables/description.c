#include "api/dynamodb/tables/description.h"

#include <inttypes.h>
#include <stdlib.h>

#include "api/dynamodb/request/table_name.h"
#include "api/dynamodb/tables/key_definition.h"
#include "api/dynamodb/tables/options.h"
#include "router/router.h"

static void put_attribute_definitions(struct buffer *out, const struct table_definition *definition)
{
    struct key_schema key = definition->key;
    qsort(key.attributes, key.count, sizeof *key.attributes, bytes_order);
    json_put_open(out, "AttributeDefinitions", '[');
    for (size_t i = 0; i < key.count; i++) {
        json_open(out, '{');
        json_put_string(out, "AttributeName", key.attributes[i].name);
        json_put_text(out, "AttributeType", value_type_name(key.attributes[i].type));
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

static void put_size(struct api_call *call, const struct table *table, const char *size_name)
{
    struct table_size size;
    if (table->state != TABLE_ACTIVE || tables_size(call->work, table, &size) != ST_OK)
        size = (struct table_size){0};
    json_put_unsigned(call->reply, size_name, size.bytes);
    json_put_unsigned(call->reply, "ItemCount", size.rows);
}

void description_put(struct api_call *call, const char *name, const struct table *table)
{
    static const char *const states[] = {
        [TABLE_CREATING] = "CREATING", [TABLE_ACTIVE] = "ACTIVE", [TABLE_DELETING] = "DELETING"};
    struct arena *arena = &call->work->scope->arena;
    struct buffer *out = call->reply;
    const struct table_definition *definition = &table->definition;
    struct table_options options = options_load(arena, definition);

    json_put_open(out, name, '{');
    json_put_string(out, "TableName", definition->name);
    json_put_text(out, "TableArn", table_arn(arena, definition->name));
    json_put_text(out, "TableId", table_id(arena, call->work->router->cluster_id, table->id));
    json_put_text(out, "TableStatus", states[table->state]);
    time_put(out, "CreationDateTime", table->created_us);
    put_attribute_definitions(out, definition);
    key_definition_put(out, &definition->key);
    put_size(call, table, "TableSizeBytes");
    options_describe(out, &options);
    json_close(out, '}');
}
