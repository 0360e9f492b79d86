/* Lines: an expression, its ExpressionAttributeValues, and its ExpressionAttributeNames. */
#include "item/expression.h"

#include "fuzz.h"
#include "item/utf8.h"

void fuzz_one(struct scope *scope, bytes_t input)
{
    bytes_t text = fuzz_line(scope, &input);
    const struct json *values = NULL, *names = NULL;
    struct placeholders *placeholders;
    if (json_parse(scope, fuzz_line(scope, &input), &values) != ST_OK ||
        values->type != JSON_OBJECT)
        values = NULL;
    if (json_parse(scope, input, &names) != ST_OK || names->type != JSON_OBJECT)
        names = NULL;
    if (!utf8_valid(text) || placeholders_read(scope, names, values, &placeholders) != ST_OK)
        return;

    struct item item = fuzz_item(scope), after;
    struct buffer out = {.arena = &scope->arena};
    const struct condition *condition;
    const struct projection *projection;
    const struct update *update;
    struct key_condition key_condition;
    (void)key_condition_parse(scope, placeholders, text, &key_condition);
    if (condition_parse(scope, placeholders, "FilterExpression", text, &condition) == ST_OK) {
        (void)condition_holds(condition, item.attributes);
        (void)condition_holds(condition, BYTES(""));
    }
    if (projection_parse(scope, placeholders, text, &projection) == ST_OK)
        projection_apply(projection, item.attributes, &out);
    if (update_parse(scope, placeholders, text, &update) == ST_OK &&
        update_apply(scope, update, item.attributes, &after) == ST_OK) {
        fuzz_check_item(scope, after);
        update_report(update, after.attributes, &out);
    }
    fuzz_check_item(scope, item_of(buffer_bytes(&out)));
    (void)placeholders_check_used(scope, placeholders);
}
