/* statement.h - one PartiQL statement of a request, from its members to its table and its write. */
#pragma once

#include "api/dynamodb/read/source.h"
#include "api/dynamodb/request/param.h"
#include "item/partiql.h"
#include "router/items.h"

#define DUPLICATE_ITEM "Duplicate primary key exists in table"
#define ONLY_IN_TRANSACTIONS "EXISTS can only be used in ExecuteTransaction write requests."

struct statement {
    /* Set by statement_read, */
    bytes_t text;
    const struct json *parameters;
    bool consistent;
    bool reports_failure;
    /* by statement_parse, */
    struct partiql_statement parsed;
    /* and by statement_bind. */
    struct source source;
    struct partiql_key key;
    struct partiql_plan plan;
};

/* Reads the members of a request, or of an element of its list. The caller asks for the verdict. */
void statement_read(const struct param *object, struct statement *out);

enum status statement_parse(struct scope *scope, struct statement *statement);

/* Finds the table or index, and which of its keys the statement can concern. */
enum status statement_bind(struct api_call *call, struct statement *statement);

/* The stored key of the one item that a SELECT names, as it must in `operation`. */
enum status statement_item_key(struct scope *scope, const struct statement *statement,
                               const char *operation, bytes_t *out);

/* For any statement but SELECT. */
enum status statement_to_write(struct scope *scope, const struct statement *statement,
                               struct write *out);

/* The attributes that RETURNING asks for, of a write that is done. There may be none. */
bytes_t statement_returned(struct arena *arena, const struct statement *statement,
                           const struct write *write);

/* Whether a SELECT by key returns the item, and if so which attributes. */
bool statement_selects(struct arena *arena, const struct statement *statement, struct item item,
                       bytes_t *out);
