#include "router/catalog/table_row.h"

#include "router/maps.h"

bytes_t table_key(struct arena *arena, bytes_t name)
{
    return key_join(arena, BYTES(TABLE_KEY_PREFIX), name);
}

static enum status table_of_row(struct scope *scope, const struct row *row, struct table *out)
{
    TRY(table_decode(scope, row->value, out));
    out->row_version = row->version;
    return ST_OK;
}

enum status table_read(struct work *work, bytes_t name, struct table *out)
{
    struct row row = {.key = table_key(&work->scope->arena, name)};
    TRY(catalog_get(work, &row, 1));
    if (row.version == VERSION_ABSENT)
        return fail(work->scope, ST_NOT_FOUND, "There is no table named %.*s", BYTES_ARG(name));
    return table_of_row(work->scope, &row, out);
}

enum status tables_read_all(struct work *work, struct table **out, size_t *count)
{
    const struct row *rows;
    TRY(catalog_list(work, BYTES(TABLE_KEY_PREFIX), &rows, count));
    *out = ARENA_NEW(&work->scope->arena, struct table, *count);
    for (size_t i = 0; i < *count; i++)
        TRY(table_of_row(work->scope, &rows[i], &(*out)[i]));
    return ST_OK;
}

struct change table_change(struct work *work, struct table *table)
{
    struct arena *arena = &work->scope->arena;
    table->version++;
    struct change change = catalog_put(work, table_key(arena, table->definition.name),
                                       table_encode(arena, table), table->row_version);
    table->row_version = change.row.version;
    return change;
}

enum status table_publish(struct work *work, struct table *table, const struct cluster *cluster)
{
    struct change changes[2] = {table_change(work, table)};
    if (cluster)
        changes[1] = cluster_check(cluster);
    return catalog_commit(work, changes, cluster ? 2 : 1);
}

struct change table_written_notice(struct work *work, uint64_t table_id)
{
    return catalog_put(work, catalog_key(&work->scope->arena, WRITTEN_KEY_PREFIX, table_id),
                       BYTES("{}"), VERSION_ANY);
}

struct shard_call table_fence_op(struct arena *arena, const struct table *table)
{
    return (struct shard_call){.kind = SHARD_FENCE,
                               .stamp = table_stamp(table),
                               .fence_payload = table_encode(arena, table)};
}

enum status table_fence(struct work *work, const struct table *table, const uint32_t *shards,
                        size_t count)
{
    struct shard_call op = table_fence_op(&work->scope->arena, table);
    return calls_run_on(work, shards, count, &op, NULL);
}

enum status table_fence_owners(struct work *work, const struct table *table)
{
    struct shard_list owners = {0};
    shard_list_cover(&work->scope->arena, &owners, &table->map, KEY_RANGE_ALL);
    return table_fence(work, table, owners.ids, owners.count);
}
