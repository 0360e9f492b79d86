#include "shard/embedded/group.h"

#include "shard/embedded/handle.h"
#include "shard/embedded/layout.h"
#include "shard/embedded/reads.h"

/* A group takes no more calls past this size: the engine copies it, and the sync is paid for. */
enum {
    GROUP_SIZE_LIMIT = 2 << 20
};

struct group {
    struct scope scope;
    struct reader reader;
    struct hash_table pending;
    struct mutation *first;
    struct mutation **link;
    size_t size;
    size_t room;
    struct shard_call *first_writer;
};

static bytes_t key_of(struct group *group, const struct shard_call *call, uint64_t table,
                      bytes_t key)
{
    return stored_key(&group->scope.arena, handle_of(call)->id, table, key);
}

static bytes_t key_of_change(struct group *group, const struct shard_call *call,
                             const struct change *change)
{
    return stored_key(&group->scope.arena, handle_of_change(call, change)->id, change->stamp.table,
                      change->row.key);
}

static struct mutation *append(struct group *group, struct shard_call *call)
{
    struct mutation *mutation = ARENA_NEW(&group->scope.arena, struct mutation, 1);
    *group->link = mutation;
    group->link = &mutation->next;
    if (!group->first_writer)
        group->first_writer = call;
    return mutation;
}

/* Only a key's last state in the group is written. */
static struct mutation *set_row(struct group *group, struct shard_call *call, struct row row)
{
    struct hash_entry *entry = hash_table_find(&group->pending, row.key);
    if (!entry) {
        entry = &append(group, call)->pending;
        hash_table_add(&group->pending, entry, row.key);
    }
    struct mutation *mutation = CONTAINER_OF(entry, struct mutation, pending);
    mutation->row = row;
    group->size += row.key.size + row.value.size;
    return mutation;
}

static bool meet_one_fence(const struct change *a, const struct change *b)
{
    return a->sibling == b->sibling && a->stamp.table == b->stamp.table &&
           a->stamp.map_version == b->stamp.map_version;
}

static enum status check_stamps(struct group *group, struct shard_call *call)
{
    const struct change *changes = call->commit.changes;
    for (size_t i = 0; i < call->commit.count; i++) {
        TRY(check_key(call->scope, changes[i].row.key));
        if (i == 0 || !meet_one_fence(&changes[i - 1], &changes[i]))
            TRY(check_fence(&group->reader, handle_of_change(call, &changes[i])->id,
                            changes[i].stamp, &call->refusal));
    }
    return ST_OK;
}

static bool needs_room(const struct change *change)
{
    return change->action == CHANGE_PUT && change->stamp.table != SHARD_SYSTEM_TABLE &&
           change->stamp.table < SHARD_CATALOG_TABLES;
}

static enum status check_rows(struct group *group, struct shard_call *call)
{
    size_t added = 0;
    for (size_t i = 0; i < call->commit.count; i++) {
        const struct change *change = &call->commit.changes[i];
        if (needs_room(change))
            added += change->row.key.size + change->row.value.size;
        if (change->expected == VERSION_ANY)
            continue;
        struct row row = {.key = key_of_change(group, call, change)};
        TRY(read_row(&group->reader, &row, false));
        if (row.version != change->expected) {
            call->scope->error = "a row has changed since it was read";
            return ST_CONFLICT;
        }
    }
    if (added > group->room)
        return fail(call->scope, ST_UNAVAILABLE, "%s", group->reader.engine->no_room);
    group->room -= added;
    return ST_OK;
}

static enum status add_commit(struct group *group, struct shard_call *call)
{
    TRY(check_stamps(group, call));
    TRY(check_rows(group, call));
    for (size_t i = 0; i < call->commit.count; i++) {
        const struct change *change = &call->commit.changes[i];
        if (change->action == CHANGE_CHECK)
            continue;
        struct row row = change->action == CHANGE_PUT ? change->row : (struct row){0};
        row.key = key_of_change(group, call, change);
        set_row(group, call, row)->cold = call->commit.bulk;
    }
    return ST_OK;
}

static enum status add_fence(struct group *group, struct shard_call *call)
{
    uint64_t oldest;
    TRY(read_fence(&group->reader, handle_of(call)->id, call->stamp.table, &oldest));
    if (oldest > call->stamp.map_version)
        return check_fence(&group->reader, handle_of(call)->id, call->stamp, &call->refusal);
    if (oldest < call->stamp.map_version) {
        bytes_t key = key_of(group, call, call->stamp.table, FENCE_KEY);
        set_row(group, call, (struct row){key, call->fence_payload, call->stamp.map_version});
    }
    return ST_OK;
}

/* This fence refuses every stamp for ever, which is what gives engines E3. */
static enum status add_drop(struct group *group, struct shard_call *call)
{
    uint64_t table = call->stamp.table;
    if (table == SHARD_SYSTEM_TABLE)
        return fail(call->scope, ST_INVALID, "the system table cannot be dropped");
    bytes_t fence_key = key_of(group, call, table, FENCE_KEY);
    set_row(group, call, (struct row){.key = fence_key, .version = FENCE_DROPPED});
    struct mutation *erasure = append(group, call);
    erasure->row.key = key_of(group, call, table, LEAST_ROW_KEY);
    erasure->erase_end = key_of(group, call, table + 1, FENCE_KEY);
    call->rows_remain = false;
    return ST_OK;
}

static enum status add_call(struct group *group, struct shard_call *call)
{
    group->reader.scope = call->scope;
    if (call->kind == SHARD_COMMIT)
        return add_commit(group, call);
    return call->kind == SHARD_FENCE ? add_fence(group, call) : add_drop(group, call);
}

static void overturn(struct group *group, const struct shard_call *end, enum status status)
{
    for (struct shard_call *call = group->first_writer; call != end; call = call->next)
        call->status = fail(call->scope, call->status == ST_OK ? status : ST_UNAVAILABLE, "%s",
                            group->scope.error);
}

/* Returns the first call that it left for the next group. */
static struct shard_call *write_one_group(struct engine *engine, struct shard_call *call)
{
    if (engine->mend)
        engine->mend(engine);
    struct group group = {.link = &group.first, .room = engine->room(engine)};
    group.reader = (struct reader){.engine = engine, .may_block = true, .pending = &group.pending};
    engine->begin(&group.reader);
    for (; call && group.size < GROUP_SIZE_LIMIT; call = call->next)
        call->status = add_call(&group, call);
    engine->end(&group.reader);

    enum status status = group.first ? engine->write(engine, &group.scope, group.first) : ST_OK;
    if (status != ST_OK)
        overturn(&group, call, status);
    hash_table_clear(&group.pending, NULL);
    arena_free(&group.scope.arena);
    return call;
}

void group_write(struct engine *engine, struct shard_call *first)
{
    while (first)
        first = write_one_group(engine, first);
}
