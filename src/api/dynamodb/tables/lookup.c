#include "api/dynamodb/tables/lookup.h"

#include "router/tables.h"

enum status lookup_read_name(const struct param *request, bytes_t *out)
{
    if (!json_get(request->json, "TableName"))
        return fail(request->checks->scope, ST_INVALID,
                    "The parameter 'TableName' is required but was not present in the request");
    return table_name_read(request, out);
}

enum status lookup_explain(struct scope *scope, bytes_t name, enum status status)
{
    if (status != ST_NOT_FOUND)
        return status;
    return fail(scope, status, "Requested resource not found: Table: %.*s not found",
                BYTES_ARG(name));
}

enum status lookup_refuse_index(struct scope *scope, bytes_t name)
{
    return fail(scope, ST_NOT_FOUND, "Requested resource not found: Index: %.*s not found",
                BYTES_ARG(name));
}

enum status lookup_table(struct api_call *call, const struct table **out)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    bytes_t name;
    TRY(lookup_read_name(&request, &name));
    return lookup_explain(checks.scope, name, tables_load(call->work, name, out));
}
