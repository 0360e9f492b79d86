/* Turns terms into nodes. Functions that return NULL have put the reason in the scope. */
#include "item/partiql/translate.h"

#include "item/expression/check.h"

enum status term_refuse(const struct reader *reader, const struct term *term, const char *format,
                        ...)
{
    struct arena *arena = &reader->scope->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *fault = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return fail(reader->scope, ST_INVALID, "%s at %s", fault,
                lexeme_place(arena, reader->text, term->lexeme));
}

/* The operator, or the function that is called; NODE_VALUE if it is neither, or unknown. */
static enum node_kind operation_of(const struct term *term)
{
    if (term->kind == TERM_OPERATOR)
        return term->operation;
    for (enum node_kind kind = NODE_SIZE; term->kind == TERM_CALL && kind <= NODE_CONTAINS;
         kind++) {
        if (ascii_is_word(term->lexeme->text, node_name(kind)))
            return kind;
    }
    return NODE_VALUE;
}

static bool is_condition(const struct term *term)
{
    return term->kind == TERM_IS || operation_of(term) >= NODE_EXISTS;
}

static struct node *refuse_operand(const struct reader *reader, const struct term *term)
{
    bytes_t text = term->lexeme->text;
    if (term->kind != TERM_CALL || operation_of(term) != NODE_VALUE) {
        term_refuse(reader, term, "Unsupported use of %.*s", BYTES_ARG(text));
        return NULL;
    }
    struct buffer name = {.arena = &reader->scope->arena};
    for (size_t i = 0; i < text.size; i++)
        buffer_append_byte(&name, ascii_lower(text.data[i]));
    term_refuse(reader, term, "Unrecognized function: %s", buffer_text(&name));
    return NULL;
}

static struct node *checked(const struct reader *reader, struct node *node)
{
    return node && node_check(reader->scope, node) == ST_OK ? node : NULL;
}

static struct node *to_operand(const struct reader *reader, const struct term *term,
                               bool in_update);

/* Appends `terms`, and those that follow it, as operands of `node`. */
static struct node *with_operands(const struct reader *reader, struct node *node,
                                  const struct term *terms)
{
    for (; terms; terms = terms->next) {
        struct node *operand = to_operand(reader, terms, node_kind_in_updates(node->kind));
        if (!operand)
            return NULL;
        node_append(node, operand);
    }
    return checked(reader, node);
}

static struct node *to_operation(const struct reader *reader, const struct term *term)
{
    return with_operands(reader, node_of(&reader->scope->arena, operation_of(term), NULL, NULL),
                         term->first);
}

static struct node *to_operand(const struct reader *reader, const struct term *term, bool in_update)
{
    struct arena *arena = &reader->scope->arena;
    if (term->kind == TERM_PATH)
        return node_of_path(arena, term->path);
    if (term_is_constant(term)) {
        struct node *node = node_of(arena, NODE_VALUE, NULL, NULL);
        return term_to_value(reader, term, &node->value) == ST_OK ? node : NULL;
    }
    enum node_kind kind = operation_of(term);
    bool allowed = in_update ? node_kind_in_updates(kind) : kind == NODE_SIZE;
    return allowed ? to_operation(reader, term) : refuse_operand(reader, term);
}

static struct node *to_type_test(const struct reader *reader, const struct term *subject,
                                 unsigned types)
{
    struct arena *arena = &reader->scope->arena;
    struct node *any = node_of(arena, NODE_OR, NULL, NULL);
    for (enum value_type type = VALUE_NONE; type <= VALUE_M; type++) {
        if (!(types & 1U << type))
            continue;
        struct node *operand = to_operand(reader, subject, false);
        if (!operand)
            return NULL;
        struct value name = {VALUE_S, bytes_of(value_type_name(type))};
        node_append(any, type == VALUE_NONE
                             ? node_of(arena, NODE_NOT_EXISTS, operand, NULL)
                             : node_of(arena, NODE_HAS_TYPE, operand, node_of_value(arena, name)));
    }
    return any;
}

static struct node *to_membership(const struct reader *reader, const struct term *term)
{
    struct arena *arena = &reader->scope->arena;
    struct node *subject = to_operand(reader, term->first, false);
    if (!subject)
        return NULL;
    struct node *node = node_of(arena, NODE_IN, subject, NULL);
    const struct term *list = term->last;
    if (list->kind == TERM_LIST || list->kind == TERM_BAG)
        return with_operands(reader, node, list->first);
    struct value values = list->kind == TERM_PARAMETER ? list->parameter->value : (struct value){0};
    if (values.type < VALUE_SS || values.type == VALUE_M) {
        term_refuse(reader, list, "The right side of IN must be a list");
        return NULL;
    }
    for (struct value value; value_next(&values.payload, &value);)
        node_append(node, node_of_value(arena, value));
    return checked(reader, node);
}

static bool is_boolean(const struct term *term, bool *out)
{
    if (term->kind == TERM_PARAMETER && term->parameter->value.type == VALUE_BOOL)
        *out = term->parameter->value.payload.data[0];
    else if (term->kind == TERM_BOOLEAN)
        *out = term->boolean;
    else
        return false;
    return true;
}

static struct node *to_condition(const struct reader *reader, const struct term *term);

/* Besides two operands, = and <> may compare MISSING with a path, or a condition with a boolean. */
static struct node *to_equality(const struct reader *reader, const struct term *term)
{
    bool swap = term->first->kind == TERM_MISSING || is_condition(term->last);
    const struct term *subject = swap ? term->last : term->first;
    const struct term *other = swap ? term->first : term->last;
    bool wanted = true;
    struct node *node;
    if (other->kind == TERM_MISSING)
        node = to_type_test(reader, subject, TYPE_BIT(NONE));
    else if (is_condition(subject) && is_boolean(other, &wanted))
        node = to_condition(reader, subject);
    else
        return to_operation(reader, term);
    bool negated = wanted != (term->operation == NODE_EQUAL);
    return node && negated ? node_of(&reader->scope->arena, NODE_NOT, node, NULL) : node;
}

/* An operand on its own holds if it is TRUE. */
static struct node *to_truth_test(const struct reader *reader, const struct term *term)
{
    struct arena *arena = &reader->scope->arena;
    struct node *operand = to_operand(reader, term, false);
    if (!operand)
        return NULL;
    if (operand->kind == NODE_PATH ||
        (operand->kind == NODE_VALUE && operand->value.type == VALUE_BOOL))
        return node_of(arena, NODE_EQUAL, operand,
                       node_of_value(arena, (struct value){VALUE_BOOL, BYTES("\1")}));
    term_refuse(reader, term, "Expected a condition");
    return NULL;
}

static struct node *to_condition(const struct reader *reader, const struct term *term)
{
    if (term->kind == TERM_IS)
        return to_type_test(reader, term->first, term->types);
    enum node_kind kind = operation_of(term);
    if (kind < NODE_EXISTS)
        return to_truth_test(reader, term);
    if (kind == NODE_EQUAL || kind == NODE_NOT_EQUAL)
        return to_equality(reader, term);
    if (kind < NODE_NOT)
        return kind == NODE_IN ? to_membership(reader, term) : to_operation(reader, term);
    struct node *node = node_of(&reader->scope->arena, kind, NULL, NULL);
    for (const struct term *part = term->first; part; part = part->next) {
        struct node *operand = to_condition(reader, part);
        if (!operand)
            return NULL;
        node_append(node, operand);
    }
    return node;
}

enum status term_to_condition(const struct reader *reader, const struct term *term,
                              const struct condition **out)
{
    struct node *root = to_condition(reader, term);
    return root ? condition_make(reader->scope, root, out) : ST_INVALID;
}

static enum status to_set_change(const struct reader *reader, const struct term *call,
                                 const char *name, struct action *action)
{
    if (call->count != 2)
        return term_refuse(reader, call, "%s must have exactly two arguments", name);
    if (call->first->kind != TERM_PATH || !path_equal(&call->first->path, &action->target))
        return term_refuse(reader, call, "The first argument to %s must equal the assignment value",
                           name);
    struct value set = {VALUE_NONE};
    if (term_is_constant(call->last))
        TRY(term_to_value(reader, call->last, &set));
    /* DynamoDB points at the first argument. */
    if (value_type_of_members(set.type) == VALUE_NONE)
        return term_refuse(reader, call->first,
                           "The second argument to %s must be a value with type SET", name);
    action->operand = node_of_value(&reader->scope->arena, set);
    return ST_OK;
}

enum status term_to_action(const struct reader *reader, const struct term *term,
                           struct action *action)
{
    static const char *const functions[] = {
        [ACTION_ADD] = "SET_ADD", [ACTION_DELETE] = "SET_DELETE"};
    for (action->kind = ACTION_ADD; action->kind <= ACTION_DELETE; action->kind++) {
        if (term->kind == TERM_CALL && ascii_is_word(term->lexeme->text, functions[action->kind]))
            return to_set_change(reader, term, functions[action->kind], action);
    }
    action->kind = ACTION_SET;
    action->operand = to_operand(reader, term, true);
    return action->operand ? ST_OK : ST_INVALID;
}
