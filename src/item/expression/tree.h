/* tree.h - the one form that expressions, legacy parameters and PartiQL are all turned into.
 *
 * T1. Whoever builds a tree bounds its depth, to a few hundred nodes: walks over it recurse.
 * T2. A node has one parent, and as many operands as its kind says.
 */
#pragma once

#include "item/expression.h"
#include "item/expression/path.h"

enum {
    CONDITION_PATHS_MAX = 2048 /* their values are held on the stack; 4 KB of text has fewer */
};

/* For sets of types. */
#define TYPE_BIT(name) (1U << VALUE_##name)

enum node_kind {
    NODE_VALUE,
    NODE_PATH,
    /* Operands of conditions. */
    NODE_SIZE,
    /* Operands of updates. */
    NODE_PLUS,
    NODE_MINUS,
    NODE_IF_NOT_EXISTS,
    NODE_LIST_APPEND,
    /* Conditions: functions, */
    NODE_EXISTS,
    NODE_NOT_EXISTS,
    NODE_HAS_TYPE,
    NODE_BEGINS_WITH,
    NODE_CONTAINS,
    /* comparisons, */
    NODE_EQUAL,
    NODE_NOT_EQUAL,
    NODE_LESS,
    NODE_LESS_OR_EQUAL,
    NODE_GREATER,
    NODE_GREATER_OR_EQUAL,
    NODE_BETWEEN,
    NODE_IN,
    /* and logic. AND and OR take any number of operands. */
    NODE_NOT,
    NODE_AND,
    NODE_OR,
};

struct node {
    enum node_kind kind;
    bool parenthesised;
    struct node *next; /* the parent's next operand */
    union {
        struct value value;
        struct path path;
        struct {
            struct node *first, *last;
            size_t count;
        };
    };
};

struct condition {
    const struct node *root;
    struct branch paths;
    size_t slot_count;
    size_t weight;
};

struct projection {
    struct branch paths;
};

enum action_kind {
    ACTION_SET,
    ACTION_REMOVE,
    ACTION_ADD,
    ACTION_DELETE,
};

struct action {
    enum action_kind kind;
    struct path target;
    struct node *operand; /* REMOVE has none; DELETE has a constant set, and ADD that or a number */
};

struct update {
    const struct action *actions; /* by their targets' slots */
    size_t count;
    struct branch targets;
    struct branch sources; /* the paths in the operands */
    size_t source_count;
    bool legacy; /* from AttributeUpdates */
};

static inline bool node_is_leaf(const struct node *node)
{
    return node->kind <= NODE_PATH;
}

static inline bool node_is_condition(const struct node *node)
{
    return node->kind >= NODE_EXISTS;
}

/* Whether a function or operator belongs in updates rather than in conditions. */
static inline bool node_kind_in_updates(enum node_kind kind)
{
    return kind >= NODE_PLUS && kind <= NODE_LIST_APPEND;
}

/* The operator or function as an expression spells it. */
const char *node_name(enum node_kind kind);

struct node *node_of_value(struct arena *arena, struct value value);
struct node *node_of_path(struct arena *arena, struct path path);

/* `first` and `second` may be NULL. */
struct node *node_of(struct arena *arena, enum node_kind kind, struct node *first,
                     struct node *second);
void node_append(struct node *parent, struct node *operand);

/* AND or OR. A chain of either becomes one node, so its length adds no depth. */
struct node *node_join(struct arena *arena, enum node_kind kind, struct node *left,
                       struct node *right);

/* Whether `node` compares a top-level attribute with constants, as a key's term does. */
bool node_to_key_term(const struct node *node, struct key_term *out);

/* These take over what they are given. ST_INVALID: a condition has too many paths, or the targets
 * of an update or the paths of a projection are not disjoint. */
enum status condition_make(struct scope *scope, struct node *root, const struct condition **out);
enum status update_make(struct scope *scope, struct action *actions, size_t count,
                        struct update **out);
enum status projection_make(struct scope *scope, struct path *paths, size_t count,
                            const struct projection **out);
