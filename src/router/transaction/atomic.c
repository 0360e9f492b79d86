#include "router/transaction/atomic.h"

#include "router/lifecycle.h"
#include "router/transaction/spent.h"

struct raised_fence {
    uint32_t shard;
    struct stamp stamp;
};

struct row_op *atomic_add(struct work *work, struct atomic *atomic, const struct table *table,
                          bytes_t key)
{
    struct row_op *op = ARENA_PUSH(&work->scope->arena, atomic->ops, atomic->count);
    op->table = table;
    op->change.expected = VERSION_ANY;
    op->change.row.key = key;
    op->needs_definition = true;
    return op;
}

struct row_op *atomic_add_read(struct work *work, struct atomic *atomic, const struct table *table,
                               const struct row *row)
{
    struct row_op *op = atomic_add(work, atomic, table, row->key);
    op->change.expected = row->version;
    op->seen = row->value;
    return op;
}

struct row_op *atomic_add_checked(struct work *work, struct atomic *atomic,
                                  const struct row_op *check)
{
    return atomic_add_read(
        work, atomic, check->table,
        &(struct row){check->change.row.key, check->seen, check->change.expected});
}

enum status atomic_shut_out_old_writers(struct work *work, struct atomic *atomic,
                                        const struct table *table, bytes_t key)
{
    uint64_t needed = table->definition_version;
    if (table->fenced_version >= needed)
        return ST_OK;
    const struct table *later = table;
    if (table_refresh(work, &later) == ST_OK && later->fenced_version >= needed)
        return ST_OK;
    /* A move fences the shard that it gives the row to. */
    uint32_t owner = cleave_map_route(&later->map, key);
    for (size_t i = 0; i < atomic->fence_count; i++) {
        const struct raised_fence *fence = &atomic->fences[i];
        if (fence->shard == owner && fence->stamp.table == table->id &&
            fence->stamp.map_version >= needed)
            return ST_OK;
    }
    enum status status = table_fence(work, later, &owner, 1);
    if (status != ST_OK && status != ST_STALE_MAP)
        return status == ST_UNKNOWN ? ST_UNAVAILABLE : status;
    *ARENA_PUSH(&work->scope->arena, atomic->fences, atomic->fence_count) =
        (struct raised_fence){owner, table_stamp(later)};
    return ST_OK;
}

static bool must_read(const struct row_op *op)
{
    return op->change.expected == VERSION_ANY && op->table->definition.guarded;
}

static enum status read_unread(struct work *work, struct atomic *atomic)
{
    struct row_op *reads = NULL, *end = atomic->ops + atomic->count;
    size_t count = 0;
    for (const struct row_op *op = atomic->ops; op < end; op++) {
        if (must_read(op))
            *ARENA_PUSH(&work->scope->arena, reads, count) =
                (struct row_op){op->table, .change.row.key = op->change.row.key};
    }
    if (count == 0)
        return ST_OK;
    TRY(intents_read(work, reads, count));
    for (struct row_op *op = atomic->ops; op < end; op++) {
        if (must_read(op)) {
            op->change.expected = reads->change.expected;
            op->seen = reads++->seen;
        }
    }
    return ST_OK;
}

static enum status guard(struct scope *scope, const struct table *table,
                         struct table_definition *definition, void *context)
{
    (void)context;
    definition->guarded = true;
    return table->definition.guarded ? fail(scope, ST_IN_USE, "It is guarded already") : ST_OK;
}

static enum status guard_tables(struct work *work, const struct atomic *atomic)
{
    bool redefined = false;
    for (size_t i = 0; i < atomic->count; i++) {
        const struct table *table = atomic->ops[i].table;
        size_t first = 0;
        while (!table->definition.guarded && atomic->ops[first].table->id != table->id)
            first++;
        if (table->definition.guarded || first < i)
            continue;
        struct table guarded;
        enum status status = table_redefine(work, table->definition.name, guard, NULL, &guarded);
        if (status != ST_OK && status != ST_IN_USE && status != ST_NOT_FOUND)
            return status == ST_UNKNOWN ? ST_UNAVAILABLE : status;
        table_cache_forget(work->router, table->definition.name);
        redefined = true;
    }
    return redefined ? fail(work->scope, ST_STALE_TABLE, "The table has been redefined") : ST_OK;
}

static struct intent intent_for(const struct row_op *op, const struct decision *decision)
{
    bytes_t after = op->change.action == CHANGE_PUT ? op->change.row.value : BYTES("");
    return (struct intent){decision->id, op->seen,
                           op->change.action == CHANGE_CHECK ? op->seen : after};
}

/* Ends ST_OK once it is committed, ST_UNKNOWN if it may be, and otherwise if it never will be. */
static enum status decide(struct work *work, struct decision *decision)
{
    enum status status = decision_swap(work, decision, VERDICT_COMMITTED);
    if (status != ST_UNKNOWN)
        return status;
    const char *error = work->scope->error;
    for (unsigned attempt = 0; work_back_off(work, attempt); attempt++) {
        struct decision now;
        if (decision_read(work, decision->id, &now) != ST_OK)
            continue;
        if (now.verdict == VERDICT_ABORTED)
            return ST_CONFLICT;
        if (now.verdict == VERDICT_MISSING)
            break;
        if (now.verdict == VERDICT_COMMITTED ||
            decision_swap(work, decision, VERDICT_COMMITTED) == ST_OK)
            return ST_OK;
    }
    work->scope->error = error;
    return ST_UNKNOWN;
}

/* The outcome is settled, so this may fail: whoever meets an intent, or the sweep, finishes it. */
static void finish(struct work *work, const struct atomic *atomic, struct row_op *locks,
                   const struct decision *decision)
{
    const char *error = work->scope->error;
    struct work hasty = work_hasty(work);
    bool certain = true;
    size_t count = 0;
    for (size_t i = 0; i < atomic->count; i++) {
        certain &= locks[i].status != ST_UNKNOWN;
        if (locks[i].status != ST_OK)
            continue;
        struct intent intent = intent_for(&atomic->ops[i], decision);
        struct row row = locks[i].change.row;
        locks[count] = (struct row_op){locks[i].table,
                                       .change = {.expected = row.version, .row.key = row.key}};
        row_op_set(work, &locks[count++], intent_outcome(&intent, decision->verdict));
    }
    if (rows_commit(&hasty, locks, count) == ST_OK && certain)
        spent_add(work, decision);
    else
        (void)intents_clear(&hasty, decision);
    work->scope->error = error;
}

static enum status commit_in_two_phases(struct work *work, const struct atomic *atomic)
{
    struct arena *arena = &work->scope->arena;
    struct row_op *locks = ARENA_NEW(arena, struct row_op, atomic->count);
    struct decision decision;
    enum status status = decision_begin(work, atomic->ops, atomic->count, &decision);
    if (status != ST_OK)
        return status == ST_UNKNOWN ? ST_UNAVAILABLE : status;
    for (size_t i = 0; i < atomic->count; i++) {
        struct intent intent = intent_for(&atomic->ops[i], &decision);
        locks[i] = atomic->ops[i];
        row_op_set(work, &locks[i], intent_pack(arena, &intent));
    }
    status = rows_commit(work, locks, atomic->count);
    if (status == ST_OK && (status = decide(work, &decision)) == ST_UNKNOWN)
        return status;
    /* Only this router could have committed it, so it need not be marked as aborted. */
    decision.verdict = status == ST_OK ? VERDICT_COMMITTED : VERDICT_ABORTED;
    finish(work, atomic, locks, &decision);
    return status == ST_UNKNOWN ? ST_UNAVAILABLE : status;
}

enum status atomic_commit(struct work *work, struct atomic *atomic)
{
    bool apart;
    TRY(read_unread(work, atomic));
    enum status status = rows_commit_together(work, atomic->ops, atomic->count, &apart);
    if (!apart)
        return status;
    TRY(guard_tables(work, atomic));
    for (const struct row_op *op = atomic->ops; op < atomic->ops + atomic->count; op++)
        TRY(atomic_shut_out_old_writers(work, atomic, op->table, op->change.row.key));
    return commit_in_two_phases(work, atomic);
}
