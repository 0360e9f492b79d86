/* DescribeTable, DeleteTable and ListTables. */
#include "api/dynamodb/tables/tables.h"

#include "api/dynamodb/tables/description.h"
#include "api/dynamodb/tables/lookup.h"
#include "api/dynamodb/tables/options.h"

enum {
    NAMES_IN_PAGE_MAX = 100
};

enum status describe_table(struct api_call *call)
{
    const struct table *table;
    TRY(lookup_table(call, &table));
    description_put(call, "Table", table);
    return ST_OK;
}

static enum status check_unprotected(struct scope *scope, const struct table *table,
                                     struct table_definition *definition, void *context)
{
    (void)table;
    (void)context;
    if (options_load(&scope->arena, definition).protected)
        return fail(scope, ST_INVALID,
                    "Resource cannot be deleted as it is currently protected against deletion. "
                    "Disable deletion protection first.");
    return ST_OK;
}

enum status delete_table(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    bytes_t name;
    const struct table *table;
    TRY(lookup_read_name(&request, &name));
    TRY(lookup_explain(checks.scope, name,
                       tables_delete(call->work, name, check_unprotected, NULL, &table)));
    description_put(call, "TableDescription", table);
    return ST_OK;
}

enum status list_tables(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct param after = param_get(&request, "ExclusiveStartTableName", JSON_STRING);
    param_resource_name(&after);
    size_t limit = param_get_limit(&request, NAMES_IN_PAGE_MAX), count;
    TRY(checks_verdict(&checks));

    const bytes_t *names;
    TRY(tables_list(call->work, json_text(after.json), limit + 1, &names, &count));
    json_put_open(call->reply, "TableNames", '[');
    for (size_t i = 0; i < LEAST(count, limit); i++)
        json_write_string(call->reply, names[i]);
    json_close(call->reply, ']');
    if (count > limit)
        json_put_string(call->reply, "LastEvaluatedTableName", names[limit - 1]);
    return ST_OK;
}
