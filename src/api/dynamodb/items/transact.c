/* TransactWriteItems and TransactGetItems. */
#include "api/dynamodb/items/items.h"

#include "api/dynamodb/items/receipt.h"
#include "api/dynamodb/items/transaction.h"
#include "api/dynamodb/items/write_request.h"
#include "api/dynamodb/request/expressions.h"
#include "api/dynamodb/request/table_name.h"

static const struct action_form {
    const char *member;
    enum write_kind kind;
    const char *expression; /* that it must have */
} write_forms[] = {
    {"Put", WRITE_PUT, NULL},
    {"Update", WRITE_UPDATE, "UpdateExpression"},
    {"Delete", WRITE_DELETE, NULL},
    {"ConditionCheck", WRITE_CHECK, "ConditionExpression"},
};

/* An action as the request has it. */
struct entry {
    const struct json *json; /* NULL unless it has exactly one form */
    bytes_t table;
};

static struct entry check_target(const struct param *object, enum write_kind kind)
{
    struct param name = param_need(object, "TableName", JSON_STRING);
    struct entry entry = {object->json, param_table_name(&name)};
    (void)param_need(object, write_attributes_member(kind), JSON_OBJECT);
    return entry;
}

static struct entry check_write(const struct param *list, size_t index,
                                struct transaction *transaction)
{
    struct param element = param_at(list, index, JSON_OBJECT);
    struct entry entry = {0};
    size_t forms = 0;
    for (const struct action_form *form = write_forms; form < write_forms + COUNT_OF(write_forms);
         form++) {
        struct param object = param_get(&element, form->member, JSON_OBJECT);
        if (!object.json)
            continue;
        forms++;
        entry = check_target(&object, form->kind);
        if (form->expression)
            (void)param_need(&object, form->expression, JSON_STRING);
        transaction->actions[index].write.kind = form->kind;
        transaction->reports_failure[index] = write_reports_failure(&object);
    }
    return forms == 1 ? entry : (struct entry){0};
}

static enum status fit_all(struct api_call *call, struct transaction *transaction,
                           const struct entry *entries)
{
    for (size_t i = 0; i < transaction->count; i++) {
        struct action *action = &transaction->actions[i];
        if (i > 0 && bytes_equal(entries[i].table, entries[i - 1].table))
            action->table = action[-1].table;
        else
            TRY(table_named(call, entries[i].table, &action->table));
        TRY(transaction_fit(call->work->scope, action));
    }
    return ST_OK;
}

enum status transact_write_items(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct param list = param_need(&request, "TransactItems", JSON_ARRAY);
    struct transaction transaction = transaction_begin(&request, &list);
    struct receipt receipt = receipt_read(&request);
    struct entry entries[TRANSACTION_ACTIONS_MAX];
    for (size_t i = 0; i < transaction.count; i++)
        entries[i] = check_write(&list, i, &transaction);
    TRY(checks_verdict(&checks));

    for (size_t i = 0; i < transaction.count; i++) {
        if (!entries[i].json)
            return fail(scope, ST_INVALID,
                        "TransactItems can only contain one of Check, Put, Update or Delete");
        TRY(write_read_attributes(scope, entries[i].json, &transaction.actions[i].write));
        TRY(write_read_expressions(scope, entries[i].json, &transaction.actions[i].write));
    }
    TRY(fit_all(call, &transaction, entries));
    TRY(transaction_commit(call, &transaction, &receipt.capacity));

    for (size_t i = 0; i < transaction.count; i++)
        receipt_add_collection(&receipt, transaction.actions[i].table,
                               &transaction.actions[i].write);
    receipt_put_lists(call, &receipt);
    return ST_OK;
}

enum status transact_get_items(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct param list = param_need(&request, "TransactItems", JSON_ARRAY);
    struct transaction transaction = transaction_begin(&request, &list);
    struct capacity capacity = capacity_read(&request);
    struct entry entries[TRANSACTION_ACTIONS_MAX];
    for (size_t i = 0; i < transaction.count; i++) {
        struct param element = param_at(&list, i, JSON_OBJECT);
        struct param get = param_need(&element, "Get", JSON_OBJECT);
        entries[i] = check_target(&get, WRITE_CHECK);
    }
    TRY(checks_verdict(&checks));

    const struct projection *projections[TRANSACTION_ACTIONS_MAX] = {0};
    for (size_t i = 0; i < transaction.count; i++) {
        transaction.actions[i].write.kind = WRITE_CHECK;
        TRY(write_read_attributes(scope, entries[i].json, &transaction.actions[i].write));
        TRY(projection_read(scope, entries[i].json, &projections[i]));
    }
    TRY(fit_all(call, &transaction, entries));
    TRY(transaction_snapshot(call, &transaction, &capacity));

    struct buffer scratch = {.arena = &scope->arena};
    json_put_open(call->reply, "Responses", '[');
    for (size_t i = 0; i < transaction.count; i++) {
        struct item item = transaction.actions[i].write.before;
        json_open(call->reply, '{');
        if (item_exists(item)) {
            json_write_name(call->reply, BYTES("Item"));
            projection_to_json(call->reply, projections[i], item.attributes, &scratch);
        }
        json_close(call->reply, '}');
    }
    json_close(call->reply, ']');
    capacity_put_list(call->reply, &capacity);
    return ST_OK;
}
