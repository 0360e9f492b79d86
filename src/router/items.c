#include "router/items.h"

#include "router/edits.h"
#include "router/heat/heat.h"
#include "router/index.h"
#include "router/write_queue.h"

enum {
    /* After this many conflicts, a batch's writes join their items' queues. */
    BATCH_ATTEMPTS_MAX = 3
};

static enum status read_items(struct work *work, const struct table *table, const bytes_t *keys,
                              size_t count, struct item *out)
{
    struct row_op *ops = arena_alloc(&work->scope->arena, count * sizeof *ops);
    for (size_t i = 0; i < count; i++)
        ops[i] = (struct row_op){table, .change.row.key = keys[i]};
    TRY(rows_get(work, ops, count));
    for (size_t i = 0; i < count; i++) {
        struct row *row = &ops[i].change.row;
        if (row_is(row->value, ROW_INTENT))
            TRY(intent_see(work, ops[i].table, row));
        TRY(item_of_value(work->scope, row->value, &out[i]));
    }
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

static bool must_read(const struct table *table, const struct write *write)
{
    return write->kind == WRITE_UPDATE || write->condition || write->wants_before ||
           edits_must_read(table);
}

static enum status work_out_after(struct scope *scope, struct write *write)
{
    switch (write->kind) {
    case WRITE_PUT:
        write->after = write->item;
        return ST_OK;
    case WRITE_DELETE:
        write->after = (struct item){0};
        return ST_OK;
    case WRITE_CHECK:
        return ST_OK;
    case WRITE_UPDATE:
        break;
    }
    if (!item_exists(write->before) && write->update && !update_creates(write->update))
        return ST_OK;
    if (!item_exists(write->before))
        write->after = write->item;
    return write->update
               ? update_apply(scope, write->update, write->after.attributes, &write->after)
               : ST_OK;
}

enum status write_apply(struct scope *scope, const struct table *table, struct write *write,
                        struct item before)
{
    write->before = write->after = before;
    if (write->condition && !condition_holds(write->condition, before.attributes))
        return fail(scope, ST_CONDITION_FAILED, "The conditional request failed");
    TRY(work_out_after(scope, write));
    return indexes_check(scope, table, before, write->after);
}

/* Applies the queued writes in order. */
static void combine(struct work *work, struct writer *leader, struct edit *edit)
{
    bool streamed = edit->table->definition.stream.view != STREAM_NONE, changed = false;
    struct item *between = NULL;
    for (struct writer *writer = leader; writer; writer = writer->next) {
        struct write *write = writer->write;
        writer->status = write_apply(work->scope, edit->table, write, edit->after);
        writer->error = work->scope->error;
        if (writer->status != ST_OK ||
            (streamed && bytes_equal(write->after.attributes, edit->after.attributes)))
            continue;
        if (streamed && changed)
            *ARENA_PUSH(&work->scope->arena, between, edit->between_count) = edit->after;
        edit->after = write->after;
        changed = true;
    }
    edit->between = between;
}

static enum status try_batch(struct work *work, const struct table *table, struct writer *leader)
{
    struct edit edit = {table, .row = {.key = leader->write->key, .version = VERSION_ANY}};
    bool reads = false;
    for (struct writer *writer = leader; writer && !reads; writer = writer->next)
        reads = must_read(table, writer->write);
    if (reads)
        TRY(edits_read(work, &edit, 1));
    /* The read may be from before these writes began, so it answers them only once it is checked.
     */
    bool joined_late = reads && write_queue_gather(work->router->node->write_queues, leader);
    combine(work, leader, &edit);
    return edit_is_idle(&edit) && !joined_late ? ST_OK : edits_commit_each(work, &edit, 1);
}

/* A follower's results must outlast the other writers' scopes. */
static void hand_back(const struct work *work, const struct table *table, struct writer *follower)
{
    struct scope *scope = follower->work->scope;
    struct write *write = follower->write;
    if (work->cost.shard_count > 0)
        cost_add(follower->work, work->cost.shards[work->cost.shard_count - 1], 0);
    if (follower->status != ST_OK)
        scope_explain(scope, "%s", follower->error);
    if (follower->status != ST_OK && follower->status != ST_CONDITION_FAILED)
        return;
    write->before =
        must_read(table, write) ? item_copy(&scope->arena, write->before) : (struct item){0};
    if (follower->status != ST_OK)
        write->after = write->before;
    else if (write->kind == WRITE_UPDATE)
        write->after = item_copy(&scope->arena, write->after);
}

static void lead(struct work *work, const struct table *table, struct writer *leader)
{
    struct turn_wait turn = {.name = leader->entry.key};
    turn_await(work, &turn);
    enum status status = try_batch(work, table, leader);
    for (unsigned attempt = 0;
         status == ST_CONFLICT && work_back_off(work, turn.ticket.size ? 0 : attempt); attempt++) {
        turn_await(work, &turn);
        struct work again = work_try(work);
        status = try_batch(&again, table, leader);
        if (status == ST_CONFLICT)
            work_discard(&again);
        else
            work_keep(work, &again, status);
    }
    turn_end(work, &turn);
    if (status == ST_CONFLICT)
        status = fail(work->scope, ST_BUSY, "Other routers kept changing the item");
    for (struct writer *writer = leader; writer; writer = writer->next) {
        if (status != ST_OK) {
            writer->status = status;
            writer->error = work->scope->error;
        }
        if (writer != leader)
            hand_back(work, table, writer);
    }
    work->scope->error = leader->error;
}

static enum status write_in_turn(struct work *work, const struct table *table, struct write *write)
{
    struct write_queues *queues = work->router->node->write_queues;
    struct writer writer = {work, .write = write};
    uint64_t prefix[] = {table->id, table->definition_version};
    bytes_t name =
        key_join(&work->scope->arena, (bytes_t){(const char *)prefix, sizeof prefix}, write->key);
    if (write_queue_join(queues, &writer, name)) {
        lead(work, table, &writer);
        write_queue_release(queues, &writer);
    } else if (writer.status == ST_STALE_TABLE) {
        /* The leader's router has learnt of the change, but this one may not have. */
        table_cache_forget(work->router, table->definition.name);
    }
    write->done = writer.status == ST_OK;
    return writer.status;
}

enum status items_write(struct work *work, const struct table *table, struct write *write)
{
    TRY(grant_check_write(work->scope, work->grant));
    heat_note(work, table, write->key, HEAT_WRITE);
    return write_in_turn(work, table, write);
}

static enum status try_write_batch(struct work *work, const struct table *table,
                                   struct write *writes, size_t count)
{
    struct arena *arena = &work->scope->arena;
    struct edit *edits = arena_alloc(arena, count * sizeof *edits);
    struct write **left = arena_alloc(arena, count * sizeof *left);
    size_t left_count = 0;
    bool reads = false;
    for (struct write *write = writes; write < writes + count; write++) {
        if (write->done)
            continue;
        edits[left_count] = (struct edit){table, .row = {write->key, .version = VERSION_ANY}};
        left[left_count++] = write;
        reads |= must_read(table, write);
    }
    if (reads)
        TRY(edits_read(work, edits, left_count));
    for (size_t i = 0; i < left_count; i++) {
        TRY(write_apply(work->scope, table, left[i], edits[i].before));
        edits[i].after = left[i]->after;
    }
    enum status status = edits_commit_each(work, edits, left_count);
    for (size_t i = 0; i < left_count; i++)
        left[i]->done = edits[i].done;
    return status;
}

enum status items_write_batch(struct work *work, const struct table *table, struct write *writes,
                              size_t count)
{
    TRY(grant_check_write(work->scope, work->grant));
    for (size_t i = 0; i < count; i++)
        heat_note(work, table, writes[i].key, HEAT_WRITE);
    for (unsigned attempt = 0; attempt < BATCH_ATTEMPTS_MAX; attempt++) {
        enum status status = try_write_batch(work, table, writes, count);
        if (status != ST_CONFLICT)
            return status;
    }
    for (size_t i = 0; i < count; i++) {
        if (!writes[i].done)
            TRY(write_in_turn(work, table, &writes[i]));
    }
    return ST_OK;
}
