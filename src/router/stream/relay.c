#include "router/stream/relay.h"

#include "router/companions.h"
#include "router/lifecycle.h"
#include "router/stream/record.h"
#include "router/transaction/atomic.h"
#include "router/walk.h"
#include "runtime/together.h"

/* Reads the heads of all the log's shards. */
static enum status read_heads(struct work *work, const struct table *log, struct row_op *heads,
                              struct stream_bounds *bounds)
{
    uint32_t count = log->definition.stream.shard_count;
    for (uint32_t i = 0; i < count; i++)
        heads[i] = (struct row_op){log, .change.row.key = log_head_key(&work->scope->arena, i)};
    TRY(intents_read(work, heads, count));
    for (uint32_t i = 0; i < count; i++)
        TRY(head_unpack(work->scope, heads[i].seen, &bounds[i]));
    return ST_OK;
}

static void check_absent(struct work *work, struct atomic *atomic, const struct table *outbox,
                         bytes_t head_key, uint64_t number)
{
    struct row absent = {record_key(&work->scope->arena, head_key, number),
                         .version = VERSION_ABSENT};
    atomic_add_read(work, atomic, outbox, &absent);
}

static bytes_t head_key_of(const struct table *outbox, const struct row *row)
{
    return cleave_key_prefix(row->key, outbox->definition.key.count);
}

static enum status move_records(struct work *work, const struct table *log,
                                const struct table *outbox, const struct batch *batch)
{
    struct arena *arena = &work->scope->arena;
    uint32_t shard_count = log->definition.stream.shard_count;
    struct row_op heads[STREAM_SHARDS_MAX];
    struct stream_bounds bounds[STREAM_SHARDS_MAX];
    bool grown[STREAM_SHARDS_MAX] = {0};
    struct atomic atomic = {0};
    bytes_t run = {0};
    uint64_t expected = 0;
    for (const struct row *row = batch->rows; row < batch->rows + batch->count; row++) {
        bytes_t head_key = head_key_of(outbox, row);
        if (head_key.size == row->key.size)
            continue;
        if (atomic.count == 0)
            TRY(read_heads(work, log, heads, bounds));
        uint64_t number = record_number(row->key, head_key);
        bool continues = bytes_equal(head_key, run);
        if (continues && number != expected)
            continue;
        if (!continues && number > 1)
            check_absent(work, &atomic, outbox, head_key, number - 1);
        run = head_key;
        expected = number + 1;

        bytes_t partition_key = cleave_key_prefix(row->key, outbox->map.partition_parts);
        uint32_t shard =
            cleave_hash_part_index(cleave_hash_key(&cleave_xxh3, partition_key), shard_count);
        bytes_t key = record_key(arena, heads[shard].change.row.key, bounds[shard].next++);
        row_op_set(work, atomic_add(work, &atomic, heads[shard].table, key), row->value);
        row_op_set(work, atomic_add_read(work, &atomic, outbox, row), BYTES(""));
        grown[shard] = true;
    }
    for (uint32_t i = 0; i < shard_count; i++) {
        if (grown[i])
            row_op_set(work, atomic_add_checked(work, &atomic, &heads[i]),
                       head_pack(arena, bounds[i]));
    }
    return atomic.count > 0 ? atomic_commit(work, &atomic) : ST_OK;
}

/* The deletions of one shard's heads, which need no second phase unless the outbox is salted. */
struct head_group {
    uint32_t shard;
    struct atomic atomic;
    struct work work;
    enum status status;
};

static void commit_group(struct task *task, size_t index, void *groups)
{
    struct head_group *group = (struct head_group *)groups + index;
    group->work.task = task;
    group->status = atomic_commit(&group->work, &group->atomic);
}

/* Only the heads with no record behind them go, so a busy item's writers are left in peace. */
static enum status delete_idle_heads(struct work *work, const struct table *outbox,
                                     const struct batch *batch)
{
    struct head_group *groups = NULL;
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct row *row = &batch->rows[i];
        if (head_key_of(outbox, row).size != row->key.size ||
            (i + 1 < batch->count ? bytes_has_prefix(row[1].key, row->key) : batch->more))
            continue;
        uint32_t shard = cleave_map_route(&outbox->map, row->key);
        size_t at = 0;
        while (at < count && groups[at].shard != shard)
            at++;
        if (at == count)
            *ARENA_PUSH(&work->scope->arena, groups, count) =
                (struct head_group){shard, .work = work_try(work)};
        struct head_group *group = &groups[at];
        struct stream_bounds run;
        TRY(head_unpack(work->scope, row->value, &run));
        check_absent(&group->work, &group->atomic, outbox, row->key, run.next - 1);
        row_op_set(work, atomic_add_read(&group->work, &group->atomic, outbox, row), BYTES(""));
    }
    tasks_together(work->task, count, commit_group, groups);
    for (size_t i = 0; i < count; i++) {
        if (groups[i].status != ST_OK && groups[i].status != ST_CONFLICT)
            return work_keep(work, &groups[i].work, groups[i].status);
    }
    return ST_OK;
}

struct relaying {
    bytes_t log_name;
    size_t rows;
};

static enum status relay_batch(struct work *work, const struct table *outbox,
                               const struct batch *batch, void *context)
{
    struct relaying *relaying = context;
    const struct table *log;
    relaying->rows += batch->count;
    TRY(table_require(work, relaying->log_name, NULL, &log));
    TRY(move_records(work, log, outbox, batch));
    return delete_idle_heads(work, outbox, batch);
}

enum status relay_run(struct work *work, const struct table *log, struct buffer *cursor,
                      uint64_t duration_us, struct relay_pass *out)
{
    const struct table_definition *definition = &log->definition;
    struct relaying relaying = {.log_name = definition->name};
    struct walk walk = {companion_stream_name(&work->scope->arena, OUTBOX_NAME_PREFIX,
                                              definition->owner, definition->stream.label),
                        cursor, .visit = relay_batch, &relaying};
    enum status status = walk_run(work, &walk, duration_us);
    *out = (struct relay_pass){relaying.rows, walk.ended};
    return status;
}

/* Says whether more may be due. */
static enum status trim_shard(struct work *work, const struct table *log, uint32_t shard,
                              bool *more)
{
    struct arena *arena = &work->scope->arena;
    struct row_op head = {log, .change.row.key = log_head_key(arena, shard)};
    struct stream_bounds bounds;
    struct atomic atomic = {0};
    struct batch batch;
    TRY(intents_read(work, &head, 1));
    TRY(head_unpack(work->scope, head.seen, &bounds));
    struct cleave_key_range kept = {record_key(arena, head.change.row.key, bounds.first),
                                    record_key(arena, head.change.row.key, bounds.next)};
    TRY(batch_read(work, head.table, kept, *more ? BATCH_ROWS_MAX : 1, &batch));
    for (const struct row *row = batch.rows; row < batch.rows + batch.count; row++) {
        struct stream_record record;
        TRY(record_unpack(work->scope, row->value, &record));
        if (record.created_us + STREAM_RETENTION_US > work_wall_us(work))
            break;
        row_op_set(work, atomic_add_read(work, &atomic, head.table, row), BYTES(""));
        bounds.first = record_number(row->key, head.change.row.key) + 1;
    }
    *more = atomic.count > 0 && atomic.count == batch.count;
    if (atomic.count == 0)
        return ST_OK;
    row_op_set(work, atomic_add_checked(work, &atomic, &head), head_pack(arena, bounds));
    return atomic_commit(work, &atomic);
}

enum status relay_trim(struct work *work, const struct table *log, uint64_t duration_us, bool *left)
{
    uint32_t count = log->definition.stream.shard_count;
    *left = false;
    for (uint32_t shard = 0; shard < count; shard++) {
        uint64_t end_us = work_now_us(work) + duration_us / count;
        bool more = false;
        unsigned batches = 0; /* the first only looks at one record */
        do {
            struct scope scope = {0};
            struct work inner = work_within(work, &scope);
            work_renew(&inner);
            TRY(work_return(work, &inner, trim_shard(&inner, log, shard, &more)));
        } while (more && (++batches == 1 || work_now_us(work) < end_us));
        *left |= more;
    }
    return ST_OK;
}
