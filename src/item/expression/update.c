/* Applies updates: works out every operand, then copies the item once, changing it on the way. */
#include "item/expression/tree.h"
#include "item/number.h"
#include "item/set.h"

enum {
    /* No item within the limit takes this much to store. Stopping here bounds the memory of an
     * update that copies a large attribute many times. */
    STORED_SIZE_MAX = 5 * ITEM_SIZE_MAX,
    GROWTH_ROOM = 64
};

struct change {
    struct scope *scope;
    const struct update *update;
    struct value *sources;  /* by slot */
    struct value *operands; /* by action */
    struct buffer out;
};

static enum status refuse_size(struct change *change)
{
    return fail(change->scope, ST_INVALID,
                "Item size to update has exceeded the maximum allowed size");
}

static enum status check_type(struct change *change, enum value_type type, enum value_type wanted)
{
    if (type == wanted)
        return ST_OK;
    return fail(change->scope, ST_INVALID, "%s",
                change->update->legacy
                    ? "Type mismatch for attribute to update"
                    : "An operand in the update expression has an incorrect data type");
}

/* Replaces if_not_exists with the operand that it chooses. */
static const struct node *choose(const struct change *change, const struct node *node)
{
    while (node->kind == NODE_IF_NOT_EXISTS)
        node =
            change->sources[node->first->path.slot].type != VALUE_NONE ? node->first : node->last;
    return node;
}

static enum status evaluate(struct change *change, const struct node *node, struct value *out);

/* Nested calls all append to one buffer, so no element is copied twice. */
static enum status append_lists(struct change *change, const struct node *call, struct buffer *list,
                                struct value *scratch)
{
    for (const struct node *operand = call->first; operand; operand = operand->next) {
        const struct node *chosen = choose(change, operand);
        if (chosen->kind == NODE_LIST_APPEND) {
            TRY(append_lists(change, chosen, list, scratch));
            continue;
        }
        TRY(evaluate(change, chosen, scratch));
        TRY(check_type(change, scratch->type, VALUE_L));
        if (list->size + scratch->payload.size > STORED_SIZE_MAX)
            return refuse_size(change);
        buffer_append(list, scratch->payload);
    }
    return ST_OK;
}

static enum status evaluate_lists(struct change *change, const struct node *call, struct value *out)
{
    struct buffer *list = ARENA_NEW(&change->scope->arena, struct buffer, 1);
    list->arena = &change->scope->arena;
    TRY(append_lists(change, call, list, out));
    out->type = VALUE_L;
    out->payload = buffer_bytes(list);
    return ST_OK;
}

static enum status evaluate_sum(struct change *change, const struct node *sum, struct value *out)
{
    TRY(evaluate(change, sum->first, out));
    TRY(check_type(change, out->type, VALUE_N));
    bytes_t left = out->payload;
    TRY(evaluate(change, sum->last, out));
    TRY(check_type(change, out->type, VALUE_N));
    return (sum->kind == NODE_PLUS ? number_add : number_subtract)(change->scope, left,
                                                                   out->payload, &out->payload);
}

static enum status evaluate(struct change *change, const struct node *node, struct value *out)
{
    node = choose(change, node);
    if (node->kind == NODE_LIST_APPEND)
        return evaluate_lists(change, node, out);
    if (!node_is_leaf(node))
        return evaluate_sum(change, node, out);
    *out = node->kind == NODE_VALUE ? node->value : change->sources[node->path.slot];
    if (out->type != VALUE_NONE)
        return ST_OK;
    return fail(change->scope, ST_INVALID,
                "The provided expression refers to an attribute that does not exist in the item");
}

static enum status evaluate_operands(struct change *change)
{
    size_t stored_size = 0;
    for (size_t i = 0; i < change->update->count; i++) {
        const struct action *action = &change->update->actions[i];
        if (!action->operand)
            continue;
        struct value *operand = &change->operands[i];
        TRY(evaluate(change, action->operand, operand));
        stored_size += action->kind == ACTION_DELETE ? 0 : operand->payload.size;
        if (stored_size > STORED_SIZE_MAX)
            return refuse_size(change);
        if (action->target.length - 1 + value_depth(*operand) > ITEM_DEPTH_MAX)
            return fail(change->scope, ST_INVALID, ITEM_TOO_DEEP);
    }
    return ST_OK;
}

/* Turns the target's `value` into its new one. VALUE_NONE is an absent one, before or after. */
static enum status act(struct change *change, size_t slot, struct value *value)
{
    enum action_kind kind = change->update->actions[slot].kind;
    struct value operand = change->operands[slot];
    if (kind == ACTION_SET || kind == ACTION_REMOVE || value->type == VALUE_NONE) {
        *value = kind == ACTION_DELETE ? *value : operand;
        return ST_OK;
    }
    TRY(check_type(change, value->type, operand.type));
    if (kind == ACTION_ADD && operand.type == VALUE_N)
        return number_add(change->scope, value->payload, operand.payload, &value->payload);
    struct buffer members = {.arena = &change->scope->arena};
    (kind == ACTION_ADD ? set_union : set_difference)(value->payload, operand.payload, &members);
    *value = (struct value){members.size ? operand.type : VALUE_NONE, buffer_bytes(&members)};
    return ST_OK;
}

/* Appends the new payload of `document`. Indexes are those of the list as it was, and what is set
 * past its end is appended. */
static enum status rewrite(struct change *change, const struct branch *branch,
                           struct value document)
{
    struct walk walk = {.rest = document};
    for (size_t i = 0; i < branch->count; i++) {
        const struct branch *child = &branch->children[i];
        if (!step_fits(child->step, document.type))
            return fail(
                change->scope, ST_INVALID,
                "The document path provided in the update expression is invalid for update");
        struct value part = walk_to(&walk, child->step);
        buffer_append(&change->out, walk.passed);
        if (child->ends_path)
            TRY(act(change, child->slot, &part));
        if (child->ends_path && part.type == VALUE_NONE)
            continue;
        if (document.type == VALUE_M)
            value_append_name(&change->out, child->step.name);
        if (child->ends_path) {
            value_append(&change->out, part);
            continue;
        }
        size_t opened = value_open(&change->out, part.type);
        TRY(rewrite(change, child, part));
        value_close(&change->out, opened);
    }
    buffer_append(&change->out, walk.rest.payload);
    return ST_OK;
}

enum status update_apply(struct scope *scope, const struct update *update, bytes_t attributes,
                         struct item *out)
{
    struct value item = {VALUE_M, attributes};
    struct value *values =
        ARENA_NEW(&scope->arena, struct value, update->source_count + update->count);
    struct change change = {
        .scope = scope,
        .update = update,
        .sources = values,
        .operands = values + update->source_count,
        .out = {.arena = &scope->arena},
    };
    path_tree_read(&update->sources, item, change.sources);
    TRY(evaluate_operands(&change));
    buffer_reserve(&change.out, attributes.size + GROWTH_ROOM);
    TRY(rewrite(&change, &update->targets, item));
    struct item result = item_of(buffer_bytes(&change.out));
    if (result.size > ITEM_SIZE_MAX)
        return refuse_size(&change);
    *out = result;
    return ST_OK;
}

bool update_changes(const struct update *update, bytes_t name)
{
    return path_tree_has(&update->targets, name);
}

static size_t constants_size(const struct node *node)
{
    if (node->kind == NODE_LIST_APPEND)
        return constants_size(node->first) + constants_size(node->last);
    return node->kind == NODE_VALUE ? value_size(node->value) : 0;
}

size_t update_size(const struct update *update)
{
    size_t size = 0;
    for (const struct action *action = update->actions; action < update->actions + update->count;
         action++) {
        if (action->kind == ACTION_SET || action->kind == ACTION_ADD)
            size += constants_size(action->operand);
    }
    return size;
}

bool update_creates(const struct update *update)
{
    bool creates = !update->legacy;
    for (size_t i = 0; i < update->count && !creates; i++)
        creates = update->actions[i].kind == ACTION_SET || update->actions[i].kind == ACTION_ADD;
    return creates;
}

void update_report(const struct update *update, bytes_t attributes, struct buffer *out)
{
    path_tree_project(&update->targets, (struct value){VALUE_M, attributes}, out);
}
