/*   condition   conjunction { OR conjunction }
 *   conjunction factor { AND factor }
 *   factor      NOT factor | "(" condition ")" | call | operand comparator operand
 *               | operand BETWEEN operand AND operand | operand IN "(" operand { "," operand } ")"
 */
#include "item/expression/parser.h"

static struct node *read_condition(struct parser *parser);

static bool read_operand_of(struct parser *parser, struct node *parent)
{
    struct node *operand = parser_operand(parser);
    if (operand)
        node_append(parent, operand);
    return operand != NULL;
}

static struct node *read_comparison(struct parser *parser, struct node *subject)
{
    enum node_kind kind = NODE_EQUAL + (parser->token.kind - TOKEN_EQUAL);
    struct node *node = node_of(&parser->scope->arena, kind, subject, NULL);
    if (!parser_take_operator(parser) ||
        !(kind == NODE_IN ? parser_operand_list : read_operand_of)(parser, node))
        return NULL;
    if (kind == NODE_BETWEEN &&
        !(parser_expect(parser, TOKEN_AND) && read_operand_of(parser, node)))
        return NULL;
    return parser_checked(parser, node);
}

/* A parenthesis may hold a condition or just an operand, which only its end reveals. So an operand
 * that is alone in one is returned as it is, to be compared after it. */
static struct node *read_factor(struct parser *parser)
{
    if (parser->token.kind == TOKEN_NOT) {
        struct node *operand = parser_take_operator(parser) ? read_factor(parser) : NULL;
        return operand ? node_of(&parser->scope->arena, NODE_NOT, operand, NULL) : NULL;
    }
    bool opens_group = parser->previous.kind == TOKEN_OPEN;
    struct node *node = parser->token.kind == TOKEN_OPEN ? parser_group(parser, read_condition)
                                                         : parser_operand(parser);
    if (!node || node->kind >= NODE_EQUAL)
        return node;
    if (parser->token.kind >= TOKEN_EQUAL && parser->token.kind <= TOKEN_IN)
        return read_comparison(parser, node);
    if (node_is_condition(node) || (opens_group && parser->token.kind == TOKEN_CLOSE))
        return node;
    if (node_is_leaf(node))
        return parser_reject(parser);
    parser_note_misuse(parser, node);
    return node;
}

static struct node *read_condition(struct parser *parser)
{
    struct arena *arena = &parser->scope->arena;
    struct node *any = NULL, *all = NULL;
    for (;;) {
        struct node *factor = read_factor(parser);
        if (!factor)
            return NULL;
        all = all ? node_join(arena, NODE_AND, all, factor) : factor;
        if (parser->token.kind != TOKEN_AND) {
            any = any ? node_join(arena, NODE_OR, any, all) : all;
            all = NULL;
            if (parser->token.kind != TOKEN_OR)
                return any;
        }
        if (!parser_take_operator(parser))
            return NULL;
    }
}

enum status parse_condition_tree(struct scope *scope, struct placeholders *placeholders,
                                 const char *parameter, bytes_t text, struct node **out)
{
    struct parser parser;
    *out = parser_start(&parser, scope, placeholders, text) ? read_condition(&parser) : NULL;
    return parser_finish(&parser, parameter);
}

enum status condition_parse(struct scope *scope, struct placeholders *placeholders,
                            const char *parameter, bytes_t text, const struct condition **out)
{
    struct node *root;
    TRY(parse_condition_tree(scope, placeholders, parameter, text, &root));
    return condition_make(scope, root, out);
}
