/*   update   section { section }
 *   section  SET path "=" sum { "," ... } | REMOVE path { "," ... }
 *            | ADD path :value { "," ... } | DELETE path :value { "," ... }
 */
#include "item/expression/parser.h"

struct action_list {
    struct action *actions;
    size_t count;
};

static void check_constant(struct parser *parser, enum action_kind kind, enum value_type type)
{
    static const char *const refused[VALUE_M + 1] = {
        [VALUE_S] = "STRING",  [VALUE_N] = "NUMBER", [VALUE_B] = "BINARY", [VALUE_BOOL] = "BOOLEAN",
        [VALUE_NULL] = "NULL", [VALUE_L] = "LIST",   [VALUE_M] = "MAP",
    };
    /* DynamoDB names the types of ADD for DELETE too. */
    if (refused[type] && !(kind == ACTION_ADD && type == VALUE_N))
        parser_note(parser, FAULT_ACTION,
                    "Incorrect operand type for operator or function; operator: %s, operand type: "
                    "%s, typeSet: ALLOWED_FOR_ADD_OPERAND",
                    lexer_keyword(TOKEN_SET + kind), refused[type]);
}

static bool read_action(struct parser *parser, struct action *action)
{
    if (!parser_path(parser, &action->target))
        return false;
    if (action->kind == ACTION_REMOVE)
        return true;
    if (action->kind == ACTION_SET) {
        action->operand = parser_expect(parser, TOKEN_EQUAL) ? parser_sum(parser) : NULL;
        return action->operand != NULL;
    }
    if (parser->token.kind != TOKEN_VALUE_PLACEHOLDER)
        return parser_reject(parser);
    action->operand = parser_operand(parser);
    check_constant(parser, action->kind, action->operand->value.type);
    return true;
}

static bool read_sections(struct parser *parser, struct action_list *list)
{
    bool seen[ACTION_DELETE + 1] = {false};
    do {
        enum token_kind keyword = parser->token.kind;
        if (keyword < TOKEN_SET)
            return parser_reject(parser);
        enum action_kind kind = ACTION_SET + (keyword - TOKEN_SET);
        if (seen[kind])
            parser_note(parser, FAULT_SECTION,
                        "The \"%s\" section can only be used once in an update expression;",
                        lexer_keyword(keyword));
        seen[kind] = true;
        parser_advance(parser);
        do {
            struct action *action = ARENA_PUSH(&parser->scope->arena, list->actions, list->count);
            action->kind = kind;
            if (!read_action(parser, action))
                return false;
        } while (parser_accept(parser, TOKEN_COMMA));
    } while (parser->token.kind != TOKEN_END);
    return true;
}

enum status update_parse(struct scope *scope, struct placeholders *placeholders, bytes_t text,
                         const struct update **out)
{
    struct parser parser;
    struct action_list list = {0};
    struct update *update = NULL;
    bool started = parser_start(&parser, scope, placeholders, text);
    parser.in_update = true;
    if (started && read_sections(&parser, &list))
        parser_note_status(&parser, FAULT_PATHS,
                           update_make(scope, list.actions, list.count, &update));
    *out = update;
    return parser_finish(&parser, "UpdateExpression");
}
