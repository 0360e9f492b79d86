#include "item/expression/tree.h"

struct path_list {
    struct path **paths;
    size_t count;
};

const char *node_name(enum node_kind kind)
{
    static const char *const names[] = {
        [NODE_VALUE] = "",
        [NODE_PATH] = "",
        [NODE_SIZE] = "size",
        [NODE_PLUS] = "+",
        [NODE_MINUS] = "-",
        [NODE_IF_NOT_EXISTS] = "if_not_exists",
        [NODE_LIST_APPEND] = "list_append",
        [NODE_EXISTS] = "attribute_exists",
        [NODE_NOT_EXISTS] = "attribute_not_exists",
        [NODE_HAS_TYPE] = "attribute_type",
        [NODE_BEGINS_WITH] = "begins_with",
        [NODE_CONTAINS] = "contains",
        [NODE_EQUAL] = "=",
        [NODE_NOT_EQUAL] = "<>",
        [NODE_LESS] = "<",
        [NODE_LESS_OR_EQUAL] = "<=",
        [NODE_GREATER] = ">",
        [NODE_GREATER_OR_EQUAL] = ">=",
        [NODE_BETWEEN] = "BETWEEN",
        [NODE_IN] = "IN",
        [NODE_NOT] = "NOT",
        [NODE_AND] = "AND",
        [NODE_OR] = "OR",
    };
    return names[kind];
}

struct node *node_of(struct arena *arena, enum node_kind kind, struct node *first,
                     struct node *second)
{
    struct node *node = ARENA_NEW(arena, struct node, 1);
    node->kind = kind;
    if (first)
        node_append(node, first);
    if (second)
        node_append(node, second);
    return node;
}

struct node *node_of_value(struct arena *arena, struct value value)
{
    struct node *node = node_of(arena, NODE_VALUE, NULL, NULL);
    node->value = value;
    return node;
}

struct node *node_of_path(struct arena *arena, struct path path)
{
    struct node *node = node_of(arena, NODE_PATH, NULL, NULL);
    node->path = path;
    return node;
}

void node_append(struct node *parent, struct node *operand)
{
    *(parent->last ? &parent->last->next : &parent->first) = operand;
    parent->last = operand;
    parent->count++;
}

struct node *node_join(struct arena *arena, enum node_kind kind, struct node *left,
                       struct node *right)
{
    if (left->kind != kind || left->parenthesised)
        return node_of(arena, kind, left, right);
    node_append(left, right);
    return left;
}

bool node_to_key_term(const struct node *node, struct key_term *out)
{
    static const struct {
        enum node_kind kind;
        enum key_operator straight, mirrored; /* with the attribute first, and second */
    } operators[] = {
        {NODE_EQUAL, KEY_EQUAL, KEY_EQUAL},
        {NODE_LESS, KEY_LESS, KEY_GREATER},
        {NODE_LESS_OR_EQUAL, KEY_LESS_OR_EQUAL, KEY_GREATER_OR_EQUAL},
        {NODE_GREATER, KEY_GREATER, KEY_LESS},
        {NODE_GREATER_OR_EQUAL, KEY_GREATER_OR_EQUAL, KEY_LESS_OR_EQUAL},
        {NODE_BETWEEN, KEY_BETWEEN, KEY_BETWEEN},
        {NODE_BEGINS_WITH, KEY_BEGINS_WITH, KEY_BEGINS_WITH},
    };
    size_t i = 0;
    while (i < COUNT_OF(operators) && operators[i].kind != node->kind)
        i++;
    if (i == COUNT_OF(operators))
        return false;
    bool mirrored = node->first->kind == NODE_VALUE && operators[i].straight < KEY_BETWEEN;
    const struct node *attribute = mirrored ? node->last : node->first;
    const struct node *value = mirrored ? node->first : node->first->next;
    const struct node *upper = node->kind == NODE_BETWEEN ? node->last : NULL;
    if (attribute->kind != NODE_PATH || attribute->path.length > 1 || value->kind != NODE_VALUE ||
        (upper && upper->kind != NODE_VALUE))
        return false;
    *out = (struct key_term){
        .name = attribute->path.steps[0].name,
        .comparison = mirrored ? operators[i].mirrored : operators[i].straight,
        .value = value->value,
        .upper = upper ? upper->value : (struct value){VALUE_NONE},
    };
    return true;
}

static void collect_paths(struct arena *arena, struct node *node, struct path_list *list)
{
    if (node->kind == NODE_PATH)
        *ARENA_PUSH(arena, list->paths, list->count) = &node->path;
    if (node_is_leaf(node))
        return;
    for (struct node *operand = node->first; operand; operand = operand->next)
        collect_paths(arena, operand, list);
}

static size_t weigh(const struct node *node)
{
    if (node_is_leaf(node))
        return STEP_WEIGHT + (node->kind == NODE_VALUE ? node->value.payload.size : 0);
    size_t weight = STEP_WEIGHT;
    for (const struct node *operand = node->first; operand; operand = operand->next)
        weight += weigh(operand);
    return weight;
}

enum status condition_make(struct scope *scope, struct node *root, const struct condition **out)
{
    struct path_list list = {0};
    collect_paths(&scope->arena, root, &list);
    if (list.count > CONDITION_PATHS_MAX)
        return fail(scope, ST_INVALID, "The condition names %zu attributes, but the limit is %d",
                    list.count, CONDITION_PATHS_MAX);
    struct condition *condition = ARENA_NEW(&scope->arena, struct condition, 1);
    condition->root = root;
    condition->paths = path_tree(&scope->arena, list.paths, list.count);
    condition->slot_count = list.count;
    condition->weight = weigh(root);
    *out = condition;
    return ST_OK;
}

enum status update_make(struct scope *scope, struct action *actions, size_t count,
                        struct update **out)
{
    struct path **targets = ARENA_NEW(&scope->arena, struct path *, count);
    struct path_list sources = {0};
    for (size_t i = 0; i < count; i++) {
        targets[i] = &actions[i].target;
        if (actions[i].operand)
            collect_paths(&scope->arena, actions[i].operand, &sources);
    }
    struct update *update = *out = ARENA_NEW(&scope->arena, struct update, 1);
    update->actions = actions;
    update->count = count;
    update->sources = path_tree(&scope->arena, sources.paths, sources.count);
    update->source_count = sources.count;
    return path_tree_disjoint(scope, targets, count, &update->targets);
}

enum status projection_make(struct scope *scope, struct path *paths, size_t count,
                            const struct projection **out)
{
    struct path **list = path_pointers(&scope->arena, paths, count);
    struct projection *projection = ARENA_NEW(&scope->arena, struct projection, 1);
    *out = projection;
    return path_tree_disjoint(scope, list, count, &projection->paths);
}
