#include "api/admin/check_index.h"

#include "router/edits.h"
#include "router/index.h"

/* An item, and a row of the index that should hold its entry or nothing. */
struct pair {
    struct row_op item;
    struct row_op entry;
};

static bool agrees(struct scope *scope, const struct index *index, const struct pair *pair)
{
    struct item item, entry;
    if (item_of_value(scope, pair->item.seen, &item) != ST_OK ||
        item_of_value(scope, pair->entry.seen, &entry) != ST_OK)
        return false;
    struct index_entry wanted =
        index_entry_of(&scope->arena, pair->item.table, index, pair->item.change.row.key, item);
    if (!bytes_equal(wanted.key, pair->entry.change.row.key))
        return !item_exists(entry);
    return bytes_equal(wanted.item.attributes, entry.attributes);
}

/* A pair that disagrees may just have been read at two moments. It is a fault if neither row has
 * changed by the time that both have been read again. */
static enum status confirm(struct work *work, const struct index *index, struct pair pair,
                           uint64_t *faults)
{
    struct pair again = pair;
    TRY(intents_read(work, &again.item, 1));
    TRY(intents_read(work, &again.entry, 1));
    TRY(intents_read(work, &pair.item, 1));
    TRY(intents_read(work, &pair.entry, 1));
    *faults += again.item.change.expected == pair.item.change.expected &&
               again.entry.change.expected == pair.entry.change.expected &&
               !agrees(work->scope, index, &pair);
    return ST_OK;
}

/* `known` are rows of one side. Each of `others` names the row of the other side. */
static enum status compare(struct work *work, const struct index *index, bool from_items,
                           const struct row_op *known, struct row_op *others, size_t count,
                           uint64_t *faults)
{
    TRY(intents_read(work, others, count));
    for (size_t i = 0; i < count; i++) {
        struct pair pair =
            from_items ? (struct pair){known[i], others[i]} : (struct pair){others[i], known[i]};
        if (agrees(work->scope, index, &pair))
            continue;
        work_renew(work);
        TRY(confirm(work, index, pair, faults));
    }
    return ST_OK;
}

static struct row_op op_of(const struct table *table, const struct row *row)
{
    return (struct row_op){table, .change.row.key = row->key, .seen = row->value};
}

enum status check_items_indexed(struct work *work, const struct table *table,
                                const struct row *rows, size_t count, uint64_t *faults)
{
    struct arena *arena = &work->scope->arena;
    for (size_t i = 0; i < table->definition.index_count; i++) {
        const struct index *index = &table->definition.indexes[i];
        const struct table *entries;
        if (index->backfilling)
            continue;
        TRY(index_table(work, table, index, &entries));
        struct row_op *items = ARENA_NEW(arena, struct row_op, count);
        struct row_op *others = ARENA_NEW(arena, struct row_op, count);
        size_t indexed = 0;
        for (const struct row *row = rows; row < rows + count; row++) {
            struct item item;
            TRY(item_from_row(work->scope, row->value, &item));
            items[indexed] = op_of(table, row);
            others[indexed] = (struct row_op){
                entries, .change.row.key = index_entry_of(arena, table, index, row->key, item).key};
            indexed += others[indexed].change.row.key.size > 0;
        }
        TRY(compare(work, index, true, items, others, indexed, faults));
    }
    return ST_OK;
}

enum status check_entries_wanted(struct work *work, const struct table *entries,
                                 const struct row *rows, size_t count, uint64_t *faults)
{
    const struct table *table;
    const struct index *index = NULL;
    TRY(table_cache_load(work, entries->definition.owner, &table));
    for (size_t i = 0; i < table->definition.index_count; i++) {
        if (bytes_equal(table->definition.indexes[i].storage, entries->definition.name))
            index = &table->definition.indexes[i];
    }
    if (!index)
        return fail(work->scope, ST_NOT_FOUND, "The index has been deleted");
    struct row_op *known = ARENA_NEW(&work->scope->arena, struct row_op, count);
    struct row_op *items = ARENA_NEW(&work->scope->arena, struct row_op, count);
    for (size_t i = 0; i < count; i++) {
        size_t index_key_size = cleave_key_prefix(rows[i].key, index->key.count).size;
        known[i] = op_of(entries, &rows[i]);
        items[i] =
            (struct row_op){table, .change.row.key = bytes_skip(rows[i].key, index_key_size)};
    }
    return compare(work, index, false, known, items, count, faults);
}
