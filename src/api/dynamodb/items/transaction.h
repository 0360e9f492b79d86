/* transaction.h - runs a transaction's actions, however the request spelt them. */
#pragma once

#include "api/dynamodb/request/capacity.h"
#include "api/operation.h"
#include "router/transaction/transactions.h"

enum {
    TRANSACTION_ACTIONS_MAX = 100
};

struct transaction {
    struct action *actions;
    bool *reports_failure; /* for each action: its reason includes the item that failed */
    size_t count;
    const struct json *list;  /* the request's actions, which a repeated request must match */
    const struct json *token; /* ClientRequestToken, or NULL */
};

/* Checks the constraints of ClientRequestToken and of the list of actions, and makes room for them.
 * It has no actions if the list's length is wrong. */
struct transaction transaction_begin(const struct param *request, const struct param *list);

/* Sets the key of an action that has its table. If the key does not suit the table, that is the
 * action's reason for cancelling the transaction, and no failure here. */
enum status transaction_fit(struct scope *scope, struct action *action);

/* Each refuses two actions on one item, gives TransactionCanceledException if an action has or gets
 * a reason to, and charges `capacity`. */
enum status transaction_commit(struct api_call *call, struct transaction *transaction,
                               struct capacity *capacity);
enum status transaction_snapshot(struct api_call *call, struct transaction *transaction,
                                 struct capacity *capacity);
