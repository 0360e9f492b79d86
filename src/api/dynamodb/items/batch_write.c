#include "api/dynamodb/items/items.h"

#include "api/dynamodb/items/batch.h"
#include "api/dynamodb/items/receipt.h"
#include "api/dynamodb/items/write_request.h"
#include "api/dynamodb/request/keys.h"
#include "api/dynamodb/request/table_name.h"
#include "router/index.h"

enum {
    BATCH_WRITES_MAX = 25
};

/* One table's part of the batch. */
struct writes {
    const struct json *json; /* a list, whose name is as the client gave it */
    const struct table *table;
    struct write *list;
};

static enum status check_counts(const struct param *tables, struct writes *all)
{
    size_t total = 0;
    bool within = true;
    for (size_t i = 0; i < tables->json->count; i++) {
        all[i].json = param_at(tables, i, JSON_ARRAY).json;
        size_t count = json_count(all[i].json);
        within &= !all[i].json || (count >= 1 && count <= BATCH_WRITES_MAX);
        total += count;
    }
    if (!within)
        param_refuse(tables,
                     "Map value must satisfy constraint: [Member must have length less than or "
                     "equal to 25, Member must have length greater than or equal to 1]");
    TRY(checks_verdict(tables->checks));
    if (total > BATCH_WRITES_MAX)
        return fail(tables->checks->scope, ST_INVALID,
                    "Too many items requested for the BatchWriteItem call");
    return ST_OK;
}

static enum status read_write(const struct param *list, size_t index, struct write *write)
{
    struct scope *scope = list->checks->scope;
    struct param entry = param_at(list, index, JSON_OBJECT);
    struct param put = param_get(&entry, "PutRequest", JSON_OBJECT);
    struct param delete = param_get(&entry, "DeleteRequest", JSON_OBJECT);
    (void)param_need(&put, "Item", JSON_OBJECT);
    (void)param_need(&delete, "Key", JSON_OBJECT);
    TRY(checks_verdict(list->checks));
    if (!put.json == !delete.json)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER
                    "A WriteRequest must contain exactly one of PutRequest and DeleteRequest");
    write->kind = put.json ? WRITE_PUT : WRITE_DELETE;
    return write_read_attributes(scope, put.json ? put.json : delete.json, write);
}

static enum status read_writes(const struct param *tables, size_t index, bool wants_before,
                               struct writes *writes)
{
    struct param list = param_at(tables, index, JSON_ARRAY);
    writes->list = ARENA_NEW(&tables->checks->scope->arena, struct write, writes->json->count);
    for (size_t i = 0; i < writes->json->count; i++) {
        writes->list[i].wants_before = wants_before;
        TRY(read_write(&list, i, &writes->list[i]));
    }
    return ST_OK;
}

static enum status fit(struct api_call *call, bytes_t name, struct writes *writes)
{
    struct scope *scope = call->work->scope;
    bytes_t keys[BATCH_WRITES_MAX];
    TRY(table_named(call, name, &writes->table));
    for (size_t i = 0; i < writes->json->count; i++) {
        struct write *write = &writes->list[i];
        if (!key_present(&writes->table->definition.key, write->item.attributes))
            return fail(scope, ST_INVALID, KEY_MISMATCH);
        TRY(write_fit(scope, writes->table, write));
        if (write->kind == WRITE_PUT)
            TRY(indexes_check(scope, writes->table, (struct item){0}, write->item));
        keys[i] = write->key;
    }
    return keys_repeat(keys, writes->json->count) ? fail(scope, ST_INVALID, DUPLICATE_KEYS) : ST_OK;
}

/* Follows a table that has been redefined: earlier tables' writes rule out running the request
 * again. */
static enum status write_table(struct api_call *call, bytes_t name, struct writes *writes)
{
    for (unsigned attempt = 0;; attempt++) {
        enum status status =
            items_write_batch(call->work, writes->table, writes->list, writes->json->count);
        if (status != ST_STALE_TABLE || (attempt > 0 && !work_back_off(call->work, attempt)))
            return status;
        TRY(fit(call, name, writes));
    }
}

/* Once a write is done, the request must not fail as if none were: those that certainly failed are
 * handed back as unprocessed. */
static enum status write_all(struct api_call *call, const bytes_t *names, struct writes *all,
                             size_t count)
{
    enum status first_failure = ST_OK;
    const char *error = NULL;
    bool any_done = false;
    for (size_t table = 0; table < count; table++) {
        enum status status = write_table(call, names[table], &all[table]);
        if (status == ST_UNKNOWN || status == ST_DAMAGED || status == ST_DENIED)
            return status;
        for (size_t i = 0; i < all[table].json->count; i++)
            any_done |= all[table].list[i].done;
        if (!any_done && (status == ST_NOT_FOUND || status == ST_INVALID))
            return status;
        if (status != ST_OK && first_failure == ST_OK) {
            first_failure = status;
            error = call->work->scope->error;
        }
    }
    call->work->scope->error = error;
    return any_done ? ST_OK : first_failure;
}

static void put_unprocessed(struct buffer *out, const struct writes *writes)
{
    bool opened = false;
    for (size_t i = 0; i < writes->json->count; i++) {
        if (writes->list[i].done)
            continue;
        if (!opened) {
            json_write_name(out, writes->json->name);
            json_open(out, '[');
        }
        opened = true;
        json_write_tree(out, &writes->json->children[i]);
    }
    if (opened)
        json_close(out, ']');
}

enum status batch_write_item(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct receipt receipt = receipt_read(&request);
    struct param tables = param_get(&request, "RequestItems", JSON_OBJECT);
    size_t count = json_count(tables.json);
    param_length(&tables, 0, BATCH_WRITES_MAX);
    TRY(checks_verdict(&checks));
    if (count == 0)
        return fail(scope, ST_INVALID, "The requestItems parameter is required for BatchWriteItem");

    const bytes_t *names;
    struct writes *all = ARENA_NEW(&scope->arena, struct writes, count);
    TRY(batch_table_names(&tables, &names));
    TRY(check_counts(&tables, all));
    for (size_t i = 0; i < count; i++)
        TRY(read_writes(&tables, i, capacity_wanted(&receipt.capacity), &all[i]));
    for (size_t i = 0; i < count; i++)
        TRY(fit(call, names[i], &all[i]));
    TRY(write_all(call, names, all, count));

    json_put_open(call->reply, "UnprocessedItems", '{');
    for (const struct writes *writes = all; writes < all + count; writes++) {
        put_unprocessed(call->reply, writes);
        for (size_t i = 0; i < writes->json->count; i++) {
            if (writes->list[i].done)
                receipt_add(&receipt, writes->table, &writes->list[i]);
        }
    }
    json_close(call->reply, '}');
    receipt_put_lists(call, &receipt);
    return ST_OK;
}
