#include "api/dynamodb/tables/tables.h"

#include "api/dynamodb/tables/description.h"
#include "api/dynamodb/tables/key_definition.h"
#include "api/dynamodb/tables/lookup.h"
#include "api/dynamodb/tables/options.h"
#include "api/dynamodb/tables/tags.h"
#include "item/item.h"

/* The request, once its constraints are checked. */
struct creation {
    const struct json *attributes;
    const struct json *key;
    const struct json *tags;
    bool extended;
    struct options_change options;
};

static enum status check_request(const struct param *request, struct creation *out)
{
    struct param attributes = param_need(request, "AttributeDefinitions", JSON_ARRAY);
    struct param tags = param_get(request, "Tags", JSON_ARRAY);
    out->attributes = attribute_definitions_check(&attributes);
    out->tags = tags_check(&tags);
    out->extended = tags_extend(out->tags);
    out->options = options_change_read(request);
    out->key = key_definition_check(request, out->extended);
    return options_refuse_cloud_only(request);
}

static enum status define(struct work *work, const struct creation *creation,
                          struct table_definition *definition)
{
    struct scope *scope = work->scope;
    struct table_options options = TABLE_OPTIONS_NEW;
    TRY(options_apply(scope, &creation->options, loop_wall_us(task_loop(work->task)), &options));
    if (creation->key->count > creation->attributes->count)
        return fail(scope, ST_INVALID,
                    "Invalid KeySchema: Some index key attribute have no definition");
    TRY(key_definition_read(scope, creation->key, creation->attributes, creation->extended,
                            &definition->key));
    TRY(attribute_definitions_distinct(scope, creation->attributes));
    if (creation->attributes->count != definition->key.count)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Number of attributes in KeySchema does not exactly match "
                                      "number of attributes defined in AttributeDefinitions");
    TRY(tags_merge(scope, creation->tags, definition));
    return options_store(scope, &options, definition);
}

enum status create_table(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct table_definition definition = {0};
    struct creation creation;
    TRY(lookup_read_name(&request, &definition.name));
    TRY(check_request(&request, &creation));
    if (json_get(call->request, "GlobalSecondaryIndexes") ||
        json_get(call->request, "LocalSecondaryIndexes") ||
        json_true(json_get(json_get(call->request, "StreamSpecification"), "StreamEnabled")))
        return fail(checks.scope, ST_UNSUPPORTED, "Cleave does not support indexes or streams");
    TRY(define(call->work, &creation, &definition));

    const struct table *table;
    enum status status = tables_create(call->work, &definition, &table);
    if (status == ST_IN_USE)
        return fail(checks.scope, status, "Table already exists: %.*s", BYTES_ARG(definition.name));
    TRY(status);
    description_put(call, "TableDescription", table);
    return ST_OK;
}
