/* PutItem, UpdateItem and DeleteItem. */
#include "api/dynamodb/items/items.h"

#include "api/dynamodb/items/receipt.h"
#include "api/dynamodb/items/write_request.h"
#include "api/dynamodb/request/table_name.h"
#include "item/value_json.h"

/* In the order in which DynamoDB's message lists them. */
enum returned {
    RETURN_ALL_NEW,
    RETURN_UPDATED_OLD,
    RETURN_ALL_OLD,
    RETURN_NONE,
    RETURN_UPDATED_NEW,
};

static const char *const returned_names[] = {"ALL_NEW", "UPDATED_OLD", "ALL_OLD",
                                             "NONE",    "UPDATED_NEW", NULL};

static void put_returned(struct api_call *call, const struct write *write, enum returned returned)
{
    bool old = returned == RETURN_ALL_OLD || returned == RETURN_UPDATED_OLD;
    bytes_t attributes = old ? write->before.attributes : write->after.attributes;
    if (returned == RETURN_UPDATED_OLD || returned == RETURN_UPDATED_NEW) {
        struct buffer updated = {.arena = &call->work->scope->arena};
        if (write->update)
            update_report(write->update, attributes, &updated);
        attributes = buffer_bytes(&updated);
    }
    if (attributes.size > 0) {
        json_write_name(call->reply, BYTES("Attributes"));
        attributes_to_json(call->reply, attributes);
    }
}

static enum status read_rules(struct scope *scope, const struct json *request,
                              enum returned returned, struct write *write)
{
    if (write->kind != WRITE_UPDATE && returned != RETURN_NONE && returned != RETURN_ALL_OLD)
        return fail(scope, ST_INVALID, "ReturnValues can only be ALL_OLD or NONE");
    return write_read_expressions(scope, request, write);
}

/* For these three operations alone, DynamoDB counts a broken rule as it counts constraints. */
static enum status as_one_fault(struct scope *scope, enum status status)
{
    bytes_t count = BYTES("1 validation error detected: ");
    if (status != ST_INVALID || bytes_has_prefix(bytes_of(scope->error), count))
        return status;
    return fail(scope, status, "%s%s", count.data, scope->error);
}

static enum status write_one(struct api_call *call, enum write_kind kind)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    bytes_t name;
    TRY(table_name_read(&request, &name));
    struct receipt receipt = receipt_read(&request);
    enum returned returned =
        param_get_choice(&request, "ReturnValues", returned_names, RETURN_NONE);
    bool reports_failure = write_reports_failure(&request);
    (void)param_need(&request, write_attributes_member(kind), JSON_OBJECT);
    TRY(checks_verdict(&checks));

    struct write write = {.kind = kind};
    write.wants_before = returned != RETURN_NONE || capacity_wanted(&receipt.capacity);
    TRY(write_read_attributes(scope, call->request, &write));
    TRY(as_one_fault(scope, read_rules(scope, call->request, returned, &write)));

    const struct table *table;
    TRY(table_named(call, name, &table));
    TRY(write_fit(scope, table, &write));
    enum status status = items_write(call->work, table, &write);
    if (status == ST_CONDITION_FAILED && reports_failure)
        call->error_members = write_failure_members(&scope->arena, &write);
    TRY(status);

    if (returned != RETURN_NONE)
        put_returned(call, &write, returned);
    receipt_add(&receipt, table, &write);
    receipt_put(call, &receipt);
    return ST_OK;
}

enum status put_item(struct api_call *call)
{
    return write_one(call, WRITE_PUT);
}

enum status update_item(struct api_call *call)
{
    return write_one(call, WRITE_UPDATE);
}

enum status delete_item(struct api_call *call)
{
    return write_one(call, WRITE_DELETE);
}
