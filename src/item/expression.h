/* expression.h - DynamoDB's expression language: conditions, updates and projections.
 *
 * Parsing resolves placeholders and finds every fault that needs no item; it gives ST_INVALID with
 * DynamoDB's message. Parsed expressions live in the scope's arena and never change, so any thread
 * may evaluate them.
 */
#pragma once

#include "base/json.h"
#include "item/item.h"

struct branch;
struct placeholders;
struct condition;
struct update;
struct projection;

/* Reads ExpressionAttributeNames and ExpressionAttributeValues: JSON objects, or NULL. */
enum status placeholders_read(struct scope *scope, const struct json *names,
                              const struct json *values, struct placeholders **out);

/* Call it after parsing all of a request's expressions. */
enum status placeholders_check_used(struct scope *scope, const struct placeholders *placeholders);

/* `parameter` names the expression in messages, as "FilterExpression" does. */
enum status condition_parse(struct scope *scope, struct placeholders *placeholders,
                            const char *parameter, bytes_t text, const struct condition **out);

/* An absent item has no attributes. */
bool condition_holds(const struct condition *condition, bytes_t attributes);

enum {
    STEP_WEIGHT = 8 /* of one operator, operand or path; a byte of a constant weighs 1 */
};

/* About the most nanoseconds that it takes for each item, however small. */
size_t condition_weight(const struct condition *condition);

/* Whether any of its paths starts with the attribute `name`. */
bool condition_mentions(const struct condition *condition, bytes_t name);

/* The root of the tree of its paths: see expression/path.h. */
const struct branch *condition_paths(const struct condition *condition);

/* Whether its outermost operator is OR. */
bool condition_is_disjunction(const struct condition *condition);

enum key_operator {
    KEY_EQUAL,
    KEY_LESS,
    KEY_LESS_OR_EQUAL,
    KEY_GREATER,
    KEY_GREATER_OR_EQUAL,
    KEY_BETWEEN,
    KEY_BEGINS_WITH,
};

/* One attribute compared with constants. */
struct key_term {
    bytes_t name;
    enum key_operator comparison;
    struct value value;
    struct value upper; /* for KEY_BETWEEN */
};

struct key_condition {
    const struct key_term *terms; /* all must hold; no two have one name */
    size_t count;
};

/* Knows no schema: the caller matches the terms with the table's key. */
enum status key_condition_parse(struct scope *scope, struct placeholders *placeholders,
                                bytes_t text, struct key_condition *out);

enum status projection_parse(struct scope *scope, struct placeholders *placeholders, bytes_t text,
                             const struct projection **out);

const struct branch *projection_paths(const struct projection *projection);

/* Appends the chosen attributes, which may be none, to `out` as a map's payload. */
void projection_apply(const struct projection *projection, bytes_t attributes, struct buffer *out);

enum status update_parse(struct scope *scope, struct placeholders *placeholders, bytes_t text,
                         const struct update **out);

/* Whether it sets, removes, adds to or deletes from the attribute `name`, or a part of it. */
bool update_changes(const struct update *update, bytes_t name);

/* The size of the constants that it puts in any item, as value_size counts. */
size_t update_size(const struct update *update);

/* Whether it creates an absent item. Only AttributeUpdates that do nothing but DELETE do not. */
bool update_creates(const struct update *update);

/* Every operand is read from `attributes` as they were before. For an absent item, pass its key.
 * ST_INVALID if a path or operand does not suit the item, or the result is too large or deep. */
enum status update_apply(struct scope *scope, const struct update *update, bytes_t attributes,
                         struct item *out);

/* Appends what lies at the update's paths, which may be nothing. Of the item before the update,
 * that is ReturnValues UPDATED_OLD; of the item after it, UPDATED_NEW. */
void update_report(const struct update *update, bytes_t attributes, struct buffer *out);
