/* expressions.h - the members of a request that hold expressions, and their legacy forms. */
#pragma once

#include "base/buffer.h"
#include "item/expression.h"

/* What an operation takes, in the order in which messages list them. Each list ends with NULL. */
struct expression_members {
    const char *legacy[6];
    const char *expressions[4];
    /* Those that may use ExpressionAttributeValues. With none, that member is ignored. */
    const char *valued[3];
    bool terse; /* the message for values without an expression does not name those */
};

struct expressions {
    struct scope *scope;
    const struct json *object;
    struct placeholders *placeholders; /* NULL if the object has no expression */
};

/* Refuses a mixture of the two forms, and placeholders without an expression. Reads those. */
enum status expressions_begin(struct scope *scope, const struct json *object,
                              const struct expression_members *members, struct expressions *out);

/* Each argument lists members. */
enum status expressions_refuse_mixture(struct scope *scope, const char *legacy,
                                       const char *expressions);

/* The member's text, or NULL if it is absent. Its type has been checked. */
static inline const struct json *expressions_text(const struct expressions *expressions,
                                                  const char *member)
{
    return expressions->placeholders ? json_get(expressions->object, member) : NULL;
}

/* Each gives NULL if its member is absent. None reads a legacy member. */
enum status expressions_condition(struct expressions *expressions, const char *member,
                                  const struct condition **out);
enum status expressions_update(struct expressions *expressions, const struct update **out);
enum status expressions_projection(struct expressions *expressions, const struct projection **out);

/* Refuses placeholders that no expression used. */
enum status expressions_end(struct expressions *expressions);

/* All of the above, for an object that takes only ProjectionExpression or AttributesToGet. */
enum status projection_read(struct scope *scope, const struct json *object,
                            const struct projection **out);

/* Writes an item as one JSON value. `projection` may be NULL; `scratch` is reused. */
void projection_to_json(struct buffer *out, const struct projection *projection, bytes_t attributes,
                        struct buffer *scratch);
