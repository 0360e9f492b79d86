#include "router/transaction/decision.h"

#include "router/lifecycle.h"
#include "router/packing.h"

#define OVERDUE_US (2 * SECOND_US)

enum {
    ID_TRIES_MAX = 2 * CLEAVE_SHARDS_MAX
};

static enum status decisions_table(struct work *work, const struct table **out)
{
    struct table_definition definition = {.name = DECISIONS_TABLE,
                                          .key = {{{BYTES("id"), VALUE_B}}, 1, 1}};
    return table_require(work, definition.name, &definition, out);
}

static bytes_t new_id(struct work *work, const struct table *decisions, uint32_t shard)
{
    uint64_t bits[2];
    size_t size = 0;
    char *id = arena_alloc(&work->scope->arena, cleave_key_part_bound(sizeof bits));
    for (int i = 0; i < ID_TRIES_MAX; i++) {
        for (size_t j = 0; j < COUNT_OF(bits); j++)
            bits[j] = loop_random(work->router->loop);
        size = cleave_key_encode(
            (struct cleave_key_part){CLEAVE_KEY_BINARY, {(const char *)bits, sizeof bits}}, id);
        if (cleave_map_route(&decisions->map, (bytes_t){id, size}) == shard)
            break;
    }
    return (bytes_t){id, size};
}

enum status decision_swap(struct work *work, struct decision *decision, enum verdict verdict)
{
    struct buffer value = pack_start(&work->scope->arena, ROW_RECORD);
    pack_number(&value, verdict);
    pack_number(&value, decision->started_us);
    buffer_append(&value, decision->participants);
    struct row_op op = {decision->table, .change = {.expected = decision->version}};
    op.change.row.key = decision->id;
    row_op_set(work, &op, buffer_bytes(&value));
    TRY(rows_commit(work, &op, 1));
    decision->table = op.table;
    decision->version = op.change.row.version;
    decision->verdict = verdict;
    return ST_OK;
}

enum status decision_begin(struct work *work, const struct row_op *ops, size_t count,
                           struct decision *out)
{
    struct buffer participants = {.arena = &work->scope->arena};
    for (const struct row_op *op = ops; op < ops + count; op++) {
        pack_bytes(&participants, op->table->definition.name);
        pack_bytes(&participants, op->change.row.key);
    }
    *out = (struct decision){.version = VERSION_ABSENT,
                             .started_us = work_wall_us(work),
                             .participants = buffer_bytes(&participants)};
    TRY(decisions_table(work, &out->table));
    out->id = new_id(work, out->table, cleave_map_route(&ops->table->map, ops->change.row.key));
    return decision_swap(work, out, VERDICT_PENDING);
}

enum status decision_of_row(struct scope *scope, const struct table *table, const struct row *row,
                            struct decision *out)
{
    *out = (struct decision){table, row->key, row->version, .verdict = VERDICT_MISSING};
    if (row->version == VERSION_ABSENT)
        return ST_OK;
    struct unpacker in = unpack_start(row->value, ROW_RECORD);
    uint64_t verdict = unpack_number(&in);
    out->started_us = unpack_number(&in);
    out->participants = in.rest;
    if (in.damaged || verdict < VERDICT_PENDING || verdict > VERDICT_ABORTED)
        return fail(scope, ST_DAMAGED, "A transaction's decision is damaged");
    out->verdict = (enum verdict)verdict;
    return ST_OK;
}

enum status decision_read(struct work *work, bytes_t id, struct decision *out)
{
    struct row_op op = {.change.row.key = id};
    TRY(decisions_table(work, &op.table));
    TRY(rows_get(work, &op, 1));
    return decision_of_row(work->scope, op.table, &op.change.row, out);
}

enum status decisions_delete(struct work *work, const struct table *table, const bytes_t *ids,
                             size_t count)
{
    struct row_op *ops = arena_alloc(&work->scope->arena, count * sizeof *ops);
    for (size_t i = 0; i < count; i++)
        ops[i] = (struct row_op){
            table, .change = {.action = CHANGE_DELETE, .expected = VERSION_ANY, .row.key = ids[i]}};
    return rows_commit(work, ops, count);
}

bool decision_is_overdue(const struct work *work, const struct decision *decision)
{
    return work_wall_us(work) > decision->started_us + OVERDUE_US;
}
