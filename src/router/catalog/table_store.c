#include "router/catalog/table_store.h"

#include "router/companions.h"
#include "router/plan.h"

struct storing {
    struct work *work;
    struct cluster cluster;
    uint64_t last_id;
    struct change *changes;
    size_t count;
};

static void add(struct storing *storing, struct change change)
{
    *ARENA_PUSH(&storing->work->scope->arena, storing->changes, storing->count) = change;
}

void table_place_afresh(struct work *work, struct table *table, const struct cluster *cluster)
{
    struct arena *arena = &work->scope->arena;
    table->settled = (struct plan){0};
    table->map = plan_first(arena, table, cluster_members(arena, cluster));
    table->settled = plan_of(table, cluster, table->map);
}

static enum status read_settings(struct scope *scope, struct table *table)
{
    const struct table_definition *definition = &table->definition;
    return settings_read(scope, definition->tags, definition->tag_count, &definition->key,
                         &table->settings);
}

static enum status begin_table(struct storing *storing, struct table *table)
{
    struct work *work = storing->work;
    *table = (struct table){.id = ++storing->last_id,
                            .state = TABLE_CREATING,
                            .created_us = work_wall_us(work),
                            .definition = table->definition,
                            .definition_version = 1,
                            .fenced_version = 1};
    TRY(read_settings(work->scope, table));
    table_place_afresh(work, table, &storing->cluster);
    return ST_OK;
}

static enum status create_companion(struct storing *storing, const struct table *owner,
                                    const struct companion *companion)
{
    struct table table = {.definition = companion->definition};
    TRY(begin_table(storing, &table));
    /* Plans are deterministic, so two tables that start with one map keep to one. */
    if (companion->alongside && owner->settled.membership == storing->cluster.membership &&
        scheme_equal(owner->settled.scheme, table.settings.scheme))
        table.map = table.settled.base = owner->settled.base;
    add(storing, table_change(storing->work, &table));
    return ST_OK;
}

static bool same_tags(const struct table_definition *a, const struct table_definition *b)
{
    bool same = a->tag_count == b->tag_count;
    for (size_t i = 0; same && i < a->tag_count; i++)
        same = bytes_equal(a->tags[i].key, b->tags[i].key) &&
               bytes_equal(a->tags[i].value, b->tags[i].value);
    return same;
}

static enum status retag_companion(struct storing *storing, const struct table_definition *wanted)
{
    struct table table;
    enum status status = table_read(storing->work, wanted->name, &table);
    if (status != ST_OK)
        return status == ST_NOT_FOUND ? ST_CONFLICT : status;
    table.definition.tags = wanted->tags;
    table.definition.tag_count = wanted->tag_count;
    add(storing, table_change(storing->work, &table));
    return ST_OK;
}

static enum status add_companions(struct storing *storing, const struct table *table,
                                  const struct table_definition *before)
{
    struct arena *arena = &storing->work->scope->arena;
    size_t count, old_count = 0;
    const struct companion *list = companions_of(arena, &table->definition, &count);
    const struct companion *old_list = before ? companions_of(arena, before, &old_count) : NULL;
    for (const struct companion *companion = list; companion < list + count; companion++) {
        const struct companion *old =
            companion_named(old_list, old_count, companion->definition.name);
        if (!old)
            TRY(create_companion(storing, table, companion));
        else if (!same_tags(&old->definition, &companion->definition))
            TRY(retag_companion(storing, &companion->definition));
    }
    return ST_OK;
}

static bool has_tag(const struct table_definition *definition, bytes_t key)
{
    for (size_t i = 0; definition && i < definition->tag_count; i++) {
        if (bytes_equal(definition->tags[i].key, key))
            return true;
    }
    return false;
}

/* A tag may outlast its index, but a new one that names none is a slip. */
static enum status check_index_tags(struct scope *scope, const struct table_definition *definition,
                                    const struct table_definition *before)
{
    for (size_t i = 0; i < definition->tag_count; i++) {
        bytes_t key = definition->tags[i].key, index = settings_tagged_index(key);
        if (index.size == 0 || definition_index(definition, index) || has_tag(before, key))
            continue;
        struct buffer names = {.arena = &scope->arena};
        for (size_t j = 0; j < definition->index_count; j++)
            buffer_printf(&names, "%s%.*s", j ? ", " : "", BYTES_ARG(definition->indexes[j].name));
        return fail(scope, ST_INVALID, "The tag %.*s names no index. The table has %s",
                    BYTES_ARG(key), names.size ? buffer_text(&names) : "none");
    }
    return ST_OK;
}

/* A restore that found no users' tables may be deleting these, under routers that still know them.
 */
static enum status await_shared_tables(struct work *work, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        struct table table;
        if (row->version == VERSION_ABSENT)
            continue;
        TRY(table_decode(work->scope, row->value, &table));
        if (table.state == TABLE_DELETING)
            return fail(work->scope, ST_CONFLICT, "A restore is replacing Cleave's own tables");
    }
    return ST_OK;
}

enum status table_store(struct work *work, struct table *table,
                        const struct table_definition *before)
{
    struct arena *arena = &work->scope->arena;
    struct storing storing = {.work = work};
    struct row rows[] = {{.key = TABLE_COUNTER_KEY},
                         {.key = table_key(arena, table->definition.name)},
                         {.key = table_key(arena, DECISIONS_TABLE)},
                         {.key = table_key(arena, TOKENS_TABLE)}};
    TRY(read_settings(work->scope, table));
    TRY(check_index_tags(work->scope, &table->definition, before));
    TRY(cluster_load(work, &storing.cluster));
    TRY(catalog_get(work, rows, before ? 1 : COUNT_OF(rows)));
    if (!before && rows[1].version != VERSION_ABSENT)
        return fail(work->scope, ST_IN_USE, "Table already exists: %.*s",
                    BYTES_ARG(table->definition.name));
    if (!before && !table_is_hidden(table))
        TRY(await_shared_tables(work, &rows[2], 2));
    if (rows[0].version != VERSION_ABSENT &&
        !bytes_to_number(rows[0].value, CATALOG_TABLE_BASE / 2, &storing.last_id))
        return fail(work->scope, ST_DAMAGED, "The catalog's count of tables is damaged");
    uint64_t last_id = storing.last_id;

    companions_name(work, &table->definition, before != NULL);
    if (before)
        table->definition_version = table->version + 1;
    else
        TRY(begin_table(&storing, table));
    add(&storing, table_change(work, table));
    TRY(add_companions(&storing, table, before));
    if (storing.last_id != last_id) {
        add(&storing, catalog_put(work, TABLE_COUNTER_KEY, catalog_key(arena, "", storing.last_id),
                                  rows[0].version));
        add(&storing, cluster_check(&storing.cluster));
    }
    /* Has its ranges looked at again. */
    if (before && !same_tags(before, &table->definition))
        add(&storing, table_written_notice(work, table->id));
    if (before || table_is_hidden(table) || table->definition.stream.view != STREAM_NONE ||
        table->definition.expiry_attribute.size > 0)
        add(&storing, cluster_attention(work));
    return catalog_commit(work, storing.changes, storing.count);
}
