#include "router/backup/restore.h"

#include <inttypes.h>

#include "router/backup/block.h"
#include "router/lifecycle.h"
#include "router/rows.h"

#define STAGING_PREFIX HIDDEN_NAME_PREFIX "restoring/"

/* Holds the id of the restore that may go on, and then says that it has finished. */
#define RESTORE_KEY BYTES("restore")
#define RUNNING "running "
#define FINISHED "finished "

bool restore_is_staging(const struct table *table)
{
    return bytes_has_prefix(table->definition.name, BYTES(STAGING_PREFIX));
}

static bytes_t staging_prefix(struct work *work, uint64_t id)
{
    return bytes_of(arena_printf(&work->scope->arena, STAGING_PREFIX "%016" PRIx64 "/", id));
}

static bytes_t staging_name(struct work *work, uint64_t id, uint64_t number)
{
    return catalog_key(&work->scope->arena, staging_prefix(work, id).data, number);
}

static enum status superseded(struct work *work)
{
    return fail(work->scope, ST_IN_USE, "The restore was abandoned, or another has begun");
}

static bool says(struct work *work, const struct row *row, const char *state, uint64_t id)
{
    return bytes_equal(row->value, catalog_key(&work->scope->arena, state, id));
}

static struct change note(struct work *work, const char *state, uint64_t id, uint64_t expected)
{
    return catalog_put(work, RESTORE_KEY, catalog_key(&work->scope->arena, state, id), expected);
}

static enum status read_tables_if_vacant(struct work *work, struct table **tables, size_t *count)
{
    TRY(tables_read_all(work, tables, count));
    for (const struct table *table = *tables; table < *tables + *count; table++) {
        if (!table_is_hidden(table))
            return fail(work->scope, ST_IN_USE,
                        "A backup is restored into a cluster with no tables, and this one has %.*s",
                        BYTES_ARG(table->definition.name));
    }
    return ST_OK;
}

static enum status discard_all(struct work *work, const struct table *tables, size_t count,
                               bytes_t prefix)
{
    for (size_t i = 0; i < count; i++) {
        work_renew(work);
        if (bytes_has_prefix(tables[i].definition.name, prefix))
            TRY(table_discard(work, tables[i].definition.name));
    }
    return ST_OK;
}

enum status restore_begin(struct work *work, uint64_t *id)
{
    struct table *tables;
    size_t count;
    TRY(read_tables_if_vacant(work, &tables, &count));
    *id = work_new_version(work);
    struct change claim = note(work, RUNNING, *id, VERSION_ANY);
    TRY(catalog_commit(work, &claim, 1));
    return discard_all(work, tables, count, BYTES(STAGING_PREFIX));
}

/* The record waits in the description. */
static struct table_definition staging_definition(struct arena *arena, bytes_t name,
                                                  const struct table_definition *real,
                                                  bytes_t record)
{
    struct tag *tags = ARENA_NEW(arena, struct tag, real->tag_count);
    struct json *description = ARENA_NEW(arena, struct json, 2);
    description[0] = (struct json){.type = JSON_OBJECT, .count = 1, .children = &description[1]};
    description[1] = (struct json){BYTES("record"), JSON_STRING, .string = record};
    struct table_definition staging = {name, real->key, tags, .description = description};
    for (size_t i = 0; i < real->tag_count; i++) {
        if (settings_tagged_index(real->tags[i].key).size == 0)
            tags[staging.tag_count++] = real->tags[i];
    }
    return staging;
}

enum status restore_table(struct work *work, uint64_t id, uint64_t number, bytes_t record)
{
    struct row row = {.key = RESTORE_KEY};
    TRY(catalog_get(work, &row, 1));
    if (!says(work, &row, RUNNING, id))
        return superseded(work);
    struct table real;
    if (table_decode(work->scope, record, &real) != ST_OK)
        return ST_INVALID;
    struct table_definition staging = staging_definition(
        &work->scope->arena, staging_name(work, id, number), &real.definition, record);
    const struct table *table;
    return table_require(work, staging.name, &staging, &table);
}

enum status restore_rows(struct work *work, uint64_t id, uint64_t number, bytes_t block)
{
    struct row *rows;
    size_t count;
    const struct table *table;
    TRY(block_read(work->scope, block, &rows, &count));
    enum status status = table_cache_get(work, staging_name(work, id, number), &table);
    if (status != ST_OK)
        return status == ST_NOT_FOUND ? superseded(work) : status;
    struct row_op *ops = arena_alloc(&work->scope->arena, count * sizeof *ops);
    /* So that a block that comes late cannot overwrite a table that is being served. */
    for (size_t i = 0; i < count; i++)
        ops[i] = (struct row_op){table, .change = {.action = CHANGE_PUT, VERSION_ANY, rows[i]},
                                 .needs_definition = true};
    work->background = true;
    return rows_commit(work, ops, count);
}

/* Gives the staged table all that its record says, but for where its rows are. */
static enum status unveil(struct work *work, struct table *table)
{
    struct table real;
    bytes_t record = json_text(json_get(table->definition.description, "record"));
    TRY(table_decode(work->scope, record, &real));
    table->definition = real.definition;
    table->definition_version = table->version + 1;
    table->created_us = real.created_us;
    for (size_t i = 0; i < real.remedies.salt_count; i++) {
        if (real.remedies.salts[i].manual) {
            remedies_salt(&work->scope->arena, &table->remedies, real.remedies.salts[i]);
            table->salt_revision++;
        }
    }
    table->row_version = VERSION_ABSENT;
    return ST_OK;
}

/* With no users' tables, what Cleave's own hold is of no more use. Rewriting the counter makes sure
 * that there is still none, and table_store then creates none that could use this table. */
static enum status make_way(struct work *work, struct table *tables, size_t count, bytes_t name,
                            struct row *counter)
{
    struct table *table = tables;
    while (table < tables + count && !bytes_equal(table->definition.name, name))
        table++;
    if (table == tables + count)
        return ST_OK;
    if (table->state != TABLE_DELETING) {
        table->state = TABLE_DELETING;
        struct change changes[] = {
            catalog_put(work, counter->key, counter->value, counter->version),
            table_change(work, table), cluster_attention(work)};
        TRY(catalog_commit(work, changes, COUNT_OF(changes)));
        counter->version = changes[0].row.version;
    }
    return table_discard_seen(work, table);
}

static enum status try_finish(struct work *work, uint64_t id, uint64_t table_count)
{
    struct arena *arena = &work->scope->arena;
    struct row rows[] = {{.key = RESTORE_KEY}, {.key = TABLE_COUNTER_KEY}};
    struct row *state = &rows[0], *counter = &rows[1];
    struct cluster cluster;
    TRY(catalog_get(work, rows, COUNT_OF(rows)));
    if (!says(work, state, RUNNING, id))
        return says(work, state, FINISHED, id) ? ST_OK : superseded(work);
    TRY(cluster_load(work, &cluster));

    struct table *tables;
    struct change *changes = NULL;
    size_t count, change_count = 0;
    TRY(read_tables_if_vacant(work, &tables, &count));
    /* Even if the backup has none: they would vouch for writes that it lacks. */
    TRY(make_way(work, tables, count, TOKENS_TABLE, counter));
    bytes_t prefix = staging_prefix(work, id);
    for (size_t i = 0; i < count; i++) {
        struct table table = tables[i];
        if (!bytes_has_prefix(table.definition.name, prefix) || table.state != TABLE_ACTIVE)
            continue;
        *ARENA_PUSH(arena, changes, change_count) =
            catalog_delete(table_key(arena, table.definition.name), table.row_version);
        TRY(unveil(work, &table));
        TRY(make_way(work, tables, count, table.definition.name, counter));
        *ARENA_PUSH(arena, changes, change_count) = table_change(work, &table);
    }
    if (change_count / 2 != table_count)
        return superseded(work);
    *ARENA_PUSH(arena, changes, change_count) = note(work, FINISHED, id, state->version);
    /* No table has been created since the listing. */
    *ARENA_PUSH(arena, changes, change_count) = catalog_check(counter->key, counter->version);
    /* A listing in pages can miss a table that is renamed, so no shard may leave on its word. */
    *ARENA_PUSH(arena, changes, change_count) = cluster_change(work, &cluster);
    *ARENA_PUSH(arena, changes, change_count) = cluster_attention(work);
    return catalog_commit(work, changes, change_count);
}

/* Shuts out late blocks before the restore is reported done. The jobs finish what this cannot. */
static void announce_all(struct work *work)
{
    struct table *tables;
    size_t count;
    if (tables_read_all(work, &tables, &count) != ST_OK)
        return;
    for (struct table *table = tables; table < tables + count; table++) {
        struct work hasty = work_hasty(work);
        if (table->state == TABLE_ACTIVE && table->fenced_version < table->definition_version)
            (void)table_announce(&hasty, table);
    }
}

enum status restore_finish(struct work *work, uint64_t id, uint64_t table_count)
{
    for (unsigned attempt = 0;; attempt++) {
        struct scope scope = {0};
        struct work inner = work_within(work, &scope);
        enum status status = work_return(work, &inner, try_finish(&inner, id, table_count));
        if (status == ST_OK)
            announce_all(work);
        if (status != ST_CONFLICT)
            return status;
        if (!work_back_off(work, attempt))
            return fail(work->scope, ST_BUSY, "The restored tables' rows kept moving");
    }
}

enum status restore_abandon(struct work *work, uint64_t id)
{
    struct table *tables;
    size_t count;
    TRY(tables_read_all(work, &tables, &count));
    return discard_all(work, tables, count, staging_prefix(work, id));
}
