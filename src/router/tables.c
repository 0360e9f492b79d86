#include "router/tables.h"

#include "base/size.h"
#include "router/companions.h"
#include "router/table_cache.h"

/* The least name that DynamoDB allows starts with this. */
#define FIRST_USER_NAME BYTES("-")

enum {
    NAME_SIZE_MAX = 255
};

static void note_found(struct work *work, const struct table *table)
{
    struct cost *cost = &work->cost;
    for (size_t i = 0; i < cost->table_count; i++) {
        if (bytes_equal(cost->tables[i]->definition.name, table->definition.name)) {
            cost->tables[i] = table;
            return;
        }
    }
    *ARENA_PUSH(&work->scope->arena, cost->tables, cost->table_count) = table;
}

/* Lets through only the names of users' tables that the work may see. */
static enum status check_name(struct work *work, bytes_t name)
{
    if (name.size > NAME_SIZE_MAX)
        return fail(work->scope, ST_INVALID, "A table's name has at most %d characters",
                    NAME_SIZE_MAX);
    TRY(grant_check_table(work->scope, work->grant, name));
    if (bytes_less(name, FIRST_USER_NAME))
        return fail(work->scope, ST_NOT_FOUND, "There is no table named %.*s", BYTES_ARG(name));
    return ST_OK;
}

enum status tables_find(struct work *work, bytes_t name, const struct table **out)
{
    TRY(check_name(work, name));
    TRY(table_cache_get(work, name, out));
    note_found(work, *out);
    return ST_OK;
}

enum status tables_load(struct work *work, bytes_t name, const struct table **out)
{
    TRY(check_name(work, name));
    return table_cache_load(work, name, out);
}

bool tables_recheck(struct work *work)
{
    const char *error = work->scope->error;
    bool stale = false;
    for (size_t i = 0; i < work->cost.table_count; i++) {
        const struct table *used = work->cost.tables[i], *now;
        enum status status = table_cache_load(work, used->definition.name, &now);
        stale |= status == ST_NOT_FOUND ||
                 (status == ST_OK &&
                  (now->id != used->id || now->definition_version != used->definition_version));
    }
    work->cost.table_count = stale ? 0 : work->cost.table_count;
    work->scope->error = error;
    return stale;
}

enum status tables_list(struct work *work, bytes_t after, size_t limit, const bytes_t **names,
                        size_t *count)
{
    struct arena *arena = &work->scope->arena;
    bytes_t first =
        bytes_less(after, FIRST_USER_NAME) ? FIRST_USER_NAME : key_successor(arena, after);
    struct shard_scan scan = {
        {table_key(arena, first), key_prefix_end(arena, BYTES(TABLE_KEY_PREFIX))},
        .detail = SCAN_KEYS,
        .size_limit = MIB,
        .more = true};
    bytes_t *list = NULL;
    for (*count = 0; scan.more && *count < limit;) {
        scan.row_limit = limit - *count;
        TRY(catalog_scan(work, &scan));
        for (size_t i = 0; i < scan.count; i++) {
            bytes_t name = bytes_skip(scan.rows[i].key, strlen(TABLE_KEY_PREFIX));
            if (grant_covers(work->grant, name))
                *ARENA_PUSH(arena, list, *count) = name;
        }
        if (scan.more)
            scan.range.start = key_successor(arena, scan.last_key);
    }
    *names = list;
    return ST_OK;
}

/* Gives the caller a table that is as the catalog would give it. */
static enum status hand_out(struct work *work, const struct table *table, const struct table **out)
{
    struct table *copy = ARENA_NEW(&work->scope->arena, struct table, 1);
    *copy = *table;
    *out = copy;
    table_cache_forget(work->router, table->definition.name);
    return ST_OK;
}

/* Leaves a step that failed to the steward, and keeps the reason. */
static enum status leave_to_steward(struct work *work, enum status status)
{
    const char *error = work->scope->error;
    struct change attention = cluster_attention(work);
    struct work hasty = work_hasty(work);
    (void)catalog_commit(&hasty, &attention, 1);
    work->scope->error = error;
    return status;
}

/* Whoever needs one later would do this; doing it now keeps that request quick. */
static void activate_companions(struct work *work, const struct table *table)
{
    size_t count;
    const struct companion *list = companions_of(&work->scope->arena, &table->definition, &count);
    const struct table *active;
    for (size_t i = 0; i < count; i++) {
        struct work hasty = work_hasty(work);
        if (table_require(&hasty, list[i].definition.name, NULL, &active) != ST_OK)
            return;
    }
}

enum status tables_create(struct work *work, const struct table_definition *definition,
                          const struct table **out)
{
    TRY(check_name(work, definition->name));
    TRY(grant_check_write(work->scope, work->grant));
    struct table table;
    TRY(table_reserve(work, definition, &table));
    uint64_t id = table.id;
    activate_companions(work, &table);
    for (unsigned attempt = 0; table.state == TABLE_CREATING; attempt++) {
        enum status status = table_activate(work, &table);
        if (status == ST_CONFLICT)
            status =
                work_back_off(work, attempt) ? table_read(work, definition->name, &table) : ST_BUSY;
        if (status == ST_NOT_FOUND || table.id != id)
            return fail(work->scope, ST_IN_USE, "The table was deleted while it was being created");
        if (status != ST_OK)
            return leave_to_steward(work, status);
    }
    return hand_out(work, &table, out);
}

enum status tables_alter(struct work *work, bytes_t name, table_edit *edit, void *context,
                         const struct table **out)
{
    struct table table;
    TRY(check_name(work, name));
    TRY(grant_check_write(work->scope, work->grant));
    TRY(table_redefine(work, name, edit, context, &table));
    activate_companions(work, &table);
    return hand_out(work, &table, out);
}

enum status tables_delete(struct work *work, bytes_t name, table_edit *may_delete, void *context,
                          const struct table **out)
{
    struct table table;
    TRY(check_name(work, name));
    TRY(grant_check_write(work->scope, work->grant));
    TRY(table_condemn(work, name, may_delete, context, &table));
    TRY(hand_out(work, &table, out));
    /* Only another purge can change a table that is being deleted. */
    enum status status = table_purge(work, &table);
    if (status != ST_OK && status != ST_CONFLICT)
        return leave_to_steward(work, status);
    table_discard_indexes(work, &table.definition, NULL);
    return ST_OK;
}
