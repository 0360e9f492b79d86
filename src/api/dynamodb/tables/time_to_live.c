/* UpdateTimeToLive and DescribeTimeToLive. */
#include "api/dynamodb/tables/tables.h"

#include "api/dynamodb/tables/lookup.h"
#include "router/tables.h"

enum {
    ATTRIBUTE_LENGTH_MAX = 255
};

struct expiry_change {
    bytes_t attribute;
    bool enables;
};

static enum status change_expiry(struct scope *scope, const struct table *table,
                                 struct table_definition *definition, void *context)
{
    const struct expiry_change *change = context;
    bytes_t current = table->definition.expiry_attribute;
    if (current.size > 0 && !bytes_equal(current, change->attribute))
        return fail(scope, ST_INVALID,
                    "TimeToLive is active on a different AttributeName: current AttributeName is "
                    "%.*s",
                    BYTES_ARG(current));
    if (change->enables == (current.size > 0))
        return fail(scope, ST_INVALID, "TimeToLive is already %s",
                    change->enables ? "enabled" : "disabled");
    definition->expiry_attribute = change->enables ? change->attribute : BYTES("");
    return ST_OK;
}

enum status update_time_to_live(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    bytes_t name;
    TRY(lookup_read_name(&request, &name));
    struct param specification = param_need(&request, "TimeToLiveSpecification", JSON_OBJECT);
    struct param enabled = param_need(&specification, "Enabled", JSON_BOOLEAN);
    struct param attribute = param_need(&specification, "AttributeName", JSON_STRING);
    param_length(&attribute, 1, ATTRIBUTE_LENGTH_MAX);
    TRY(checks_verdict(&checks));

    struct expiry_change change = {attribute.json->string, enabled.json->boolean};
    const struct table *table;
    TRY(lookup_explain(checks.scope, name,
                       tables_alter(call->work, name, change_expiry, &change, &table)));
    json_put_open(call->reply, "TimeToLiveSpecification", '{');
    json_put_boolean(call->reply, "Enabled", change.enables);
    json_put_string(call->reply, "AttributeName", change.attribute);
    json_close(call->reply, '}');
    return ST_OK;
}

enum status describe_time_to_live(struct api_call *call)
{
    const struct table *table;
    TRY(lookup_table(call, &table));
    bytes_t attribute = table->definition.expiry_attribute;
    json_put_open(call->reply, "TimeToLiveDescription", '{');
    json_put_text(call->reply, "TimeToLiveStatus", attribute.size > 0 ? "ENABLED" : "DISABLED");
    if (attribute.size > 0)
        json_put_string(call->reply, "AttributeName", attribute);
    json_close(call->reply, '}');
    return ST_OK;
}
