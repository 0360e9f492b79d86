#include "router/edits.h"

#include "router/heat/heat.h"
#include "router/index.h"
#include "router/stream/outbox.h"

enum status edits_read(struct work *work, struct edit *edits, size_t count)
{
    struct row_op *ops = arena_alloc(&work->scope->arena, count * sizeof *ops);
    for (size_t i = 0; i < count; i++)
        ops[i] = (struct row_op){edits[i].table, .change.row.key = edits[i].row.key};
    TRY(intents_read(work, ops, count));
    for (size_t i = 0; i < count; i++) {
        struct edit *edit = &edits[i];
        if (ops[i].table->definition_version != edit->table->definition_version)
            return fail(work->scope, ST_STALE_TABLE, "The table has been redefined");
        edit->table = ops[i].table;
        edit->row.value = ops[i].seen;
        edit->row.version = ops[i].change.expected;
        TRY(item_of_value(work->scope, edit->row.value, &edit->before));
        edit->after = edit->before;
    }
    return ST_OK;
}

static bool changes_item(const struct edit *edit)
{
    return edit->row.version == VERSION_ANY ||
           !bytes_equal(edit->before.attributes, edit->after.attributes);
}

bool edit_is_idle(const struct edit *edit)
{
    return !changes_item(edit) && edit->between_count == 0;
}

static bytes_t value_of_item(struct arena *arena, struct item item)
{
    return item_exists(item) ? item_to_row(arena, item) : BYTES("");
}

static struct row_op item_op(struct work *work, const struct edit *edit)
{
    struct row_op op = {edit->table,
                        {.expected = edit->row.version, .row.key = edit->row.key},
                        .seen = edit->row.value,
                        .needs_definition = true};
    if (changes_item(edit))
        row_op_set(work, &op, value_of_item(&work->scope->arena, edit->after));
    return op;
}

static void add_entry(struct work *work, struct atomic *atomic, const struct table *entries,
                      bytes_t key, struct item item)
{
    heat_note(work, entries, key, HEAT_WRITE);
    row_op_set(work, atomic_add(work, atomic, entries, key),
               value_of_item(&work->scope->arena, item));
}

static enum status add_index_rows(struct work *work, struct atomic *atomic, const struct edit *edit,
                                  const struct index *index)
{
    struct arena *arena = &work->scope->arena;
    struct index_entry old = index_entry_of(arena, edit->table, index, edit->row.key, edit->before);
    struct index_entry new = index_entry_of(arena, edit->table, index, edit->row.key, edit->after);
    bool removes = old.key.size > 0 && !bytes_equal(old.key, new.key);
    /* The backfill passes over an item that changes under it. */
    bool puts = new.key.size > 0 &&
                (index->backfilling || !bytes_equal(old.item.attributes, new.item.attributes));
    const struct table *entries = NULL;
    if (removes || puts)
        TRY(index_table(work, edit->table, index, &entries));
    if (removes)
        add_entry(work, atomic, entries, old.key, (struct item){0});
    if (puts)
        add_entry(work, atomic, entries, new.key, new.item);
    return ST_OK;
}

enum status edits_commit(struct work *work, struct edit *edits, size_t count)
{
    struct atomic atomic = {0};
    for (const struct edit *edit = edits; edit < edits + count; edit++) {
        const struct table_definition *definition = &edit->table->definition;
        *ARENA_PUSH(&work->scope->arena, atomic.ops, atomic.count) = item_op(work, edit);
        if (edit_is_idle(edit) || !definition_has_effects(definition))
            continue;
        TRY(atomic_shut_out_old_writers(work, &atomic, edit->table, edit->row.key));
        for (size_t i = 0; changes_item(edit) && i < definition->index_count; i++)
            TRY(add_index_rows(work, &atomic, edit, &definition->indexes[i]));
    }
    TRY(outbox_add(work, &atomic, edits, count));
    TRY(atomic_commit(work, &atomic));
    for (size_t i = 0; i < count; i++)
        edits[i].done = true;
    return ST_OK;
}

enum status edits_commit_each(struct work *work, struct edit *edits, size_t count)
{
    if (count > 0 && definition_has_effects(&edits->table->definition))
        return edits_commit(work, edits, count);
    struct row_op *ops = arena_alloc(&work->scope->arena, count * sizeof *ops);
    for (size_t i = 0; i < count; i++)
        ops[i] = item_op(work, &edits[i]);
    enum status status = rows_commit(work, ops, count);
    for (size_t i = 0; i < count; i++)
        edits[i].done = ops[i].status == ST_OK;
    return status;
}
