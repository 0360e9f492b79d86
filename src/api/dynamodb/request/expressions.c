#include "api/dynamodb/request/expressions.h"

#include "item/legacy.h"
#include "item/value_json.h"

static bool has_any(const struct json *object, const char *const *members)
{
    for (; *members; members++) {
        if (json_get(object, *members))
            return true;
    }
    return false;
}

static const char *list_present(struct arena *arena, const struct json *object,
                                const char *const *members)
{
    struct buffer list = {.arena = arena};
    for (; *members; members++) {
        if (json_get(object, *members))
            buffer_printf(&list, "%s%s", list.size ? ", " : "", *members);
    }
    return buffer_text(&list);
}

static enum status refuse_idle_values(struct scope *scope, const struct expression_members *members)
{
    const char *rule = "ExpressionAttributeValues can only be specified when using expressions";
    const char *const *valued = members->valued;
    if (members->terse)
        return fail(scope, ST_INVALID, "%s", rule);
    if (!valued[1])
        return fail(scope, ST_INVALID, "%s: %s is null", rule, valued[0]);
    return fail(scope, ST_INVALID, "%s: %s and %s are null", rule, valued[0], valued[1]);
}

enum status expressions_refuse_mixture(struct scope *scope, const char *legacy,
                                       const char *expressions)
{
    return fail(scope, ST_INVALID,
                "Can not use both expression and non-expression parameters in the same "
                "request: Non-expression parameters: {%s} Expression parameters: {%s}",
                legacy, expressions);
}

enum status expressions_begin(struct scope *scope, const struct json *object,
                              const struct expression_members *members, struct expressions *out)
{
    *out = (struct expressions){.scope = scope, .object = object};
    bool any = false;
    for (const char *const *member = members->expressions; *member; member++) {
        const struct json *text = json_get(object, *member);
        if (text)
            TRY(value_json_expect(scope, text, JSON_STRING, *member));
        any |= text != NULL;
    }
    if (any && has_any(object, members->legacy))
        return expressions_refuse_mixture(
            scope, list_present(&scope->arena, object, members->legacy),
            list_present(&scope->arena, object, members->expressions));
    const struct json *names = json_get(object, "ExpressionAttributeNames");
    const struct json *values =
        members->valued[0] ? json_get(object, "ExpressionAttributeValues") : NULL;
    if (names && !any)
        return fail(scope, ST_INVALID,
                    "ExpressionAttributeNames can only be specified when using expressions");
    if (values && !has_any(object, members->valued))
        return refuse_idle_values(scope, members);
    return any ? placeholders_read(scope, names, values, &out->placeholders) : ST_OK;
}

enum status expressions_condition(struct expressions *expressions, const char *member,
                                  const struct condition **out)
{
    *out = NULL;
    const struct json *text = expressions_text(expressions, member);
    if (!text)
        return ST_OK;
    return condition_parse(expressions->scope, expressions->placeholders, member, text->string,
                           out);
}

enum status expressions_update(struct expressions *expressions, const struct update **out)
{
    *out = NULL;
    const struct json *text = expressions_text(expressions, "UpdateExpression");
    if (!text)
        return ST_OK;
    return update_parse(expressions->scope, expressions->placeholders, text->string, out);
}

enum status expressions_projection(struct expressions *expressions, const struct projection **out)
{
    *out = NULL;
    const struct json *text = expressions_text(expressions, "ProjectionExpression");
    if (!text)
        return ST_OK;
    return projection_parse(expressions->scope, expressions->placeholders, text->string, out);
}

enum status expressions_end(struct expressions *expressions)
{
    if (!expressions->placeholders)
        return ST_OK;
    return placeholders_check_used(expressions->scope, expressions->placeholders);
}

enum status projection_read(struct scope *scope, const struct json *object,
                            const struct projection **out)
{
    static const struct expression_members members = {.legacy = {"AttributesToGet"},
                                                      .expressions = {"ProjectionExpression"}};
    struct expressions expressions;
    TRY(expressions_begin(scope, object, &members, &expressions));
    if (!expressions.placeholders)
        return legacy_attributes_to_get(scope, json_get(object, "AttributesToGet"), out);
    TRY(expressions_projection(&expressions, out));
    return expressions_end(&expressions);
}

void projection_to_json(struct buffer *out, const struct projection *projection, bytes_t attributes,
                        struct buffer *scratch)
{
    if (projection) {
        scratch->size = 0;
        projection_apply(projection, attributes, scratch);
        attributes = buffer_bytes(scratch);
    }
    attributes_to_json(out, attributes);
}
