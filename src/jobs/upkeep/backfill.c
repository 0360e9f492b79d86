/* Fills a new index with the entries of the items that were there before it.
 *
 * B1. It starts once no shard takes a write that ignores the index, and it waits for the commits
 *     that older writers had begun.
 * B2. An entry is stored only with a check that its item is still as it was read.
 * B3. An item that has changed since then needs nothing: its writer stored the entry.
 */
#include "jobs/upkeep/chores.h"
#include "router/edits.h"
#include "router/index.h"
#include "router/lifecycle.h"
#include "router/walk.h"

/* Under this and a table's name: the table's id, the index that is being filled, and the key that
 * it has reached. The id keeps a restored table from trusting the progress of the one that it
 * replaces. */
#define PROGRESS_KEY_PREFIX BYTES("backfill/")

#define ANNOUNCEMENT_POLL_US (20 * MILLISECOND_US)

static const struct index *next_to_fill(const struct table_definition *definition)
{
    for (size_t i = 0; i < definition->index_count; i++) {
        if (definition->indexes[i].backfilling)
            return &definition->indexes[i];
    }
    return NULL;
}

struct pending_entry {
    struct row item;
    struct index_entry entry;
};

static enum status store(struct work *work, const struct table *table, const struct table *entries,
                         const struct pending_entry *list, size_t count)
{
    struct atomic atomic = {0};
    for (size_t i = 0; i < count; i++) {
        atomic_add_read(work, &atomic, table, &list[i].item);
        row_op_set(work, atomic_add(work, &atomic, entries, list[i].entry.key),
                   item_to_row(&work->scope->arena, list[i].entry.item));
    }
    return atomic_commit(work, &atomic);
}

static enum status drop_changed(struct work *work, const struct table *table,
                                struct pending_entry *list, size_t *count)
{
    struct row_op *ops = ARENA_NEW(&work->scope->arena, struct row_op, *count);
    for (size_t i = 0; i < *count; i++)
        ops[i] = (struct row_op){table, .change.row.key = list[i].item.key};
    TRY(intents_read(work, ops, *count));
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        list[i].item.version = ops[i].change.expected;
        if (bytes_equal(ops[i].seen, list[i].item.value))
            list[kept++] = list[i];
    }
    *count = kept;
    return ST_OK;
}

static enum status fill_batch(struct work *work, const struct table *table,
                              const struct batch *batch, void *context)
{
    enum {
        ATTEMPTS_MAX = 4
    };
    const struct index *index = context;
    const struct table *entries;
    struct pending_entry *list = ARENA_NEW(&work->scope->arena, struct pending_entry, batch->count);
    size_t count = 0;
    TRY(index_table(work, table, index, &entries));
    for (const struct row *row = batch->rows; row < batch->rows + batch->count; row++) {
        struct item item;
        TRY(item_from_row(work->scope, row->value, &item));
        list[count] = (struct pending_entry){
            *row, index_entry_of(&work->scope->arena, table, index, row->key, item)};
        count += list[count].entry.key.size > 0;
    }
    for (int attempt = 1; count > 0; attempt++) {
        enum status status = store(work, table, entries, list, count);
        if (status != ST_CONFLICT || attempt == ATTEMPTS_MAX)
            return status;
        TRY(drop_changed(work, table, list, &count));
    }
    return ST_OK;
}

static enum status open_for_reads(struct scope *scope, const struct table *table,
                                  struct table_definition *definition, void *context)
{
    (void)table;
    const struct index *filled = context;
    struct index *indexes = ARENA_NEW(&scope->arena, struct index, definition->index_count);
    for (size_t i = 0; i < definition->index_count; i++) {
        indexes[i] = definition->indexes[i];
        indexes[i].backfilling &= !bytes_equal(indexes[i].storage, filled->storage);
    }
    definition->indexes = indexes;
    return ST_OK;
}

static enum status fill(struct work *work, const struct table *table, struct index index,
                        bytes_t progress_key)
{
    struct arena *arena = &work->scope->arena;
    struct row progress = {.key = progress_key};
    struct buffer cursor = {.arena = arena};
    TRY(catalog_get(work, &progress, 1));
    bytes_t subject = key_join(arena, catalog_key(arena, "", table->id), index.storage);
    if (bytes_has_prefix(progress.value, subject))
        buffer_set(&cursor, bytes_skip(progress.value, subject.size));
    struct walk walk = {table->definition.name, &cursor, .visit = fill_batch, &index};
    TRY(walk_run(work, &walk, TURN_US));
    if (walk.ended)
        return table_redefine(work, walk.table, open_for_reads, &index, &(struct table){0});
    struct change change = catalog_put(
        work, progress_key, key_join(arena, subject, buffer_bytes(&cursor)), VERSION_ANY);
    return catalog_commit(work, &change, 1);
}

uint64_t backfill_turn(struct work *work, struct chore *chore)
{
    bytes_t progress_key = key_join(&work->scope->arena, PROGRESS_KEY_PREFIX, chore->table);
    const struct table *table;
    enum status status = table_cache_load(work, chore->table, &table);
    if (status != ST_OK && status != ST_NOT_FOUND)
        return CHORE_RETRY_US;
    const struct index *index = status == ST_OK ? next_to_fill(&table->definition) : NULL;
    if (!index) {
        struct change change = catalog_delete(progress_key, VERSION_ANY);
        return catalog_commit(work, &change, 1) == ST_OK ? NEVER_US : CHORE_RETRY_US;
    }
    if (table->fenced_version < table->definition_version)
        return ANNOUNCEMENT_POLL_US;
    return fill(work, table, *index, progress_key) == ST_OK ? 0 : CHORE_RETRY_US;
}
