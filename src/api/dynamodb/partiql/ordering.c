#include "api/dynamodb/partiql/ordering.h"

#include "api/dynamodb/read/key_plan.h"

static struct value sole_value(const struct partiql_alternative *alternative, bytes_t name)
{
    for (size_t i = 0; i < alternative->count; i++) {
        const struct key_term *term = &alternative->terms[i];
        if (term->comparison == KEY_EQUAL && bytes_equal(term->name, name))
            return term->value;
    }
    return (struct value){0};
}

static bool is_pinned(const struct partiql_plan *plan, bytes_t name)
{
    for (size_t i = 0; i < plan->count; i++) {
        struct value value = sole_value(&plan->alternatives[i], name);
        if (value.type == VALUE_NONE || !value_equal(value, sole_value(plan->alternatives, name)))
            return false;
    }
    return true;
}

static bool follows_keys(const struct ordering *ordering, const struct statement *statement)
{
    const struct partiql_key *key = &statement->key;
    size_t position = 0;
    for (size_t i = 0; i < ordering->count; i++, position++) {
        const struct partiql_column *column = &ordering->columns[i];
        while (position < key->count && is_pinned(&statement->plan, key->names[position]))
            position++;
        /* Only an index has items with the same key. */
        if (position == key->count)
            return !statement->source.index;
        if (column->nested || !bytes_equal(column->attribute, key->names[position]) ||
            column->descending != ordering->reverse)
            return false;
    }
    return true;
}

struct ordering ordering_of(struct arena *arena, const struct statement *statement)
{
    const struct partiql_statement *parsed = &statement->parsed;
    struct ordering ordering = {0};
    if (parsed->order_count == 0)
        return ordering;
    for (size_t i = 0; i < parsed->order_count; i++) {
        if (!is_pinned(&statement->plan, parsed->order[i].attribute))
            *ARENA_PUSH(arena, ordering.columns, ordering.count) = parsed->order[i];
    }
    const struct partiql_column *first = ordering.count ? ordering.columns : parsed->order;
    ordering.key_position = key_position(statement->source.key, first->attribute);
    ordering.on_key = !first->nested && ordering.key_position < statement->key.count;
    ordering.reverse = ordering.on_key && first->descending;
    ordering.sorted = !follows_keys(&ordering, statement);
    return ordering;
}

void rank_append(struct buffer *out, const struct ordering *ordering, bytes_t attributes)
{
    for (size_t i = 0; i < ordering->count; i++) {
        struct value value = partiql_column_read(&ordering->columns[i], attributes);
        if (value.type == VALUE_NONE)
            buffer_append_byte(out, VALUE_NONE);
        else
            value_append(out, value);
    }
}

struct value rank_take(bytes_t *rank)
{
    struct value value;
    if (value_next(rank, &value))
        return value;
    *rank = bytes_skip(*rank, rank->size > 0);
    return (struct value){0};
}

int rank_compare(const struct ordering *ordering, bytes_t a, bytes_t b)
{
    for (size_t i = 0; i < ordering->count; i++) {
        struct value left = rank_take(&a), right = rank_take(&b);
        int order = partiql_compare(left, right);
        bool both = left.type != VALUE_NONE && right.type != VALUE_NONE;
        if (order != 0)
            return both && ordering->columns[i].descending ? -order : order;
    }
    return 0;
}
