/* transactions.h - reads or writes several items, of any tables, at one moment.
 *
 * No two actions name one item. ST_STALE_TABLE is as in items.h. ST_CONFLICT means that other
 * requests kept changing the items until the deadline, and that nothing changed.
 */
#pragma once

#include "router/items.h"

struct action {
    const struct table *table;
    struct write write; /* WRITE_CHECK only tests the condition. A read uses only the key. */

    /* ST_CONDITION_FAILED or ST_INVALID, with the reason, if this action stopped the transaction.
     */
    enum status status;
    const char *error;
};

enum token_outcome {
    TOKEN_FRESH,
    TOKEN_REPLAYED,   /* the same request was carried out before; ST_OK, and nothing changed now */
    TOKEN_MISMATCHED, /* another request has used it; ST_IN_USE */
};

/* Makes a request take effect once, if it is repeated within ten minutes. */
struct request_token {
    bytes_t token;
    bytes_t digest; /* of the request */
    enum token_outcome outcome;
};

/* `token` may be NULL. ST_CONDITION_FAILED if any action's status is not ST_OK. Sets each write's
 * `before` and `after`. */
enum status transaction_write(struct work *work, struct action *actions, size_t count,
                              struct request_token *token);

/* Sets each write's `before`. */
enum status transaction_read(struct work *work, struct action *actions, size_t count);
