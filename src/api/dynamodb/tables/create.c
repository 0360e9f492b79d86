#include "api/dynamodb/tables/tables.h"

#include "api/dynamodb/tables/description.h"
#include "api/dynamodb/tables/key_definition.h"
#include "api/dynamodb/tables/lookup.h"
#include "api/dynamodb/tables/stream_setting.h"
#include "api/dynamodb/tables/tags.h"
#include "item/item.h"

/* The request, once its constraints are checked. */
struct creation {
    const struct json *attributes;
    const struct json *key;
    const struct json *tags;
    const struct json *global_indexes;
    const struct json *local_indexes;
    const struct json *stream;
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
    out->global_indexes = indexes_check_list(request, false);
    out->local_indexes = indexes_check_list(request, true);
    out->stream = stream_setting_check(request);
    return options_refuse_cloud_only(request);
}

static enum status check_all_used(const struct draft *draft)
{
    const struct key_attribute *used;
    if (definition_attributes(&draft->scope->arena, draft->definition, &used) ==
        draft->attributes->count)
        return ST_OK;
    return fail(draft->scope, ST_INVALID, INVALID_PARAMETER "%s",
                draft->definition->index_count > 0
                    ? "Some AttributeDefinitions are not used"
                    : "Number of attributes in KeySchema does not exactly match number of "
                      "attributes defined in AttributeDefinitions");
}

static enum status define(struct work *work, const struct creation *creation,
                          struct table_definition *definition)
{
    struct scope *scope = work->scope;
    struct draft draft = {scope, creation->attributes, definition, .options = TABLE_OPTIONS_NEW};
    TRY(options_apply(scope, &creation->options, work_wall_us(work), &draft.options));
    if (creation->key->count > creation->attributes->count)
        return fail(scope, ST_INVALID,
                    "Invalid KeySchema: Some index key attribute have no definition");
    TRY(key_definition_read(scope, creation->key, creation->attributes, creation->extended,
                            &definition->key));
    TRY(attribute_definitions_distinct(scope, creation->attributes));
    TRY(indexes_add(&draft, creation->local_indexes, true));
    TRY(indexes_add(&draft, creation->global_indexes, false));
    TRY(indexes_finish(&draft));
    TRY(check_all_used(&draft));
    TRY(stream_setting_apply(&draft, creation->stream, true));
    TRY(tags_merge(scope, creation->tags, definition));
    return options_store(scope, &draft.options, definition);
}

enum status create_table(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct table_definition definition = {0};
    struct creation creation;
    TRY(lookup_read_name(&request, &definition.name));
    TRY(check_request(&request, &creation));
    TRY(define(call->work, &creation, &definition));

    const struct table *table;
    enum status status = tables_create(call->work, &definition, &table);
    if (status == ST_IN_USE)
        return fail(checks.scope, status, "Table already exists: %.*s", BYTES_ARG(definition.name));
    TRY(status);
    description_put(call, "TableDescription", table);
    return ST_OK;
}
