#include "router/items.h"

#include "router/rows.h"
#include "router/write_queue.h"

static enum status item_of_row(struct scope *scope, const struct row *row, struct item *out)
{
    *out = (struct item){0};
    return row->version == VERSION_ABSENT ? ST_OK : item_from_row(scope, row->value, out);
}

static enum status read_items(struct work *work, const struct table *table, const bytes_t *keys,
                              size_t count, struct item *out)
{
    struct row_op *ops = arena_alloc(&work->scope->arena, count * sizeof *ops);
    for (size_t i = 0; i < count; i++)
        ops[i] = (struct row_op){table, .change.row.key = keys[i]};
    TRY(rows_get(work, ops, count));
    for (size_t i = 0; i < count; i++)
        TRY(item_of_row(work->scope, &ops[i].change.row, &out[i]));
    return ST_OK;
}

enum status items_get(struct work *work, const struct table *table, const bytes_t *keys,
                      size_t count, bool consistent, struct item *out)
{
    for (size_t i = 0; i < count; i++)
        heat_note(work, table, keys[i], HEAT_GET);
    return count == 1 ? shared_read(work, table, *keys, consistent, read_items, out)
                      : read_items(work, table, keys, count, out);
}

static bool must_read(const struct write *write)
{
    return write->kind == WRITE_UPDATE || write->condition || write->wants_before;
}

/* Works out the write's results from the item as it is. */
static enum status apply(struct scope *scope, struct write *write, struct item before)
{
    write->before = before;
    if (write->condition && !condition_holds(write->condition, before.attributes))
        return fail(scope, ST_CONDITION_FAILED, "The conditional request failed");
    if (write->kind != WRITE_UPDATE) {
        write->after = write->kind == WRITE_PUT ? write->item : (struct item){0};
        return ST_OK;
    }
    bool stays_absent = !item_exists(before) && write->update && !update_creates(write->update);
    write->after = item_exists(before) || stays_absent ? before : write->item;
    if (!write->update || stays_absent)
        return ST_OK;
    return update_apply(scope, write->update, write->after.attributes, &write->after);
}

static struct row_op storing(struct work *work, const struct table *table, bytes_t key,
                             struct item item, uint64_t expected)
{
    struct row_op op = {table,
                        {.action = CHANGE_DELETE, .expected = expected, .row.key = key},
                        .needs_definition = true};
    if (item_exists(item)) {
        op.change.action = CHANGE_PUT;
        op.change.row.value = item_to_row(&work->scope->arena, item);
        op.change.row.version = work_new_version(work);
    }
    return op;
}

static enum status try_batch(struct work *work, const struct table **table, struct writer *leader)
{
    bool reads = false;
    for (struct writer *writer = leader; writer; writer = writer->next)
        reads |= must_read(writer->write);
    struct row_op read = {*table, .change.row.key = leader->write->key};
    struct item first = {0};
    if (reads) {
        TRY(rows_get(work, &read, 1));
        TRY(item_of_row(work->scope, &read.change.row, &first));
        if (read.table->definition_version != (*table)->definition_version)
            return fail(work->scope, ST_STALE_TABLE, "The table has been redefined");
        *table = read.table;
    }
    struct item item = first;
    for (struct writer *writer = leader; writer; writer = writer->next) {
        /* Each result must outlast the other writers' scopes. */
        struct scope *scope = writer->work->scope;
        bool keeps = writer != leader && must_read(writer->write);
        writer->status = apply(scope, writer->write, keeps ? item_copy(&scope->arena, item) : item);
        item = writer->status == ST_OK ? writer->write->after : item;
        if (writer != leader && !keeps)
            writer->write->before = (struct item){0};
    }
    if (reads && bytes_equal(item.attributes, first.attributes))
        return ST_OK;
    struct row_op op = storing(work, *table, leader->write->key, item,
                               reads ? read.change.row.version : VERSION_ANY);
    return rows_commit(work, &op, 1);
}

static void lead(struct work *work, const struct table *table, struct writer *leader)
{
    enum status status;
    for (unsigned attempt = 0; (status = try_batch(work, &table, leader)) == ST_CONFLICT;
         attempt++) {
        if (!work_back_off(work, attempt)) {
            status = fail(work->scope, ST_BUSY, "Other routers kept changing the item");
            break;
        }
    }
    for (struct writer *writer = leader; writer; writer = writer->next) {
        struct work *its = writer->work;
        if (writer != leader && work->cost.shard_count > 0)
            cost_add(its, work->cost.shards[work->cost.shard_count - 1], 0);
        if (status != ST_OK)
            writer->status = fail(its->scope, status, "%s", work->scope->error);
    }
}

static bytes_t queue_key(struct arena *arena, const struct table *table, bytes_t key)
{
    uint64_t prefix[] = {table->id, table->definition_version};
    char *joined = arena_alloc(arena, sizeof prefix + key.size);
    memcpy(joined, prefix, sizeof prefix);
    memcpy(joined + sizeof prefix, key.data, key.size);
    return (bytes_t){joined, sizeof prefix + key.size};
}

enum status items_write(struct work *work, const struct table *table, struct write *write)
{
    TRY(grant_check_write(work->scope, work->grant));
    heat_note(work, table, write->key, HEAT_WRITE);
    struct write_queues *queues = work->router->node->write_queues;
    struct writer writer = {work, .write = write};
    if (write_queue_join(queues, &writer, queue_key(&work->scope->arena, table, write->key))) {
        lead(work, table, &writer);
        write_queue_release(queues, &writer);
    } else if (writer.status == ST_STALE_TABLE) {
        /* The leader's router has learnt of the change, but this one may not have. */
        table_cache_forget(work->router, table->definition.name);
    }
    write->done = writer.status == ST_OK;
    return writer.status;
}

static enum status try_write_batch(struct work *work, const struct table *table,
                                   struct write **writes, size_t count)
{
    struct row_op *ops = ARENA_NEW(&work->scope->arena, struct row_op, count);
    bool reads = false;
    for (size_t i = 0; i < count; i++) {
        ops[i] = (struct row_op){table, .change.row.key = writes[i]->key};
        reads |= must_read(writes[i]);
    }
    if (reads)
        TRY(rows_get(work, ops, count));
    for (size_t i = 0; i < count; i++) {
        struct item before;
        struct row read = ops[i].change.row;
        TRY(item_of_row(work->scope, &read, &before));
        TRY(apply(work->scope, writes[i], before));
        ops[i] =
            storing(work, table, read.key, writes[i]->after, reads ? read.version : VERSION_ANY);
    }
    enum status status = rows_commit(work, ops, count);
    for (size_t i = 0; i < count; i++)
        writes[i]->done = ops[i].status == ST_OK;
    return status;
}

enum status items_write_batch(struct work *work, const struct table *table, struct write *writes,
                              size_t count)
{
    TRY(grant_check_write(work->scope, work->grant));
    for (size_t i = 0; i < count; i++)
        heat_note(work, table, writes[i].key, HEAT_WRITE);
    struct write **left = arena_alloc(&work->scope->arena, count * sizeof *left);
    for (unsigned attempt = 0;; attempt++) {
        size_t left_count = 0;
        for (size_t i = 0; i < count; i++) {
            if (!writes[i].done)
                left[left_count++] = &writes[i];
        }
        enum status status = try_write_batch(work, table, left, left_count);
        if (status != ST_CONFLICT)
            return status;
        if (!work_back_off(work, attempt))
            return fail(work->scope, ST_BUSY, "Other requests kept changing the items");
    }
}
