/* cursor.h - where a SELECT goes on from. A NextToken holds all of it, so any router can. */
#pragma once

#include "api/dynamodb/partiql/statement.h"

/* Zeroed, it is the start. */
struct cursor {
    uint64_t returned; /* items, on all the pages so far */
    bytes_t key;       /* stored, of the last item read or, if they are sorted, returned */
    bytes_t rank;      /* that item's, if they are sorted */
};

/* ST_INVALID unless this statement, on this table, gave the token. */
enum status cursor_from_token(struct scope *scope, const struct statement *statement, bytes_t token,
                              struct cursor *out);

/* Writes the member NextToken. */
void cursor_put_token(struct buffer *out, const struct statement *statement,
                      const struct cursor *cursor);
