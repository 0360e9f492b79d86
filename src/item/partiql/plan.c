/* Finds the keys that a condition allows, as a union of boxes: one span for each key attribute. */
#include "item/partiql.h"

#include <stdlib.h>

#include "item/expression/tree.h"
#include "item/partiql/span.h"

enum {
    /* Multiplying out ANDs of ORs is exponential, so an attempt may try only this many boxes. */
    BOXES_TRIED_MAX = 4 * PARTIQL_ALTERNATIVES_MAX
};

struct box {
    struct box *next;
    size_t count;
    struct span spans[];
};

/* Zeroed, it holds no key. */
struct region {
    bool everything; /* in which case there are no boxes */
    struct box *first, *last;
};

struct planner {
    struct arena scratch; /* a short condition can try megabytes of boxes */
    const bytes_t *names;
    size_t count;
    size_t tried;
    bool filtered;
};

static bool gave_up(const struct planner *planner)
{
    return planner->tried > BOXES_TRIED_MAX;
}

static struct box *new_box(struct planner *planner)
{
    planner->tried++;
    struct box *box =
        arena_zalloc(&planner->scratch, sizeof *box + planner->count * sizeof *box->spans);
    box->count = planner->count;
    return box;
}

static void add_boxes(struct region *region, struct box *first, struct box *last)
{
    *(region->last ? &region->last->next : &region->first) = first;
    region->last = last;
}

static size_t position_of(const bytes_t *names, size_t count, bytes_t name)
{
    size_t position = 0;
    while (position < count && !bytes_equal(names[position], name))
        position++;
    return position;
}

/* False if the term is not on a key attribute. */
static bool add_term(struct planner *planner, const struct key_term *term, struct region *region)
{
    size_t position = position_of(planner->names, planner->count, term->name);
    if (position == planner->count)
        return false;
    struct box *box = new_box(planner);
    box->spans[position] = span_of_term(term);
    add_boxes(region, box, box);
    return true;
}

static bool add_members(struct planner *planner, const struct node *node, struct region *region)
{
    const struct node *subject = node->first;
    if (subject->kind != NODE_PATH || subject->path.length > 1)
        return false;
    for (const struct node *member = subject->next; member; member = member->next) {
        if (member->kind != NODE_VALUE)
            return false;
        struct key_term term = {.name = subject->path.steps[0].name, .value = member->value};
        if (!add_term(planner, &term, region))
            return false;
    }
    return true;
}

/* Kept apart so that its scratch space is not on the stack at every level of `region_of`. */
__attribute__((noinline)) static void region_of_test(struct planner *planner,
                                                     const struct node *node, struct region *out)
{
    struct key_term term;
    if (node->kind == NODE_IN ? add_members(planner, node, out)
                              : node_to_key_term(node, &term) && add_term(planner, &term, out))
        return;
    planner->filtered = true;
    *out = (struct region){.everything = true};
}

static void intersect(struct planner *planner, struct region *region, const struct region *other)
{
    if (region->everything || other->everything) {
        *region = region->everything ? *other : *region;
        return;
    }
    const struct box *a = region->first;
    *region = (struct region){0};
    for (; a && !gave_up(planner); a = a->next) {
        for (const struct box *b = other->first; b && !gave_up(planner); b = b->next) {
            struct box *both = new_box(planner);
            size_t i = 0;
            memcpy(both->spans, a->spans, a->count * sizeof *a->spans);
            while (i < a->count && span_narrow(&both->spans[i], &b->spans[i]))
                i++;
            if (i == a->count)
                add_boxes(region, both, both);
        }
    }
}

static void unite(struct region *region, const struct region *other)
{
    if (other->everything)
        *region = *other;
    else if (!region->everything && other->first)
        add_boxes(region, other->first, other->last);
}

static void region_of(struct planner *planner, const struct node *node, struct region *out)
{
    *out = (struct region){.everything = node->kind == NODE_AND};
    if (node->kind != NODE_AND && node->kind != NODE_OR) {
        region_of_test(planner, node, out);
        return;
    }
    for (const struct node *operand = node->first; operand && !gave_up(planner);
         operand = operand->next) {
        struct region part;
        region_of(planner, operand, &part);
        if (node->kind == NODE_AND)
            intersect(planner, out, &part);
        else
            unite(out, &part);
    }
}

static int box_order(const void *left, const void *right)
{
    const struct box *a = *(struct box *const *)left, *b = *(struct box *const *)right;
    int order = 0;
    for (size_t i = 0; i < a->count && order == 0; i++)
        order = span_order(&a->spans[i], &b->spans[i]);
    return order;
}

/* Lists the different boxes, and returns how many there are. */
static size_t list_boxes(struct planner *planner, const struct region *region, struct box ***out)
{
    struct box **boxes = NULL;
    size_t count = 0, kept = 0;
    for (struct box *box = region->everything ? new_box(planner) : region->first; box;
         box = box->next)
        *ARENA_PUSH(&planner->scratch, boxes, count) = box;
    if (count > 1)
        qsort(boxes, count, sizeof *boxes, box_order);
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || box_order(&boxes[kept - 1], &boxes[i]) != 0)
            boxes[kept++] = boxes[i];
    }
    *out = boxes;
    return kept;
}

static struct partiql_plan describe(struct arena *arena, const struct planner *planner,
                                    struct box **boxes, size_t count)
{
    struct partiql_alternative *list = ARENA_NEW(arena, struct partiql_alternative, count);
    size_t fixed = planner->count;
    for (size_t i = 0; i < count; i++) {
        struct key_term *terms =
            arena_alloc(arena, planner->count * SPAN_TERMS_MAX * sizeof *terms);
        list[i].terms = terms;
        for (size_t j = 0; j < planner->count; j++) {
            const struct span *span = &boxes[i]->spans[j];
            list[i].count += span_to_terms(span, planner->names[j], terms + list[i].count);
            fixed = j < fixed && !span_is_point(span) ? j : fixed;
        }
    }
    return (struct partiql_plan){list, count, fixed, planner->filtered};
}

/* False if there would be too many alternatives. */
static bool attempt(struct arena *arena, struct planner *planner, const struct condition *where,
                    struct partiql_plan *out)
{
    struct region region = {.everything = true};
    if (where)
        region_of(planner, where->root, &region);
    if (gave_up(planner))
        return false;
    struct box **boxes;
    size_t count = list_boxes(planner, &region, &boxes);
    if (count > PARTIQL_ALTERNATIVES_MAX)
        return false;
    *out = describe(arena, planner, boxes, count);
    return true;
}

struct partiql_plan partiql_plan(struct arena *arena, const struct condition *where,
                                 const struct partiql_key *key)
{
    /* With no attribute left there is at most one box, so this ends. */
    for (size_t considered = key->count;; considered--) {
        struct planner planner = {.names = key->names, .count = considered};
        struct partiql_plan plan;
        bool done = attempt(arena, &planner, where, &plan);
        arena_free(&planner.scratch);
        if (done)
            return plan;
    }
}

enum status partiql_single_key(struct scope *scope, const struct partiql_plan *plan,
                               const struct partiql_key *key, bytes_t *out)
{
    if (plan->count != 1 || plan->fixed < key->count)
        return fail(scope, ST_INVALID,
                    "Where clause does not contain a mandatory equality on all key attributes");
    struct key_term *terms = arena_alloc(&scope->arena, key->count * sizeof *terms);
    memcpy(terms, plan->alternatives->terms, key->count * sizeof *terms);
    qsort(terms, key->count, sizeof *terms, bytes_order);
    struct buffer attributes = {.arena = &scope->arena};
    for (size_t i = 0; i < key->count; i++)
        value_append_entry(&attributes, terms[i].name, terms[i].value);
    *out = buffer_bytes(&attributes);
    return ST_OK;
}

enum status partiql_write_condition(struct scope *scope, const struct partiql_statement *statement,
                                    const struct partiql_plan *plan, const struct partiql_key *key,
                                    const struct condition **out)
{
    bool deletes = statement->verb == PARTIQL_DELETE;
    *out = deletes ? NULL : statement->where;
    if (deletes ? !plan->filtered : statement->verb != PARTIQL_INSERT)
        return ST_OK;
    struct arena *arena = &scope->arena;
    struct node *root = node_of(arena, NODE_NOT_EXISTS,
                                node_of_path(arena, path_of_name(arena, key->names[0])), NULL);
    if (deletes)
        root = node_of(arena, NODE_OR, root, (struct node *)statement->where->root);
    return condition_make(scope, root, out);
}

const char *partiql_extension(const struct partiql_statement *statement,
                              const struct partiql_plan *plan, const struct partiql_key *key)
{
    if (statement->explain != PARTIQL_RUN)
        return "EXPLAIN";
    if (statement->limit != PARTIQL_NO_LIMIT)
        return "LIMIT";
    for (size_t i = 0; i < statement->order_count; i++) {
        const struct partiql_column *column = &statement->order[i];
        if (column->nested || position_of(key->names, key->count, column->attribute) == key->count)
            return "ORDER BY on an attribute outside the key";
    }
    if (statement->order_count > 0 && plan->fixed < key->partition_count)
        return "ORDER BY without an equality on the partition key";
    return NULL;
}
