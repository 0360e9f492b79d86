#include "router/rows.h"

#include "router/catalog/table_row.h"

/* Marks an op that has not been sent, or must be sent again. */
#define PENDING ST_STALE_MAP

enum {
    DELETED_SIZE_GUESS = 256
};

/* The ops that go in each call of one round. */
struct round {
    struct row_op *ops;
    size_t count;
    enum shard_call_kind kind;
    struct link **links; /* for each op; NULL if it is not pending */
    size_t *call_of;     /* for each op */
    struct call *calls;
    size_t call_count;
};

void row_op_set(struct work *work, struct row_op *op, bytes_t value)
{
    op->change.action = value.size > 0 ? CHANGE_PUT : CHANGE_DELETE;
    op->change.row.value = value;
    op->change.row.version = value.size > 0 ? work_new_version(work) : VERSION_ABSENT;
}

static bool in_transit(const struct table *table, bytes_t key, uint32_t owner)
{
    return table->move && range_holds(table->move->transit, key) &&
           cleave_map_route(&table->move->target, key) != owner;
}

enum status rows_owner(struct work *work, const struct table **table, bytes_t key, uint32_t *out)
{
    while (*out = cleave_map_route(&(*table)->map, key), in_transit(*table, key, *out))
        TRY(table_await(work, table));
    return ST_OK;
}

/* Has every op of the table use `later`. */
static enum status upgrade(struct work *work, struct round *round, const struct table *later)
{
    for (struct row_op *op = round->ops; op < round->ops + round->count; op++) {
        if (op->table->id != later->id || op->table->version >= later->version)
            continue;
        if (op->needs_definition && op->status == PENDING &&
            op->table->definition_version != later->definition_version)
            return fail(work->scope, ST_STALE_TABLE, "The table has been redefined");
        op->table = later;
    }
    return ST_OK;
}

static enum status route(struct work *work, struct round *round)
{
    for (size_t i = 0; i < round->count; i++) {
        struct row_op *op = &round->ops[i];
        round->links[i] = NULL;
        if (op->status != PENDING)
            continue;
        const struct table *table = op->table;
        uint32_t owner;
        TRY(rows_owner(work, &table, op->change.row.key, &owner));
        if (table != op->table) {
            TRY(upgrade(work, round, table));
            i = SIZE_MAX; /* starts again, so that a table's ops have one version */
            continue;
        }
        TRY(link_find(work, owner, &round->links[i]));
    }
    return ST_OK;
}

static bool are_siblings(const struct link *a, const struct link *b)
{
    return a->member && b->member && !a->refusal && !b->refusal && a->shard && b->shard &&
           a->shard->engine && a->shard->engine == b->shard->engine;
}

static bool fits(const struct round *round, const struct call *call, size_t op)
{
    if (round->kind == SHARD_GET)
        return call->link == round->links[op] && call->op.stamp.table == round->ops[op].table->id;
    return call->link == round->links[op] || are_siblings(call->link, round->links[op]);
}

static void group(struct arena *arena, struct round *round)
{
    size_t *sizes = ARENA_NEW(arena, size_t, round->count);
    round->calls = NULL;
    round->call_count = 0;
    for (size_t i = 0; i < round->count; i++) {
        if (!round->links[i])
            continue;
        size_t at = 0;
        while (at < round->call_count && !fits(round, &round->calls[at], i))
            at++;
        if (at == round->call_count) {
            struct call *call =
                round->count == 1
                    ? (round->call_count = 1, round->calls = ARENA_NEW(arena, struct call, 1))
                    : ARENA_PUSH(arena, round->calls, round->call_count);
            call->link = round->links[i];
            call->op.kind = round->kind;
            call->op.stamp = table_stamp(round->ops[i].table);
        }
        round->call_of[i] = at;
        sizes[at]++;
    }
    for (size_t i = 0; i < round->count; i++) {
        if (!round->links[i])
            continue;
        struct call *call = &round->calls[round->call_of[i]];
        size_t size = sizes[round->call_of[i]];
        struct change change = round->ops[i].change;
        if (round->kind == SHARD_GET) {
            struct shard_get *get = &call->op.get;
            if (!get->rows)
                get->rows = arena_alloc(arena, size * sizeof *get->rows);
            get->rows[get->count++] = (struct row){.key = change.row.key};
            continue;
        }
        struct shard_commit *commit = &call->op.commit;
        if (!commit->changes)
            commit->changes = arena_alloc(arena, size * sizeof *commit->changes);
        change.stamp = table_stamp(round->ops[i].table);
        change.sibling = round->links[i] == call->link ? NULL : round->links[i]->shard;
        ((struct change *)commit->changes)[commit->count++] = change;
    }
}

/* Gives each op of a call that succeeded its result. */
static void collect(struct work *work, struct round *round)
{
    for (size_t i = round->count; i-- > 0;) {
        struct row_op *op = &round->ops[i];
        if (!round->links[i])
            continue;
        struct shard_call *call = &round->calls[round->call_of[i]].op;
        bool may_follow = call->status == ST_STALE_MAP || call->status == ST_UNAVAILABLE;
        op->status = may_follow ? PENDING : call->status;
        if (call->status == ST_OK && round->kind == SHARD_GET)
            op->change.row = call->get.rows[--call->get.count];
        else if (call->status == ST_OK && op->change.action != CHANGE_CHECK)
            table_note_written(op->table, op->change.action == CHANGE_PUT
                                              ? op->change.row.key.size + op->change.row.value.size
                                              : DELETED_SIZE_GUESS);
        round->links[i]->counts.rows_written += call->status == ST_OK &&
                                                round->kind == SHARD_COMMIT &&
                                                op->change.action != CHANGE_CHECK;
        cost_add(work, round->links[i]->site.id,
                 round->kind == SHARD_GET && op->status == ST_OK &&
                     op->change.row.version != VERSION_ABSENT);
    }
}

/* Finds a later version of a table of the call, under which it may fare better. */
static enum status follow(struct work *work, struct round *round, size_t index)
{
    const struct call *call = &round->calls[index];
    enum status status = ST_UNAVAILABLE;
    uint64_t last_tried = 0;
    for (size_t i = 0; i < round->count && status == ST_UNAVAILABLE; i++) {
        const struct table *table = round->ops[i].table;
        if (!round->links[i] || round->call_of[i] != index || table->id == last_tried ||
            (call->op.status == ST_STALE_MAP && table->id != call->op.refusal.stamp.table))
            continue;
        last_tried = table->id;
        uint64_t sent = call->op.stamp.map_version;
        for (size_t j = 0; round->kind == SHARD_COMMIT && j < call->op.commit.count; j++) {
            if (call->op.commit.changes[j].stamp.table == table->id)
                sent = call->op.commit.changes[j].stamp.map_version;
        }
        status = table->version > sent ? ST_OK : table_follow(work, &table, call);
        if (status == ST_OK)
            status = upgrade(work, round, table);
    }
    return status;
}

static int severity(enum status status)
{
    return status == ST_UNKNOWN ? 3 : status == ST_CONFLICT ? 1 : status == ST_OK ? 0 : 2;
}

static enum status run(struct work *work, enum shard_call_kind kind, struct row_op *ops,
                       size_t count, bool *apart)
{
    struct arena *arena = &work->scope->arena;
    struct round round = {ops, count, kind, arena_alloc(arena, count * sizeof *round.links),
                          .call_of = arena_alloc(arena, count * sizeof *round.call_of)};
    for (size_t i = 0; i < count; i++)
        ops[i].status = PENDING;
    enum status worst = ST_OK, stop = ST_OK;
    const char *error = NULL;
    for (bool again = true; again && stop == ST_OK;) {
        if ((stop = route(work, &round)) != ST_OK)
            break;
        group(arena, &round);
        if (apart && (*apart = round.call_count > 1))
            return ST_OK;
        enum status status = calls_run(work, round.calls, round.call_count);
        collect(work, &round);
        again = false;
        for (size_t i = 0; status != ST_OK && i < round.call_count; i++) {
            enum status ended = round.calls[i].op.status;
            if (ended == ST_STALE_MAP || ended == ST_UNAVAILABLE) {
                again = true;
                stop = stop == ST_OK ? follow(work, &round, i) : stop;
            } else if (severity(ended) > severity(worst)) {
                const char *reason = work->scope->error;
                worst = call_explain(work, &round.calls[i]);
                error = work->scope->error;
                work->scope->error = reason;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        ops[i].status = ops[i].status == PENDING ? stop : ops[i].status;
    if (severity(stop) >= severity(worst))
        return stop;
    work->scope->error = error;
    return worst;
}

enum status rows_get(struct work *work, struct row_op *ops, size_t count)
{
    return run(work, SHARD_GET, ops, count, NULL);
}

/* An unknown commit has landed if a row shows the version that it put. */
static enum status settle_unknown(struct work *work, struct row_op *ops, size_t count)
{
    const char *error = work->scope->error;
    enum status worst = ST_OK;
    for (struct row_op *op = ops; op < ops + count; op++) {
        struct row_op seen = {op->table, .change.row.key = op->change.row.key};
        if (op->status == ST_UNKNOWN && worst != ST_UNKNOWN && op->change.action == CHANGE_PUT &&
            work_now_us(work) < work->deadline_us && rows_get(work, &seen, 1) == ST_OK &&
            seen.change.row.version == op->change.row.version)
            op->status = ST_OK;
        worst = severity(op->status) > severity(worst) ? op->status : worst;
    }
    work->scope->error = error;
    return worst;
}

enum status rows_commit(struct work *work, struct row_op *ops, size_t count)
{
    enum status status = run(work, SHARD_COMMIT, ops, count, NULL);
    return status == ST_UNKNOWN ? settle_unknown(work, ops, count) : status;
}

enum status rows_commit_together(struct work *work, struct row_op *ops, size_t count, bool *apart)
{
    *apart = false;
    enum status status = run(work, SHARD_COMMIT, ops, count, apart);
    for (size_t i = 0; status == ST_UNKNOWN && i < count; i++) {
        if (ops[i].change.action == CHANGE_PUT)
            return settle_unknown(work, &ops[i], 1);
    }
    return status;
}
