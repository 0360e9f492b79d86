/* path.h - document paths, such as a.b[2], and trees of them.
 *
 * A tree's branches are in the order in which items store their parts, so one pass over an item
 * serves any number of paths.
 */
#pragma once

#include "item/item.h"

enum {
    PATH_LENGTH_MAX = ITEM_DEPTH_MAX,
    PATH_INDEX_MAX = INT32_MAX
};

struct step {
    bytes_t name; /* no data in a step into a list */
    size_t index;
};

struct path {
    struct step *steps; /* the first is a name */
    uint32_t length;
    uint32_t slot; /* set by the tree that holds it: where in its list the path first appears */
};

struct branch {
    struct step step;
    const struct branch *children; /* names ascending, then indexes ascending */
    uint32_t count;
    uint32_t slot;
    bool ends_path; /* whether `slot` means anything */
};

static inline bool step_is_index(struct step step)
{
    return step.name.data == NULL;
}

/* The path of one top-level attribute. */
struct path path_of_name(struct arena *arena, bytes_t name);

/* ST_INVALID if it is longer than PATH_LENGTH_MAX, as no path in a tree may be. */
enum status path_check_length(struct scope *scope, const struct path *path);

/* ST_INVALID unless `digits` give at most PATH_INDEX_MAX. */
enum status step_of_index(struct scope *scope, bytes_t digits, struct step *out);

bool path_equal(const struct path *a, const struct path *b);

/* As messages show it: "[a, b, [2]]". */
const char *path_describe(struct arena *arena, const struct path *path);

/* VALUE_NONE if the item has nothing there. */
struct value path_read(const struct path *path, bytes_t attributes);

/* The list that a tree is made from, for paths that lie in an array. */
struct path **path_pointers(struct arena *arena, struct path *paths, size_t count);

/* Returns the root, which stands for the item. Sets the paths' slots, and reorders `paths`. */
struct branch path_tree(struct arena *arena, struct path **paths, size_t count);

/* The same, but ST_INVALID if one path holds another, or two take one value for both a list and a
 * map. So only leaves end paths, and each path's slot is its position. */
enum status path_tree_disjoint(struct scope *scope, struct path **paths, size_t count,
                               struct branch *out);

bool path_tree_has(const struct branch *root, bytes_t name);

/* Puts each path's value, or VALUE_NONE, in its slot. */
void path_tree_read(const struct branch *branch, struct value value, struct value *slots);

/* Appends the payload of a copy of `value` that holds only what the paths lead to. */
void path_tree_project(const struct branch *branch, struct value value, struct buffer *out);

/* A pass over the parts of a value. Start one as `{.rest = value}`. */
struct walk {
    struct value rest;
    size_t index;
    bytes_t passed; /* the stored parts that the last move went by */
};

/* Whether `step` can lead into a value of this type. */
static inline bool step_fits(struct step step, enum value_type type)
{
    return type == (step_is_index(step) ? VALUE_L : VALUE_M);
}

/* Moves on to the part at `step`, and takes it; VALUE_NONE if there is none. Steps must ascend. */
struct value walk_to(struct walk *walk, struct step step);
