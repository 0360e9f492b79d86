/* The columns of SELECT and ORDER BY: their names, their values and their order. */
#include "item/partiql/columns.h"

#include <stdlib.h>

struct output {
    bytes_t name;
    struct path path;
};

struct partiql_shape {
    const struct output *outputs; /* ascending by name */
    size_t count;
    struct branch paths;
};

struct partiql_column column_of(struct arena *arena, const struct path *path)
{
    size_t last = path->length - 1;
    while (step_is_index(path->steps[last]))
        last--;
    bytes_t name = path->steps[last].name;
    if (last + 1 < path->length) {
        struct buffer text = {.arena = arena};
        buffer_append(&text, name);
        while (++last < path->length)
            buffer_printf(&text, "[%zu]", path->steps[last].index);
        name = buffer_bytes(&text);
    }
    return (struct partiql_column){
        .name = name, .attribute = path->steps[0].name, .nested = path->length > 1, .path = path};
}

enum status shape_make(struct scope *scope, const struct partiql_column *columns, size_t count,
                       const struct partiql_shape **out)
{
    if (count > CONDITION_PATHS_MAX)
        return fail(scope, ST_INVALID, "The statement selects %zu paths, but the limit is %d",
                    count, CONDITION_PATHS_MAX);
    struct output *outputs = ARENA_NEW(&scope->arena, struct output, count);
    for (size_t i = 0; i < count; i++)
        outputs[i] = (struct output){columns[i].name, *columns[i].path};
    qsort(outputs, count, sizeof *outputs, bytes_order);

    struct path **paths = ARENA_NEW(&scope->arena, struct path *, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || !bytes_equal(outputs[kept - 1].name, outputs[i].name)) {
            paths[kept] = &outputs[kept].path;
            outputs[kept++] = outputs[i];
        } else if (!path_equal(&outputs[kept - 1].path, &outputs[i].path)) {
            return fail(scope, ST_INVALID, "Two selected paths would both be returned as %.*s",
                        BYTES_ARG(outputs[i].name));
        }
    }
    struct partiql_shape *shape = ARENA_NEW(&scope->arena, struct partiql_shape, 1);
    *shape = (struct partiql_shape){outputs, kept, path_tree(&scope->arena, paths, kept)};
    *out = shape;
    return ST_OK;
}

void partiql_project(const struct partiql_statement *statement, bytes_t attributes,
                     struct buffer *out)
{
    const struct partiql_shape *shape = statement->shape;
    if (!shape) {
        buffer_append(out, attributes);
        return;
    }
    struct value slots[shape->count];
    path_tree_read(&shape->paths, (struct value){VALUE_M, attributes}, slots);
    for (size_t i = 0; i < shape->count; i++) {
        struct value value = slots[shape->outputs[i].path.slot];
        if (value.type != VALUE_NONE)
            value_append_entry(out, shape->outputs[i].name, value);
    }
}

struct value partiql_column_read(const struct partiql_column *column, bytes_t attributes)
{
    return path_read(column->path, attributes);
}

/* Damaged bytes could nest without end, so it goes no more than `levels` down. */
static int compare_within(struct value a, struct value b, size_t levels)
{
    static const uint8_t ranks[] = {
        [VALUE_BOOL] = 0, [VALUE_N] = 1,    [VALUE_S] = 2,     [VALUE_B] = 3,
        [VALUE_L] = 4,    [VALUE_M] = 5,    [VALUE_SS] = 6,    [VALUE_NS] = 7,
        [VALUE_BS] = 8,   [VALUE_NULL] = 9, [VALUE_NONE] = 10,
    };
    if (a.type != b.type || a.type == VALUE_NONE)
        return ranks[a.type] - ranks[b.type];
    if (a.type < VALUE_SS || levels == 0)
        return bytes_compare(a.payload, b.payload);
    for (;;) {
        bytes_t a_name, b_name;
        struct value a_part, b_part;
        bool a_goes_on = value_next_part(&a, &a_name, &a_part);
        bool b_goes_on = value_next_part(&b, &b_name, &b_part);
        if (!a_goes_on || !b_goes_on)
            return a_goes_on - b_goes_on;
        int order = bytes_compare(a_name, b_name);
        if (order == 0)
            order = compare_within(a_part, b_part, levels - 1);
        if (order != 0)
            return order;
    }
}

int partiql_compare(struct value a, struct value b)
{
    return compare_within(a, b, ITEM_DEPTH_MAX);
}
