/* BatchExecuteStatement: reads or writes of single items, each of which succeeds or fails alone. */
#include "api/dynamodb/items/batch.h"
#include "api/dynamodb/items/receipt.h"
#include "api/dynamodb/items/write_request.h"
#include "api/dynamodb/partiql/partiql.h"
#include "api/dynamodb/partiql/statement.h"
#include "item/utf8.h"
#include "item/value_json.h"
#include "router/tables.h"
#include "router/trace.h"
#include "runtime/together.h"

enum {
    STATEMENTS_MAX = 25
};

struct member {
    struct statement statement;
    struct work work; /* with a scope of its own, for its error */
    enum status status;
    bool ran;
    struct write write; /* a SELECT uses `key`, and finds `before` */
};

struct batch {
    struct member *members;
    size_t count;
    struct capacity capacity;
};

static bool is_read(const struct member *member)
{
    return member->statement.parsed.verb == PARTIQL_SELECT;
}

static enum status prepare(struct member *member, const struct capacity *capacity)
{
    struct statement *statement = &member->statement;
    struct scope *scope = member->work.scope;
    TRY(statement_parse(scope, statement));
    if (statement->parsed.verb == PARTIQL_EXISTS)
        return fail(scope, ST_INVALID, ONLY_IN_TRANSACTIONS);
    TRY(statement_bind(&(struct api_call){.work = &member->work}, statement));
    if (is_read(member))
        return statement_item_key(scope, statement, "BatchExecuteStatement", &member->write.key);
    TRY(statement_to_write(scope, statement, &member->write));
    member->write.wants_before |= capacity_wanted(capacity);
    return ST_OK;
}

static enum status perform(struct member *member)
{
    const struct table *table = member->statement.source.table;
    member->ran = true;
    if (!is_read(member))
        return items_write(&member->work, table, &member->write);
    return items_get(&member->work, table, &member->write.key, 1, member->statement.consistent,
                     &member->write.before);
}

/* Reads of one table cost far less in one call than in one each. If that fails, they still have
 * half of their time to succeed or fail alone. */
static bool read_as_one(struct work *work, struct batch *batch)
{
    const struct statement *first = &batch->members->statement;
    bytes_t keys[STATEMENTS_MAX];
    struct item items[STATEMENTS_MAX];
    for (size_t i = 0; i < batch->count; i++) {
        const struct member *member = &batch->members[i];
        if (member->status != ST_OK || !is_read(member) ||
            member->statement.source.table != first->source.table ||
            member->statement.consistent != first->consistent)
            return false;
        keys[i] = member->write.key;
    }
    struct work inner = work_within(work, work->scope);
    inner.deadline_us = work_now_us(work) / 2 + work->deadline_us / 2;
    enum status status =
        items_get(&inner, first->source.table, keys, batch->count, first->consistent, items);
    cost_absorb(work, &inner.cost);
    for (size_t i = 0; i < batch->count && status == ST_OK; i++) {
        batch->members[i].write.before = items[i];
        batch->members[i].ran = true;
    }
    return status == ST_OK;
}

/* Its neighbours may have written, so a member whose table changes is tried again by itself. */
static void run_member(struct task *task, size_t index, void *context)
{
    struct batch *batch = context;
    struct member *member = &batch->members[index];
    member->work.task = task;
    if (member->status != ST_OK)
        return;
    member->status = perform(member);
    for (unsigned attempt = 0;
         member->status == ST_STALE_TABLE && work_back_off(&member->work, attempt); attempt++) {
        member->status = prepare(member, &batch->capacity);
        if (member->status == ST_OK)
            member->status = perform(member);
    }
}

static enum status check_together(struct scope *scope, const struct batch *batch)
{
    size_t reads = 0, writes = 0;
    for (const struct member *member = batch->members; member < batch->members + batch->count;
         member++) {
        if (member->status == ST_DENIED || member->status == ST_MALFORMED)
            return fail(scope, member->status, "%s", member->work.scope->error);
        if (member->status != ST_OK)
            continue;
        *(is_read(member) ? &reads : &writes) += 1;
        for (const struct member *other = batch->members; other < member; other++) {
            if (other->status == ST_OK && bytes_equal(other->write.key, member->write.key) &&
                other->statement.source.table->id == member->statement.source.table->id &&
                is_read(other) == is_read(member))
                return fail(scope, ST_INVALID, DUPLICATE_KEYS);
        }
    }
    if (reads > 0 && writes > 0)
        return fail(scope, ST_INVALID,
                    "Read and write requests together in the same batch is not supported.");
    return ST_OK;
}

static void put_error(struct buffer *out, const struct member *member)
{
    const char *code = "InternalServerError", *message = member->work.scope->error;
    bool refused = member->status == ST_CONDITION_FAILED;
    if (refused) {
        bool inserts = member->write.kind == WRITE_PUT;
        code = inserts ? "DuplicateItem" : "ConditionalCheckFailed";
        message = inserts ? DUPLICATE_ITEM : "The conditional request failed";
    } else if (member->status == ST_INVALID || member->status == ST_UNSUPPORTED) {
        code = "ValidationError";
    } else if (member->status == ST_NOT_FOUND) {
        code = "ResourceNotFound";
    } else if (member->status == ST_BUSY) {
        code = "ThrottlingError";
    } else if (member->status == ST_DENIED) {
        code = "AccessDenied";
    }
    json_put_open(out, "Error", '{');
    json_put_text(out, "Code", code);
    json_put_string(out, "Message", utf8_repair(out->arena, bytes_of(message ? message : code)));
    if (refused && member->statement.reports_failure && item_exists(member->write.before))
        json_write_raw(out, write_failure_members(out->arena, &member->write));
    json_close(out, '}');
}

static void put_result(struct buffer *out, const struct member *member, struct capacity *capacity)
{
    const struct statement *statement = &member->statement;
    const struct table *table = statement->source.table;
    struct arena *arena = &member->work.scope->arena;
    bytes_t attributes;
    bool has_item;
    if (is_read(member)) {
        has_item = statement_selects(arena, statement, member->write.before, &attributes);
        double units = capacity_read_units(member->write.before.size, statement->consistent);
        capacity_charge(capacity, (struct charge){table->definition.name, .read_units = units});
    } else {
        attributes = statement_returned(arena, statement, &member->write);
        has_item = attributes.size > 0;
        capacity_charge_write(capacity, table, &member->write);
    }
    if (has_item) {
        json_write_name(out, BYTES("Item"));
        attributes_to_json(out, attributes);
    }
}

static void put_responses(struct api_call *call, struct batch *batch)
{
    json_put_open(call->reply, "Responses", '[');
    for (const struct member *member = batch->members; member < batch->members + batch->count;
         member++) {
        json_open(call->reply, '{');
        if (member->status == ST_OK)
            put_result(call->reply, member, &batch->capacity);
        else
            put_error(call->reply, member);
        if (member->ran)
            json_put_string(call->reply, "TableName", member->statement.parsed.table);
        json_close(call->reply, '}');
        cost_absorb(call->work, &member->work.cost);
    }
    json_close(call->reply, ']');
    capacity_put_list(call->reply, &batch->capacity);
}

enum status batch_execute_statement(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct param list = param_need(&request, "Statements", JSON_ARRAY);
    param_length(&list, 1, STATEMENTS_MAX);
    struct batch batch = {.count = LEAST(json_count(list.json), STATEMENTS_MAX),
                          .capacity = capacity_read(&request)};
    batch.members = ARENA_NEW(&scope->arena, struct member, batch.count);
    for (size_t i = 0; i < batch.count; i++) {
        struct param element = param_at(&list, i, JSON_OBJECT);
        statement_read(&element, &batch.members[i].statement);
    }
    TRY(checks_verdict(&checks));

    for (struct member *member = batch.members; member < batch.members + batch.count; member++) {
        member->work = work_within(call->work, scope_child(scope));
        member->status = prepare(member, &batch.capacity);
        if (member->status == ST_INVALID && tables_recheck(&member->work))
            return fail(scope, ST_STALE_TABLE, "The table kept changing");
    }
    TRY(check_together(scope, &batch));
    if (!read_as_one(call->work, &batch))
        tasks_together(call->work->task, batch.count, run_member, &batch);
    put_responses(call, &batch);
    return ST_OK;
}
