/* ExecuteStatement. */
#include "api/dynamodb/items/receipt.h"
#include "api/dynamodb/items/write_request.h"
#include "api/dynamodb/partiql/partiql.h"
#include "api/dynamodb/partiql/select.h"
#include "item/value_json.h"

static enum status answer_write(struct api_call *call, const struct statement *statement,
                                struct capacity *capacity)
{
    struct scope *scope = call->work->scope;
    struct write write;
    TRY(statement_to_write(scope, statement, &write));
    write.wants_before |= capacity_wanted(capacity);
    enum status status = items_write(call->work, statement->source.table, &write);
    if (status == ST_CONDITION_FAILED && statement->reports_failure)
        call->error_members = write_failure_members(&scope->arena, &write);
    if (status == ST_CONDITION_FAILED && write.kind == WRITE_PUT) {
        call->error_name = "DuplicateItemException";
        return fail(scope, status, DUPLICATE_ITEM);
    }
    TRY(status);
    bytes_t returned = statement_returned(&scope->arena, statement, &write);
    json_put_open(call->reply, "Items", '[');
    if (returned.size > 0)
        attributes_to_json(call->reply, returned);
    json_close(call->reply, ']');
    capacity_charge_write(capacity, statement->source.table, &write);
    return ST_OK;
}

enum status execute_statement(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct statement statement;
    statement_read(&request, &statement);
    struct capacity capacity = capacity_read(&request);
    struct param token = param_get(&request, "NextToken", JSON_STRING);
    param_length(&token, 1, SIZE_MAX);
    struct param limit = param_get(&request, "Limit", JSON_INTEGER);
    param_range(&limit, 1, INT32_MAX);
    struct select_options options = {json_unsigned(limit.json), json_text(token.json),
                                     param_get_flag(&request, "CleaveExtensions")};
    TRY(checks_verdict(&checks));

    TRY(statement_parse(scope, &statement));
    if (statement.parsed.verb == PARTIQL_EXISTS)
        return fail(scope, ST_INVALID, ONLY_IN_TRANSACTIONS);
    TRY(statement_bind(call, &statement));
    TRY(statement.parsed.verb == PARTIQL_SELECT
            ? select_answer(call, &statement, &options, &capacity)
            : answer_write(call, &statement, &capacity));
    capacity_put(call->reply, &capacity);
    return ST_OK;
}
