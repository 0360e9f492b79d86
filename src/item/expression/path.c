#include "item/expression/path.h"

#include <stdlib.h>

struct path path_of_name(struct arena *arena, bytes_t name)
{
    struct step *step = ARENA_NEW(arena, struct step, 1);
    step->name = name;
    return (struct path){.steps = step, .length = 1};
}

enum status path_check_length(struct scope *scope, const struct path *path)
{
    if (path->length <= PATH_LENGTH_MAX)
        return ST_OK;
    return fail(scope, ST_INVALID,
                "The document path has too many nesting levels; nesting levels: %u", path->length);
}

enum status step_of_index(struct scope *scope, bytes_t digits, struct step *out)
{
    uint64_t index;
    bool fits = bytes_to_number(digits, PATH_INDEX_MAX, &index);
    *out = (struct step){.index = index};
    if (fits)
        return ST_OK;
    return fail(scope, ST_INVALID, "List index is not within the allowable range; index: [%.*s]",
                BYTES_ARG(digits));
}

/* Most names differ in their first byte, which spares a call. */
static int name_order(bytes_t a, bytes_t b)
{
    if (a.size > 0 && b.size > 0 && a.data[0] != b.data[0])
        return (uint8_t)a.data[0] - (uint8_t)b.data[0];
    return bytes_compare(a, b);
}

static int step_order(struct step a, struct step b)
{
    if (step_is_index(a) != step_is_index(b))
        return step_is_index(a) ? 1 : -1;
    if (step_is_index(a))
        return (a.index > b.index) - (a.index < b.index);
    return name_order(a.name, b.name);
}

static size_t common_length(const struct path *a, const struct path *b)
{
    size_t length = 0;
    while (length < a->length && length < b->length &&
           step_order(a->steps[length], b->steps[length]) == 0)
        length++;
    return length;
}

bool path_equal(const struct path *a, const struct path *b)
{
    return a->length == b->length && common_length(a, b) == a->length;
}

const char *path_describe(struct arena *arena, const struct path *path)
{
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < path->length; i++) {
        buffer_append(&text, i ? BYTES(", ") : BYTES("["));
        if (step_is_index(path->steps[i]))
            buffer_printf(&text, "[%zu]", path->steps[i].index);
        else
            buffer_append(&text, path->steps[i].name);
    }
    buffer_append_byte(&text, ']');
    return buffer_text(&text);
}

struct value walk_to(struct walk *walk, struct step step)
{
    walk->passed = (bytes_t){walk->rest.payload.data, 0};
    if (!step_fits(step, walk->rest.type))
        return (struct value){VALUE_NONE};
    struct value ahead = walk->rest, part;
    for (bytes_t name; value_next_part(&ahead, &name, &part);) {
        int order =
            step_is_index(step) ? (walk->index == step.index) - 1 : name_order(name, step.name);
        if (order > 0)
            break;
        walk->rest = ahead;
        walk->index++;
        if (order == 0)
            return part;
        walk->passed.size = (size_t)(ahead.payload.data - walk->passed.data);
    }
    return (struct value){VALUE_NONE};
}

struct value path_read(const struct path *path, bytes_t attributes)
{
    struct value value = {VALUE_M, attributes};
    for (size_t i = 0; i < path->length; i++)
        value = walk_to(&(struct walk){.rest = value}, path->steps[i]);
    return value;
}

struct path **path_pointers(struct arena *arena, struct path *paths, size_t count)
{
    struct path **pointers = ARENA_NEW(arena, struct path *, count);
    for (size_t i = 0; i < count; i++)
        pointers[i] = &paths[i];
    return pointers;
}

/* A path comes before those that it holds, and equal paths keep their order. */
static int path_order(const void *left, const void *right)
{
    const struct path *a = *(struct path *const *)left, *b = *(struct path *const *)right;
    size_t common = common_length(a, b);
    if (common < a->length && common < b->length)
        return step_order(a->steps[common], b->steps[common]);
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return a->slot < b->slot ? -1 : 1;
}

static void sort_paths(struct path **paths, size_t count)
{
    for (size_t i = 0; i < count; i++)
        paths[i]->slot = (uint32_t)i;
    if (count > 1)
        qsort(paths, count, sizeof *paths, path_order);
}

/* How many of the paths take the same step at `depth` as the first. */
static size_t run_length(struct path **paths, size_t count, size_t depth)
{
    size_t length = 1;
    while (length < count && step_order(paths[0]->steps[depth], paths[length]->steps[depth]) == 0)
        length++;
    return length;
}

/* The paths are sorted, and share their first `depth` steps, which lead to `branch`. */
static void grow(struct arena *arena, struct branch *branch, struct path **paths, size_t count,
                 size_t depth)
{
    for (; count > 0 && paths[0]->length == depth; paths++, count--) {
        if (!branch->ends_path)
            branch->slot = paths[0]->slot;
        branch->ends_path = true;
        paths[0]->slot = branch->slot;
    }
    for (size_t i = 0; i < count; i += run_length(paths + i, count - i, depth))
        branch->count++;
    if (branch->count == 0)
        return;
    struct branch *child = ARENA_NEW(arena, struct branch, branch->count);
    branch->children = child;
    for (size_t length; count > 0; paths += length, count -= length, child++) {
        length = run_length(paths, count, depth);
        child->step = paths[0]->steps[depth];
        grow(arena, child, paths, length, depth + 1);
    }
}

static struct branch tree_of_sorted(struct arena *arena, struct path **paths, size_t count)
{
    struct branch root = {0};
    grow(arena, &root, paths, count, 0);
    return root;
}

struct branch path_tree(struct arena *arena, struct path **paths, size_t count)
{
    sort_paths(paths, count);
    return tree_of_sorted(arena, paths, count);
}

static bool overlap(const struct path *a, const struct path *b)
{
    size_t common = common_length(a, b);
    return common == a->length || common == b->length;
}

static bool conflict(const struct path *a, const struct path *b)
{
    size_t common = common_length(a, b);
    return !overlap(a, b) && step_is_index(a->steps[common]) != step_is_index(b->steps[common]);
}

/* If any sorted paths clash, two neighbours do. Names the pair that the user finished first. */
static enum status check_pairs(struct scope *scope, struct path **paths, size_t count,
                               bool (*clash)(const struct path *, const struct path *),
                               const char *verb)
{
    const struct path *one = NULL, *two = NULL;
    for (size_t i = 1; i < count; i++) {
        size_t later = paths[i]->slot > paths[i - 1]->slot ? i : i - 1;
        if (clash(paths[i - 1], paths[i]) && (!two || paths[later]->slot < two->slot)) {
            one = paths[later == i ? i - 1 : i];
            two = paths[later];
        }
    }
    if (!two)
        return ST_OK;
    return fail(scope, ST_INVALID,
                "Two document paths %s with each other; must remove or rewrite one of these paths; "
                "path one: %s, path two: %s",
                verb, path_describe(&scope->arena, one), path_describe(&scope->arena, two));
}

enum status path_tree_disjoint(struct scope *scope, struct path **paths, size_t count,
                               struct branch *out)
{
    sort_paths(paths, count);
    TRY(check_pairs(scope, paths, count, overlap, "overlap"));
    TRY(check_pairs(scope, paths, count, conflict, "conflict"));
    *out = tree_of_sorted(&scope->arena, paths, count);
    return ST_OK;
}

bool path_tree_has(const struct branch *root, bytes_t name)
{
    for (size_t i = 0; i < root->count; i++) {
        if (bytes_equal(root->children[i].step.name, name))
            return true;
    }
    return false;
}

void path_tree_read(const struct branch *branch, struct value value, struct value *slots)
{
    struct walk walk = {.rest = value};
    for (size_t i = 0; i < branch->count; i++) {
        const struct branch *child = &branch->children[i];
        struct value part = walk_to(&walk, child->step);
        if (child->ends_path)
            slots[child->slot] = part;
        if (child->count > 0)
            path_tree_read(child, part, slots);
    }
}

void path_tree_project(const struct branch *branch, struct value value, struct buffer *out)
{
    struct walk walk = {.rest = value};
    for (size_t i = 0; i < branch->count; i++) {
        const struct branch *child = &branch->children[i];
        struct value part = walk_to(&walk, child->step);
        if (part.type == VALUE_NONE)
            continue;
        size_t start = out->size;
        if (value.type == VALUE_M)
            value_append_name(out, child->step.name);
        if (child->ends_path) {
            value_append(out, part);
            continue;
        }
        size_t opened = value_open(out, part.type);
        path_tree_project(child, part, out);
        if (out->size == opened)
            out->size = start;
        else
            value_close(out, opened);
    }
}
