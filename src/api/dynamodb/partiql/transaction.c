/* ExecuteTransaction. */
#include "api/dynamodb/items/transaction.h"

#include "api/dynamodb/partiql/partiql.h"
#include "api/dynamodb/partiql/statement.h"
#include "item/value_json.h"

static enum status prepare(struct api_call *call, struct statement *statement,
                           struct action *action)
{
    struct scope *scope = call->work->scope;
    const struct partiql_statement *parsed = &statement->parsed;
    TRY(statement_parse(scope, statement));
    if (parsed->index.size > 0)
        return fail(scope, ST_INVALID, "Reads on indices are not supported within transactions.");
    if (parsed->returning != PARTIQL_RETURN_NOTHING)
        return fail(scope, ST_INVALID, "RETURNING clause is not supported in ExecuteTransaction.");
    TRY(statement_bind(call, statement));
    action->table = statement->source.table;
    if (parsed->verb == PARTIQL_SELECT)
        return statement_item_key(scope, statement, "ExecuteTransaction", &action->write.key);
    if (parsed->verb == PARTIQL_EXISTS && !statement->plan.filtered)
        return fail(scope, ST_INVALID,
                    "EXISTS must have a condition on an attribute outside the key.");
    return statement_to_write(scope, statement, &action->write);
}

static void put_responses(struct api_call *call, const struct statement *statements,
                          const struct action *actions, size_t count)
{
    json_put_open(call->reply, "Responses", '[');
    for (size_t i = 0; i < count; i++) {
        bytes_t attributes;
        json_open(call->reply, '{');
        if (statement_selects(&call->work->scope->arena, &statements[i], actions[i].write.before,
                              &attributes)) {
            json_write_name(call->reply, BYTES("Item"));
            attributes_to_json(call->reply, attributes);
        }
        json_close(call->reply, '}');
    }
    json_close(call->reply, ']');
}

enum status execute_transaction(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct param list = param_need(&request, "TransactStatements", JSON_ARRAY);
    struct transaction transaction = transaction_begin(&request, &list);
    struct capacity capacity = capacity_read(&request);
    struct statement *statements = ARENA_NEW(&scope->arena, struct statement, transaction.count);
    for (size_t i = 0; i < transaction.count; i++) {
        struct param element = param_at(&list, i, JSON_OBJECT);
        statement_read(&element, &statements[i]);
        transaction.reports_failure[i] = statements[i].reports_failure;
    }
    TRY(checks_verdict(&checks));

    size_t reads = 0;
    for (size_t i = 0; i < transaction.count; i++) {
        enum status status = prepare(call, &statements[i], &transaction.actions[i]);
        if (status == ST_INVALID)
            return fail(scope, status, "Validation failed in TransactStatements[%zu]: %s", i,
                        scope->error);
        TRY(status);
        reads += statements[i].parsed.verb == PARTIQL_SELECT;
    }
    if (reads > 0 && reads < transaction.count)
        return fail(scope, ST_INVALID,
                    "ExecuteTransaction API does not support both read and write operations in the "
                    "same request.");
    TRY(reads ? transaction_snapshot(call, &transaction, &capacity)
              : transaction_commit(call, &transaction, &capacity));
    put_responses(call, statements, transaction.actions, reads);
    capacity_put_list(call->reply, &capacity);
    return ST_OK;
}
