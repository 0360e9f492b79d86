/* Evaluates conditions. A missing operand, or one of the wrong type, makes a test false. */
#include "item/expression/tree.h"
#include "item/number.h"
#include "item/utf8.h"

static struct value size_of(struct value value, char room[CLEAVE_NUMBER_SIZE_MAX])
{
    size_t size;
    if (value.type == VALUE_S)
        size = utf8_utf16_length(value.payload);
    else if (value.type == VALUE_B)
        size = value.payload.size;
    else if (value.type >= VALUE_SS)
        size = value_count(value);
    else
        return (struct value){VALUE_NONE};
    return (struct value){VALUE_N, number_from_count(size, room)};
}

static struct value leaf_value(const struct node *node, const struct value *slots)
{
    if (node->kind == NODE_PATH)
        return slots[node->path.slot];
    return node->kind == NODE_VALUE ? node->value : (struct value){VALUE_NONE};
}

static struct value operand_value(const struct node *node, const struct value *slots,
                                  char room[CLEAVE_NUMBER_SIZE_MAX])
{
    if (node->kind == NODE_SIZE)
        return size_of(leaf_value(node->first, slots), room);
    return leaf_value(node, slots);
}

static bool is_text_pair(struct value a, struct value b)
{
    return a.type == b.type && (a.type == VALUE_S || a.type == VALUE_B);
}

static bool contains(struct value whole, struct value part)
{
    if (is_text_pair(whole, part))
        return part.payload.size == 0 ||
               (whole.payload.data && memmem(whole.payload.data, whole.payload.size,
                                             part.payload.data, part.payload.size));
    if (whole.type < VALUE_SS || whole.type == VALUE_M)
        return false;
    for (struct value element; value_next(&whole.payload, &element);) {
        if (value_equal(element, part))
            return true;
    }
    return false;
}

static bool compare(enum node_kind kind, struct value a, struct value b)
{
    switch (kind) {
    case NODE_EQUAL:
        return a.type != VALUE_NONE && value_equal(a, b);
    case NODE_NOT_EQUAL:
        return a.type == VALUE_NONE || !value_equal(a, b);
    case NODE_HAS_TYPE:
        return a.type != VALUE_NONE && b.type == VALUE_S && a.type == value_type_named(b.payload);
    case NODE_BEGINS_WITH:
        return is_text_pair(a, b) && bytes_has_prefix(a.payload, b.payload);
    case NODE_CONTAINS:
        return contains(a, b);
    default:
        break;
    }
    if (a.type != b.type || !value_type_ordered(a.type))
        return false;
    int order = bytes_compare(a.payload, b.payload);
    if (order == 0)
        return kind == NODE_LESS_OR_EQUAL || kind == NODE_GREATER_OR_EQUAL;
    return (order < 0) == (kind == NODE_LESS || kind == NODE_LESS_OR_EQUAL);
}

/* Kept apart so that its scratch space is not on the stack at every level of `holds`. */
__attribute__((noinline)) static bool test(const struct node *node, const struct value *slots)
{
    char subject_room[CLEAVE_NUMBER_SIZE_MAX], room[CLEAVE_NUMBER_SIZE_MAX];
    struct value subject = operand_value(node->first, slots, subject_room);
    const struct node *other = node->first->next;
    switch (node->kind) {
    case NODE_EXISTS:
        return subject.type != VALUE_NONE;
    case NODE_NOT_EXISTS:
        return subject.type == VALUE_NONE;
    case NODE_BETWEEN:
        return compare(NODE_GREATER_OR_EQUAL, subject, operand_value(other, slots, room)) &&
               compare(NODE_LESS_OR_EQUAL, subject, operand_value(node->last, slots, room));
    case NODE_IN:
        while (other && !compare(NODE_EQUAL, subject, operand_value(other, slots, room)))
            other = other->next;
        return other != NULL;
    default:
        return compare(node->kind, subject, operand_value(other, slots, room));
    }
}

static bool holds(const struct node *node, const struct value *slots)
{
    if (node->kind < NODE_NOT)
        return test(node, slots);
    if (node->kind == NODE_NOT)
        return !holds(node->first, slots);
    bool decisive = node->kind == NODE_OR;
    for (const struct node *operand = node->first; operand; operand = operand->next) {
        if (holds(operand, slots) == decisive)
            return decisive;
    }
    return !decisive;
}

bool condition_holds(const struct condition *condition, bytes_t attributes)
{
    struct value slots[condition->slot_count + 1];
    path_tree_read(&condition->paths, (struct value){VALUE_M, attributes}, slots);
    return holds(condition->root, slots);
}

size_t condition_weight(const struct condition *condition)
{
    return condition->weight;
}

bool condition_mentions(const struct condition *condition, bytes_t name)
{
    return path_tree_has(&condition->paths, name);
}

const struct branch *condition_paths(const struct condition *condition)
{
    return &condition->paths;
}

bool condition_is_disjunction(const struct condition *condition)
{
    return condition->root->kind == NODE_OR;
}
