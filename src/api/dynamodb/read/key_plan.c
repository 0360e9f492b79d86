#include "api/dynamodb/read/key_plan.h"

#include <stdlib.h>

#include "api/dynamodb/request/keys.h"

enum {
    STEP_BOXES_MAX = 128 /* each row is tried against them all */
};

size_t key_position(const struct key_schema *key, bytes_t name)
{
    size_t position = 0;
    while (position < key->count && !bytes_equal(key->attributes[position].name, name))
        position++;
    return position;
}

static struct cleave_key_range range_of_term(struct arena *arena, const struct key_term *term)
{
    bytes_t value = key_encode(arena, &term->value, 1);
    switch (term->comparison) {
    case KEY_LESS:
        return (struct cleave_key_range){BYTES(""), value};
    case KEY_LESS_OR_EQUAL:
        return (struct cleave_key_range){BYTES(""), key_prefix_end(arena, value)};
    case KEY_GREATER:
        return (struct cleave_key_range){key_prefix_end(arena, value), CLEAVE_KEY_END};
    case KEY_GREATER_OR_EQUAL:
        return (struct cleave_key_range){value, CLEAVE_KEY_END};
    case KEY_BETWEEN:
        return (struct cleave_key_range){value,
                                         key_prefix_end(arena, key_encode(arena, &term->upper, 1))};
    case KEY_BEGINS_WITH:
        /* Less its terminator, the value is a prefix of all that begin with it. */
        return (struct cleave_key_range){
            value, key_prefix_end(arena, (bytes_t){value.data, value.size - 1})};
    case KEY_EQUAL:
        break;
    }
    return range_of_prefix(arena, value);
}

static void box_narrow(struct key_box *box, size_t position, struct cleave_key_range range)
{
    for (; box->count <= position; box->count++)
        box->parts[box->count] = (struct part_limits){KEY_RANGE_ALL, false};
    struct part_limits *limits = &box->parts[position];
    limits->range = range_overlap(limits->range, range);
    limits->point &= !range_empty(limits->range);
}

/* Checks the largest of each attribute's values as if they made one key. */
static enum status check_values(struct scope *scope, const struct key_schema *key,
                                const struct partiql_alternative *alternative)
{
    struct value values[KEY_ATTRIBUTES_MAX];
    for (size_t i = 0; i < KEY_ATTRIBUTES_MAX; i++)
        values[i] = (struct value){VALUE_NONE, BYTES("?")};
    for (size_t i = 0; i < alternative->count; i++) {
        const struct key_term *term = &alternative->terms[i];
        size_t position = key_position(key, term->name);
        for (int end = 0; end <= (term->comparison == KEY_BETWEEN); end++) {
            struct value value = end ? term->upper : term->value, *kept = &values[position];
            if (value.type != key->attributes[position].type)
                return fail(scope, ST_INVALID,
                            INVALID_PARAMETER
                            "Condition parameter type does not match schema type");
            if (kept->payload.size > 0 &&
                (value.payload.size == 0 || value.payload.size >= kept->payload.size))
                *kept = value;
        }
    }
    return key_check_values(scope, key, values, key->count);
}

static struct key_step step_of(struct arena *arena, const struct key_schema *key,
                               const struct partiql_alternative *alternative)
{
    struct key_box *box = ARENA_NEW(arena, struct key_box, 1);
    box->parts = arena_alloc(arena, key->count * sizeof *box->parts);
    for (size_t i = 0; i < alternative->count; i++) {
        const struct key_term *term = &alternative->terms[i];
        size_t position = key_position(key, term->name);
        box_narrow(box, position, range_of_term(arena, term));
        box->parts[position].point = term->comparison == KEY_EQUAL;
    }
    return (struct key_step){key_box_range(arena, box), box, 1, !key_box_is_range(box)};
}

static size_t leading_points(const struct key_box *box)
{
    size_t count = 0;
    while (count < box->count && box->parts[count].point)
        count++;
    return count;
}

static struct cleave_key_range range_hull(struct cleave_key_range a, struct cleave_key_range b)
{
    return (struct cleave_key_range){bytes_less(a.start, b.start) ? a.start : b.start,
                                     bytes_less(a.end, b.end) ? b.end : a.end};
}

static void box_widen(struct key_box *box, const struct key_box *other)
{
    box->count = LEAST(box->count, other->count);
    for (size_t i = 0; i < box->count; i++) {
        struct part_limits *limits = &box->parts[i];
        limits->point &=
            other->parts[i].point && bytes_equal(limits->range.start, other->parts[i].range.start);
        limits->range = range_hull(limits->range, other->parts[i].range);
    }
}

/* Makes one step of `count` whose ranges overlap, and together end at `end`. */
static struct key_step join_steps(struct arena *arena, const struct key_step *steps, size_t count,
                                  bytes_t end)
{
    struct key_step joined = {{steps->range.start, end}, .box_count = LEAST(count, STEP_BOXES_MAX)};
    joined.boxes = ARENA_NEW(arena, struct key_box, joined.box_count);
    for (size_t i = 0; i < count; i++) {
        struct key_box *box = &joined.boxes[i * joined.box_count / count];
        if (box->parts)
            box_widen(box, steps[i].boxes);
        else
            *box = *steps[i].boxes;
        joined.seeks |= steps[i].seeks;
    }
    return joined;
}

static void join_overlapping(struct arena *arena, struct key_plan *plan)
{
    struct key_step *steps = plan->steps;
    qsort(steps, plan->count, sizeof *steps, bytes_order);
    size_t kept = 0;
    for (size_t first = 0, next; first < plan->count; first = next) {
        struct cleave_key_range range = steps[first].range;
        for (next = first + 1; next < plan->count && range_holds(range, steps[next].range.start);)
            range = range_hull(range, steps[next++].range);
        steps[kept++] = next - first == 1
                            ? steps[first]
                            : join_steps(arena, &steps[first], next - first, range.end);
    }
    plan->count = kept;
}

enum status key_plan_make(struct scope *scope, const struct key_schema *key,
                          const struct partiql_alternative *alternatives, size_t count,
                          struct key_plan *out)
{
    *out = (struct key_plan){ARENA_NEW(&scope->arena, struct key_step, count), 0, key->count};
    for (size_t i = 0; i < count; i++) {
        TRY(check_values(scope, key, &alternatives[i]));
        struct key_step step = step_of(&scope->arena, key, &alternatives[i]);
        out->fixed = LEAST(out->fixed, leading_points(step.boxes));
        out->steps[out->count++] = step;
    }
    if (count > 1)
        join_overlapping(&scope->arena, out);
    return ST_OK;
}

void key_plan_narrow(struct arena *arena, struct key_plan *plan, size_t position,
                     const struct key_term *term)
{
    struct cleave_key_range range = range_of_term(arena, term);
    for (struct key_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        for (size_t i = 0; i < step->box_count; i++)
            box_narrow(&step->boxes[i], position, range);
        step->seeks = true;
    }
}

struct shard_list key_plan_cover(struct arena *arena, const struct key_plan *plan,
                                 const struct cleave_map *map)
{
    struct shard_list shards = {0};
    for (size_t i = 0; i < plan->count; i++)
        shard_list_cover(arena, &shards, map, plan->steps[i].range);
    return shards;
}
