/* Lines: a statement, and its parameters. */
#include "item/partiql.h"

#include "fuzz.h"
#include "item/utf8.h"

static void plan(struct scope *scope, const struct partiql_statement *statement, struct item item)
{
    const bytes_t names[] = {BYTES("s"), BYTES("n"), BYTES("b")};
    struct partiql_key key = {names, COUNT_OF(names), .partition_count = 1};
    struct partiql_plan plan = partiql_plan(&scope->arena, statement->where, &key);
    if (statement->where && condition_holds(statement->where, item.attributes))
        assert(plan.count > 0);
    (void)partiql_extension(statement, &plan, &key);
    bytes_t single;
    const struct condition *condition;
    if (statement->verb != PARTIQL_SELECT &&
        (statement->verb == PARTIQL_INSERT ||
         partiql_single_key(scope, &plan, &key, &single) == ST_OK) &&
        partiql_write_condition(scope, statement, &plan, &key, &condition) == ST_OK && condition)
        (void)condition_holds(condition, item.attributes);
}

void fuzz_one(struct scope *scope, bytes_t input)
{
    bytes_t text = fuzz_line(scope, &input);
    const struct json *parameters;
    struct partiql_statement statement;
    if (json_parse(scope, input, &parameters) != ST_OK || parameters->type != JSON_ARRAY)
        parameters = NULL;
    if (!utf8_valid(text) || partiql_parse(scope, text, parameters, &statement) != ST_OK)
        return;

    struct item item = fuzz_item(scope), after;
    struct buffer out = {.arena = &scope->arena};
    if (statement.verb == PARTIQL_SELECT) {
        partiql_project(&statement, item.attributes, &out);
        fuzz_check_item(scope, item_of(buffer_bytes(&out)));
    }
    if (statement.verb == PARTIQL_INSERT)
        fuzz_check_item(scope, statement.item);
    if (statement.verb == PARTIQL_UPDATE &&
        update_apply(scope, statement.update, item.attributes, &after) == ST_OK)
        fuzz_check_item(scope, after);
    plan(scope, &statement, item);
}
