#include "router/transaction/intent.h"

/* How long a writer watches one pending commit before it aborts it, whatever the clocks say. */
#define PATIENCE_US SECOND_US

bytes_t intent_pack(struct arena *arena, const struct intent *intent)
{
    struct buffer out = pack_start(arena, ROW_INTENT);
    pack_bytes(&out, intent->id);
    pack_bytes(&out, intent->before);
    if (!bytes_equal(intent->after, intent->before))
        pack_bytes(&out, intent->after);
    return buffer_bytes(&out);
}

enum status intent_unpack(struct scope *scope, bytes_t row, struct intent *out)
{
    struct unpacker in = unpack_start(row, ROW_INTENT);
    out->id = unpack_bytes(&in);
    out->before = unpack_bytes(&in);
    out->after = in.rest.size > 0 ? unpack_bytes(&in) : out->before;
    if (in.damaged || cleave_key_prefix(out->id, 1).size == 0)
        return fail(scope, ST_DAMAGED, "A row that a transaction locked is damaged");
    return ST_OK;
}

static enum status reread(struct work *work, const struct table *table, struct row *row)
{
    struct row_op op = {table, .change.row.key = row->key};
    TRY(rows_get(work, &op, 1));
    *row = op.change.row;
    return ST_OK;
}

/* No sweep will find an intent that has no decision. If this fails, the next reader tries. */
static enum status remove_orphan(struct work *work, const struct table *table, struct row *row,
                                 bytes_t before)
{
    struct row_op op = {table, .change = {.expected = row->version, .row.key = row->key}};
    row_op_set(work, &op, before);
    struct work hasty = work_hasty(work);
    if (rows_commit(&hasty, &op, 1) == ST_OK)
        row->version = op.change.row.version;
    row->value = before;
    return ST_OK;
}

/* Leaves `decision` pending only if it has left the row as it was. */
static enum status look_up(struct work *work, const struct table *table, struct row *row,
                           struct intent *intent, struct decision *decision)
{
    for (decision->verdict = VERDICT_MISSING; row_is(row->value, ROW_INTENT);) {
        TRY(intent_unpack(work->scope, row->value, intent));
        TRY(decision_read(work, intent->id, decision));
        if (decision->verdict == VERDICT_PENDING)
            return ST_OK;
        if (decision->verdict != VERDICT_MISSING) {
            row->value = intent_outcome(intent, decision->verdict);
            return ST_OK;
        }
        /* It may have been committed, resolved and deleted since the row was read. */
        uint64_t version = row->version;
        TRY(reread(work, table, row));
        if (row->version == version)
            return remove_orphan(work, table, row, intent->before);
        if (row_is(row->value, ROW_INTENT) && work_now_us(work) >= work->deadline_us)
            return fail(work->scope, ST_BUSY, "Transactions kept changing the item");
    }
    return ST_OK;
}

enum status intent_see(struct work *work, const struct table *table, struct row *row)
{
    struct intent intent;
    struct decision decision;
    TRY(look_up(work, table, row, &intent, &decision));
    if (decision.verdict == VERDICT_PENDING)
        row->value = intent.before;
    return ST_OK;
}

enum status intent_settle(struct work *work, const struct table *table, struct row *row)
{
    uint64_t watched = VERSION_ABSENT, since_us = 0;
    for (unsigned attempt = 1;; attempt++) {
        struct work look = work_try(work);
        struct intent intent;
        struct decision decision;
        enum status status = attempt > 1 ? reread(&look, table, row) : ST_OK;
        if (status == ST_OK)
            status = look_up(&look, table, row, &intent, &decision);
        if (status != ST_OK || decision.verdict != VERDICT_PENDING)
            return work_keep(work, &look, status);
        if (watched != row->version) {
            watched = row->version;
            since_us = work_now_us(work);
        }
        /* However this ends, the next look tells. */
        if (work_now_us(work) > since_us + PATIENCE_US || decision_is_overdue(work, &decision))
            (void)decision_swap(&look, &decision, VERDICT_ABORTED);
        work_discard(&look);
        if (!work_back_off(work, attempt))
            return fail(work->scope, ST_BUSY, "Transactions kept the item locked");
    }
}

enum status intents_read(struct work *work, struct row_op *ops, size_t count)
{
    TRY(rows_get(work, ops, count));
    for (struct row_op *op = ops; op < ops + count; op++) {
        struct row *row = &op->change.row;
        if (row_is(row->value, ROW_INTENT))
            TRY(intent_settle(work, op->table, row));
        op->seen = row->value;
        op->change = (struct change){.action = CHANGE_CHECK, row->version, .row.key = row->key};
    }
    return ST_OK;
}

static enum status resolve(struct work *work, const struct decision *decision, struct row_op *ops,
                           size_t count)
{
    size_t locked = 0;
    TRY(rows_get(work, ops, count));
    for (size_t i = 0; i < count; i++) {
        struct intent intent;
        if (!row_is(ops[i].change.row.value, ROW_INTENT))
            continue;
        TRY(intent_unpack(work->scope, ops[i].change.row.value, &intent));
        if (!bytes_equal(intent.id, decision->id))
            continue;
        ops[locked] = ops[i];
        ops[locked].change.expected = ops[i].change.row.version;
        row_op_set(work, &ops[locked++], intent_outcome(&intent, decision->verdict));
    }
    return rows_commit(work, ops, locked);
}

/* A table that has gone has taken its intents with it. */
static enum status clear_table(struct work *work, const struct decision *decision, bytes_t name)
{
    for (unsigned attempt = 0;; attempt++) {
        const struct table *table;
        struct row_op *ops = NULL;
        size_t count = 0;
        enum status status = table_cache_load(work, name, &table);
        if (status != ST_OK)
            return status == ST_NOT_FOUND ? ST_OK : status;
        for (struct unpacker in = {decision->participants, false};
             in.rest.size > 0 && !in.damaged;) {
            bool here = bytes_equal(unpack_bytes(&in), name);
            bytes_t key = unpack_bytes(&in);
            if (here && !in.damaged)
                *ARENA_PUSH(&work->scope->arena, ops, count) =
                    (struct row_op){table, .change.row.key = key};
        }
        status = resolve(work, decision, ops, count);
        if ((status != ST_CONFLICT && status != ST_STALE_TABLE) || !work_back_off(work, attempt))
            return status;
    }
}

enum status intents_clear(struct work *work, const struct decision *decision)
{
    bytes_t *names = NULL;
    size_t count = 0;
    for (struct unpacker in = {decision->participants, false}; in.rest.size > 0;) {
        bytes_t name = unpack_bytes(&in);
        (void)unpack_bytes(&in);
        if (in.damaged)
            return fail(work->scope, ST_DAMAGED, "A transaction's list of rows is damaged");
        size_t at = 0;
        while (at < count && !bytes_equal(names[at], name))
            at++;
        if (at < count)
            continue;
        *ARENA_PUSH(&work->scope->arena, names, count) = name;
        TRY(clear_table(work, decision, name));
    }
    return decisions_delete(work, decision->table, &decision->id, 1);
}
