#include "api/dynamodb/items/transaction.h"

#include "api/dynamodb/items/receipt.h"
#include "api/dynamodb/items/write_request.h"
#include "api/dynamodb/request/digest.h"
#include "api/dynamodb/request/keys.h"
#include "item/utf8.h"
#include "router/tables.h"

enum {
    TOKEN_LENGTH_MAX = 36,
    TRANSACTION_SIZE_MAX = 4 * 1024 * 1024
};

struct transaction transaction_begin(const struct param *request, const struct param *list)
{
    struct arena *arena = &request->checks->scope->arena;
    struct param token = param_get(request, "ClientRequestToken", JSON_STRING);
    param_length(&token, 1, TOKEN_LENGTH_MAX);
    param_length(list, 1, TRANSACTION_ACTIONS_MAX);
    size_t count = json_count(list->json) <= TRANSACTION_ACTIONS_MAX ? json_count(list->json) : 0;
    return (struct transaction){ARENA_NEW(arena, struct action, count),
                                ARENA_NEW(arena, bool, count), count, list->json, token.json};
}

enum status transaction_fit(struct scope *scope, struct action *action)
{
    enum status status = write_fit(scope, action->table, &action->write);
    if (status == ST_OK)
        return ST_OK;
    const struct key_schema *schema = &action->table->definition.key;
    bytes_t attributes = action->write.item.attributes;
    if (action->write.kind == WRITE_PUT ? key_present(schema, attributes)
                                        : key_alone(schema, attributes))
        return status;
    action->status = status;
    action->error = scope->error;
    return ST_OK;
}

static const char *reason_code(enum status status)
{
    switch (status) {
    case ST_OK:
        return "None";
    case ST_CONDITION_FAILED:
        return "ConditionalCheckFailed";
    case ST_CONFLICT:
        return "TransactionConflict";
    default:
        return "ValidationError";
    }
}

static enum status cancel(struct api_call *call, const struct transaction *transaction)
{
    struct arena *arena = &call->work->scope->arena;
    struct buffer reasons = {.arena = arena}, codes = {.arena = arena};
    json_put_open(&reasons, "CancellationReasons", '[');
    for (size_t i = 0; i < transaction->count; i++) {
        const struct action *action = &transaction->actions[i];
        buffer_printf(&codes, "%s%s", i ? ", " : "", reason_code(action->status));
        json_open(&reasons, '{');
        json_put_text(&reasons, "Code", reason_code(action->status));
        if (action->status != ST_OK)
            json_put_string(&reasons, "Message", utf8_repair(arena, bytes_of(action->error)));
        if (action->status == ST_CONDITION_FAILED && transaction->reports_failure[i] &&
            item_exists(action->write.before))
            json_write_raw(&reasons, write_failure_members(arena, &action->write));
        json_close(&reasons, '}');
    }
    json_close(&reasons, ']');
    call->error_name = "TransactionCanceledException";
    call->error_members = buffer_bytes(&reasons);
    return fail(
        call->work->scope, ST_CONDITION_FAILED,
        "Transaction cancelled, please refer cancellation reasons for specific reasons [%s]",
        buffer_text(&codes));
}

static enum status check_size(struct scope *scope, size_t size)
{
    if (size > TRANSACTION_SIZE_MAX)
        return fail(scope, ST_INVALID, "Transaction request cannot be larger than 4 MB");
    return ST_OK;
}

static enum status check_actions(struct api_call *call, const struct transaction *transaction)
{
    struct scope *scope = call->work->scope;
    const struct action *actions = transaction->actions;
    size_t size = 0;
    bool cancelled = false;
    for (size_t i = 0; i < transaction->count; i++) {
        const struct write *write = &actions[i].write;
        size += write->item.size + (write->update ? update_size(write->update) : 0);
        cancelled |= actions[i].status != ST_OK;
        for (size_t j = 0; j < i && actions[i].status == ST_OK; j++) {
            if (actions[j].table->id == actions[i].table->id &&
                bytes_equal(actions[j].write.key, actions[i].write.key))
                return fail(scope, ST_INVALID,
                            "Transaction request cannot include multiple operations on one item");
        }
    }
    TRY(check_size(scope, size));
    if (!cancelled)
        return ST_OK;
    /* The keys may suit a table that has since taken this one's name. */
    return tables_recheck(call->work) ? fail(scope, ST_STALE_TABLE, "A table has been redefined")
                                      : cancel(call, transaction);
}

static enum status explain(struct api_call *call, struct transaction *transaction,
                           enum status status)
{
    for (size_t i = 0; status == ST_CONFLICT && i < transaction->count; i++) {
        transaction->actions[i].status = ST_CONFLICT;
        transaction->actions[i].error = "Transaction is ongoing for the item";
    }
    return status == ST_CONFLICT || status == ST_CONDITION_FAILED ? cancel(call, transaction)
                                                                  : status;
}

static void charge_read(struct capacity *capacity, const struct action *action, size_t size)
{
    capacity_charge(capacity, (struct charge){action->table->definition.name,
                                              .read_units = capacity_read_units(size, true)});
}

enum status transaction_commit(struct api_call *call, struct transaction *transaction,
                               struct capacity *capacity)
{
    TRY(check_actions(call, transaction));
    struct request_token token = {.token = json_text(transaction->token)};
    if (transaction->token)
        token.digest = request_digest(&call->work->scope->arena, transaction->list);
    for (size_t i = 0; i < transaction->count; i++)
        transaction->actions[i].write.wants_before |= capacity_wanted(capacity);
    enum status status = transaction_write(call->work, transaction->actions, transaction->count,
                                           transaction->token ? &token : NULL);
    if (token.outcome == TOKEN_MISMATCHED) {
        call->error_name = "IdempotentParameterMismatchException";
        return fail(call->work->scope, status,
                    "Request parameters do not match those of an earlier request with this "
                    "ClientRequestToken");
    }
    TRY(explain(call, transaction, status));

    capacity->transactional = true;
    for (size_t i = 0; i < transaction->count; i++) {
        const struct action *action = &transaction->actions[i];
        if (token.outcome == TOKEN_REPLAYED)
            charge_read(capacity, action, action->write.item.size);
        else
            capacity_charge_write(capacity, action->table, &action->write);
    }
    return ST_OK;
}

enum status transaction_snapshot(struct api_call *call, struct transaction *transaction,
                                 struct capacity *capacity)
{
    TRY(check_actions(call, transaction));
    TRY(explain(call, transaction,
                transaction_read(call->work, transaction->actions, transaction->count)));
    size_t size = 0;
    capacity->transactional = true;
    for (size_t i = 0; i < transaction->count; i++) {
        const struct action *action = &transaction->actions[i];
        size += action->write.before.size;
        charge_read(capacity, action, action->write.before.size);
    }
    return check_size(call->work->scope, size);
}
