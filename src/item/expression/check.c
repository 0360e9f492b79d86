#include "item/expression/check.h"

#include <assert.h>

#include "base/base64.h"
#include "item/number.h"

#define ORDERED_TYPES (TYPE_BIT(S) | TYPE_BIT(N) | TYPE_BIT(B))

size_t function_arity(enum node_kind kind)
{
    static const uint8_t arities[NODE_OR + 1] = {
        [NODE_SIZE] = 1,        [NODE_IF_NOT_EXISTS] = 2, [NODE_LIST_APPEND] = 2,
        [NODE_EXISTS] = 1,      [NODE_NOT_EXISTS] = 1,    [NODE_HAS_TYPE] = 2,
        [NODE_BEGINS_WITH] = 2, [NODE_CONTAINS] = 2,
    };
    return arities[kind];
}

/* VALUE_NONE if only an item can tell. */
static enum value_type known_type(const struct node *node)
{
    switch (node->kind) {
    case NODE_VALUE:
        return node->value.type;
    case NODE_SIZE:
    case NODE_PLUS:
    case NODE_MINUS:
        return VALUE_N;
    case NODE_LIST_APPEND:
        return VALUE_L;
    default:
        return VALUE_NONE;
    }
}

static unsigned allowed_types(enum node_kind kind)
{
    switch (kind) {
    case NODE_SIZE:
        return ~(TYPE_BIT(N) | TYPE_BIT(BOOL) | TYPE_BIT(NULL));
    case NODE_PLUS:
    case NODE_MINUS:
        return TYPE_BIT(N);
    case NODE_LIST_APPEND:
        return TYPE_BIT(L);
    case NODE_BEGINS_WITH:
        return TYPE_BIT(S) | TYPE_BIT(B);
    default:
        return kind >= NODE_LESS && kind <= NODE_BETWEEN ? ORDERED_TYPES : ~0U;
    }
}

static enum status refuse_type(struct scope *scope, const struct node *node, const char *type)
{
    return fail(scope, ST_INVALID,
                "Incorrect operand type for operator or function; operator or function: %s, "
                "operand type: %s",
                node_name(node->kind), type);
}

static enum status check_count(struct scope *scope, const struct node *node)
{
    if (function_arity(node->kind) && node->count != function_arity(node->kind))
        return fail(scope, ST_INVALID,
                    "Incorrect number of operands for operator or function; operator or function: "
                    "%s, number of operands: %zu",
                    node_name(node->kind), node->count);
    if (node->kind == NODE_IN && node->count - 1 > IN_OPERANDS_MAX)
        return fail(scope, ST_INVALID,
                    "The IN operator is provided with too many operands; number of operands: %zu",
                    node->count - 1);
    return ST_OK;
}

static enum status check_first(struct scope *scope, const struct node *node)
{
    const struct node *first = node->first;
    if (first->kind != NODE_PATH) {
        if (node->kind != NODE_EXISTS && node->kind != NODE_NOT_EXISTS &&
            node->kind != NODE_IF_NOT_EXISTS)
            return ST_OK;
        return fail(scope, ST_INVALID,
                    "Operator or function requires a document path; operator or function: %s",
                    node_name(node->kind));
    }
    for (const struct node *other = first->next; other && node_is_condition(node);
         other = other->next) {
        if (other->kind == NODE_PATH && path_equal(&first->path, &other->path))
            return fail(scope, ST_INVALID,
                        "The first operand must be distinct from the remaining operands for this "
                        "operator or function; operator: %s, first operand: %s",
                        node_name(node->kind), path_describe(&scope->arena, &first->path));
    }
    return ST_OK;
}

static enum status check_type_name(struct scope *scope, const struct node *node)
{
    const struct node *name = node->last;
    if (name->kind == NODE_PATH)
        return refuse_type(scope, node, "{NS,SS,L,BS,N,M,B,BOOL,NULL,S}");
    if (known_type(name) == VALUE_NONE)
        return ST_OK;
    if (known_type(name) != VALUE_S)
        return refuse_type(scope, node, value_type_name(known_type(name)));
    if (value_type_named(name->value.payload) != VALUE_NONE)
        return ST_OK;
    return fail(scope, ST_INVALID,
                "Invalid attribute type name found; type: %.*s, valid types: "
                "{B,NULL,SS,BOOL,L,BS,N,NS,S,M}",
                BYTES_ARG(name->value.payload));
}

static const char *describe_bound(struct arena *arena, struct value bound)
{
    struct buffer text = {.arena = arena};
    buffer_printf(&text, "AttributeValue: {%s:", value_type_name(bound.type));
    if (bound.type == VALUE_N)
        number_to_text(bound.payload, &text);
    else
        (bound.type == VALUE_B ? base64_encode : buffer_append)(&text, bound.payload);
    buffer_append_byte(&text, '}');
    return buffer_text(&text);
}

static enum status check_bounds(struct scope *scope, const struct node *low,
                                const struct node *high)
{
    if (low->kind != NODE_VALUE || high->kind != NODE_VALUE || low->value.type == VALUE_NONE ||
        high->value.type == VALUE_NONE)
        return ST_OK;
    bool same_type = low->value.type == high->value.type;
    if (same_type && bytes_compare(low->value.payload, high->value.payload) <= 0)
        return ST_OK;
    return fail(
        scope, ST_INVALID,
        "The BETWEEN operator requires %s; lower bound operand: %s, upper bound operand: %s",
        same_type ? "upper bound to be greater than or equal to lower bound"
                  : "same data type for lower and upper bounds",
        describe_bound(&scope->arena, low->value), describe_bound(&scope->arena, high->value));
}

enum status node_check(struct scope *scope, const struct node *node)
{
    TRY(check_count(scope, node));
    TRY(check_first(scope, node));
    for (const struct node *operand = node->first; operand; operand = operand->next) {
        enum value_type type = known_type(operand);
        if (type != VALUE_NONE && !(allowed_types(node->kind) & 1U << type))
            return refuse_type(scope, node, value_type_name(type));
    }
    if (node->kind == NODE_HAS_TYPE)
        return check_type_name(scope, node);
    if (node->kind != NODE_BETWEEN)
        return ST_OK;
    assert(node->first && node->first->next);
    return check_bounds(scope, node->first->next, node->last);
}
