/* A key condition is a condition made only of key terms and AND. */
#include "item/expression/parser.h"

#define INVALID_CONDITION "Invalid condition in KeyConditionExpression: "

struct term_list {
    struct key_term *terms;
    size_t count;
};

/* Says why `node` is no key term. */
static enum status refuse_term(struct scope *scope, const struct node *node)
{
    bool ordered_operands = node->kind == NODE_BETWEEN || node->kind == NODE_BEGINS_WITH;
    bool comparison = node->kind >= NODE_EQUAL && node->kind <= NODE_GREATER_OR_EQUAL;
    if (node->kind == NODE_NOT_EQUAL || !(comparison || ordered_operands))
        return fail(scope, ST_INVALID, "Invalid operator used in KeyConditionExpression: %s",
                    node_name(node->kind));
    if (ordered_operands && node->first->kind != NODE_PATH)
        return fail(scope, ST_INVALID,
                    INVALID_CONDITION
                    "%s operator must have the key attribute as its first operand",
                    node_name(node->kind));
    size_t paths = 0;
    for (const struct node *operand = node->first; operand; operand = operand->next) {
        if (!node_is_leaf(operand))
            return fail(scope, ST_INVALID,
                        "KeyConditionExpressions cannot contain nested operations");
        if (operand->kind == NODE_PATH && ++paths > 1)
            return fail(scope, ST_INVALID,
                        INVALID_CONDITION "Multiple attribute names used in one condition");
        if (operand->kind == NODE_PATH && operand->path.length > 1)
            return fail(scope, ST_INVALID,
                        "KeyConditionExpressions cannot have conditions on nested attributes");
    }
    return fail(scope, ST_INVALID, INVALID_CONDITION "No key attribute specified");
}

static enum status add_terms(struct scope *scope, const struct node *node, struct term_list *list)
{
    if (node->kind == NODE_AND) {
        for (const struct node *operand = node->first; operand; operand = operand->next)
            TRY(add_terms(scope, operand, list));
        return ST_OK;
    }
    struct key_term *term = ARENA_PUSH(&scope->arena, list->terms, list->count);
    if (!node_to_key_term(node, term))
        return refuse_term(scope, node);
    for (const struct key_term *other = list->terms; other < term; other++) {
        if (bytes_equal(other->name, term->name))
            return fail(scope, ST_INVALID,
                        "Invalid KeyConditionExpression: KeyConditionExpressions must only contain "
                        "one condition per key");
    }
    return ST_OK;
}

enum status key_condition_parse(struct scope *scope, struct placeholders *placeholders,
                                bytes_t text, struct key_condition *out)
{
    struct node *root;
    TRY(parse_condition_tree(scope, placeholders, "KeyConditionExpression", text, &root));
    struct term_list list = {0};
    TRY(add_terms(scope, root, &list));
    *out = (struct key_condition){list.terms, list.count};
    return ST_OK;
}
