/* partiql.h - PartiQL statements, read into the forms of expression.h. No I/O, and no schemas.
 *
 *   [EXPLAIN [ANALYZE]] SELECT * | path, ... FROM table[.index] [WHERE condition]
 *       [ORDER BY path [ASC | DESC], ...] [LIMIT k]
 *   EXISTS(SELECT ...)
 *   INSERT INTO table VALUE {'name': value, ...}
 *   UPDATE table change ... [WHERE condition] [RETURNING ALL | MODIFIED  OLD | NEW  *]
 *   FROM table [WHERE condition] change ... [RETURNING ...]
 *   DELETE FROM table [WHERE condition] [RETURNING ALL OLD *]
 *
 *   change     SET path = operand, ...  |  REMOVE path, ...
 *   operand    value, path, + and -, list_append, if_not_exists, set_add, set_delete
 *   condition  = <> != < <= > >=, [NOT] BETWEEN, [NOT] IN [...] or (...) or ?, AND, OR, NOT,
 *              IS [NOT] MISSING or NULL or a type's name, and the functions of conditions
 *   value      'text', 1.5e3, TRUE, FALSE, NULL, [list], {'a': map}, <<set>>, ?
 *
 * Everything lives in the scope's arena or borrows the text and the parameters, and never changes.
 */
#pragma once

#include "item/expression.h"

enum {
    PARTIQL_LENGTH_MAX = 8192, /* UTF-16 code units */
    PARTIQL_NESTING_MAX = 256,
    PARTIQL_ORDER_COLUMNS_MAX = 16, /* a sort holds a copy of each, and each may be large */
    PARTIQL_ALTERNATIVES_MAX = 4096
};

#define PARTIQL_NO_LIMIT UINT64_MAX

enum partiql_verb {
    PARTIQL_SELECT,
    PARTIQL_EXISTS,
    PARTIQL_INSERT,
    PARTIQL_UPDATE,
    PARTIQL_DELETE,
};

enum partiql_explain {
    PARTIQL_RUN,
    PARTIQL_EXPLAIN,
    PARTIQL_EXPLAIN_ANALYZE,
};

/* The answer is one item in Items, or none if it would be empty. MODIFIED is update_report. */
enum partiql_returning {
    PARTIQL_RETURN_NOTHING,
    PARTIQL_RETURN_ALL_OLD,
    PARTIQL_RETURN_ALL_NEW,
    PARTIQL_RETURN_MODIFIED_OLD,
    PARTIQL_RETURN_MODIFIED_NEW,
};

/* A path that SELECT lists, or that it orders by. */
struct partiql_column {
    bytes_t name;      /* in results: the last name and the indexes after it, "b[0]" for a.b[0] */
    bytes_t attribute; /* the top-level attribute that it starts with */
    bool nested;       /* whether it goes on from there */
    bool descending;   /* in ORDER BY */
    const struct path *path;
};

struct partiql_statement {
    enum partiql_verb verb;
    bytes_t table; /* not empty, but not checked to be a valid name */
    bytes_t index; /* empty if there is none; only SELECT and EXISTS may have one */

    const struct condition *where;   /* NULL if there is none */
    const bytes_t *where_attributes; /* the top-level attributes that it reads, ascending */
    size_t where_attribute_count;

    /* SELECT and EXISTS */
    const struct partiql_column *columns; /* as written; none for "*" */
    size_t column_count;
    const struct partiql_column *order;
    size_t order_count;
    uint64_t limit; /* on the items of the whole result; may be 0, or PARTIQL_NO_LIMIT */
    enum partiql_explain explain;
    const struct partiql_shape *shape; /* for partiql_project */

    struct item item;                 /* INSERT; its size and its key are not checked */
    const struct update *update;      /* UPDATE */
    enum partiql_returning returning; /* UPDATE and DELETE */
};

/* `text` is valid UTF-8. `parameters` is the request's array of AttributeValues, or NULL. Finds
 * every fault that needs no schema: ST_INVALID, or ST_MALFORMED for parameters of the wrong shape.
 */
enum status partiql_parse(struct scope *scope, bytes_t text, const struct json *parameters,
                          struct partiql_statement *out);

/* Appends what a SELECT returns for an item to `out`, as a map's payload. Each column is a
 * top-level attribute there. Those that the item lacks are left out, so the map may be empty. */
void partiql_project(const struct partiql_statement *statement, bytes_t attributes,
                     struct buffer *out);

/* Borrows `attributes`. VALUE_NONE if the item has nothing there. */
struct value partiql_column_read(const struct partiql_column *column, bytes_t attributes);

/* A total order, for ORDER BY: negative if `a` comes first when ascending, and 0 only for equal
 * values. Types go BOOL, N, S, B, L, M, SS, NS, BS, NULL, and then VALUE_NONE. Within S, N and B it
 * is the order of keys; documents and sets compare part by part. */
int partiql_compare(struct value a, struct value b);

/* The attributes of a table's or an index's key: those of the partition key come first. */
struct partiql_key {
    const bytes_t *names;
    size_t count;
    size_t partition_count;
};

/* Terms that must all hold, grouped by attribute in the key's order. An attribute has no term, or
 * one KEY_EQUAL, or any of these, in this order: KEY_BEGINS_WITH; KEY_BETWEEN, or a lower bound, an
 * upper bound or both. A later attribute can have terms although an earlier one has none. */
struct partiql_alternative {
    const struct key_term *terms;
    size_t count;
};

/* Every item that meets the condition meets at least one alternative. No two are the same, but
 * they may overlap. None at all means that no item can match; one with no terms, that any can. */
struct partiql_plan {
    const struct partiql_alternative *alternatives;
    size_t count;  /* at most PARTIQL_ALTERNATIVES_MAX */
    size_t fixed;  /* how many of the key's first attributes have KEY_EQUAL in every alternative */
    bool filtered; /* whether the condition asks anything besides the terms */
};

/* `where` may be NULL. NOT and <> narrow nothing. If there would be too many alternatives, it
 * disregards the key's attributes, from the last, until there are not. */
struct partiql_plan partiql_plan(struct arena *arena, const struct condition *where,
                                 const struct partiql_key *key);

/* The key of the one item that the plan names, as a map's payload. ST_INVALID, with DynamoDB's
 * message for writes, if it does not name exactly one. */
enum status partiql_single_key(struct scope *scope, const struct partiql_plan *plan,
                               const struct partiql_key *key, bytes_t *out);

/* The condition under which a write or EXISTS holds, or NULL. INSERT needs the item to be absent,
 * and DELETE lets it be. It takes over the statement's `where`, which can no longer be used. */
enum status partiql_write_condition(struct scope *scope, const struct partiql_statement *statement,
                                    const struct partiql_plan *plan, const struct partiql_key *key,
                                    const struct condition **out);

/* Names, for a message, a part of the statement that only Cleave accepts; NULL if there is none.
 * DynamoDB has no EXPLAIN or LIMIT, and orders only by key attributes, in known partition keys. */
const char *partiql_extension(const struct partiql_statement *statement,
                              const struct partiql_plan *plan, const struct partiql_key *key);
