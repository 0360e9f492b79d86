/* writes.c - operations that write. */
#include <sys/param.h>

#include "cli/bench/dataset_json.h"
#include "cli/bench/operations.h"

static void put_new_item(struct bench_operation *operation, uint64_t item)
{
    struct bench_run *run = operation->run;
    json_write_name(&operation->body, BYTES("Item"));
    dataset_write_item(&operation->body, &run->plan->dataset, item,
                       dataset_new_stamp(&run->random));
}

static void write_put(struct bench_operation *operation, uint64_t item)
{
    struct buffer *out = bench_begin_table_request(operation, "PutItem");
    put_new_item(operation, item);
    json_close(out, '}');
}

static void begin_put(struct bench_operation *operation)
{
    write_put(operation, bench_choose_item(operation));
}

static void begin_put_if(struct bench_operation *operation)
{
    struct buffer *out = bench_begin_table_request(operation, "PutItem");
    put_new_item(operation, bench_choose_item(operation));
    json_put_text(out, "ConditionExpression", "attribute_exists(stamp)");
    json_close(out, '}');
}

static void write_delete(struct bench_operation *operation, uint64_t item)
{
    struct buffer *out = bench_begin_table_request(operation, "DeleteItem");
    json_write_name(out, BYTES("Key"));
    dataset_write_key(out, &operation->run->plan->dataset, item);
    json_close(out, '}');
}

static void begin_delete(struct bench_operation *operation)
{
    struct bench_run *run = operation->run;
    write_delete(operation, run->plan->dataset.items + run->deleted++);
}

/* Works on a tenth as many items as the dataset has, after its last, so that no read misses one. */
static void begin_churn(struct bench_operation *operation)
{
    struct bench_run *run = operation->run;
    uint64_t item = run->plan->dataset.items + bench_choose_item(operation) / 10;
    if (random_below(&run->random, 2))
        write_put(operation, item);
    else
        write_delete(operation, item);
}

static void begin_insert(struct bench_operation *operation)
{
    struct bench_run *run = operation->run;
    operation->item = run->plan->dataset.items + run->inserted++;
    operation->inserting = true;
    write_put(operation, operation->item);
}

/* Inserts finish out of order, and reads must stay below the oldest that has not. */
static enum status check_insert(struct scope *scope, struct bench_operation *operation,
                                const struct json *reply)
{
    (void)scope, (void)reply;
    struct bench_run *run = operation->run;
    operation->inserting = false;
    run->readable = run->plan->dataset.items + run->inserted;
    for (size_t i = 0; i < run->plan->connections; i++) {
        if (run->operations[i].inserting)
            run->readable = MIN(run->readable, run->operations[i].item);
    }
    return ST_OK;
}

/* Leaves the expression's values open. */
static struct buffer *begin_update_of(struct bench_operation *operation, uint64_t item,
                                      const char *expression)
{
    struct buffer *out = bench_begin_table_request(operation, "UpdateItem");
    json_write_name(out, BYTES("Key"));
    dataset_write_key(out, &operation->run->plan->dataset, item);
    json_put_text(out, "UpdateExpression", expression);
    json_put_open(out, "ExpressionAttributeValues", '{');
    return out;
}

static void write_update(struct bench_operation *operation, uint64_t item)
{
    struct bench_run *run = operation->run;
    uint64_t stamp = dataset_new_stamp(&run->random);
    struct buffer *out = begin_update_of(operation, item, "SET stamp = :stamp, fill = :fill");
    dataset_put_number(out, ":stamp", stamp);
    dataset_put_fill(out, ":fill", &run->plan->dataset, item, stamp);
    buffer_append(out, BYTES("}}"));
}

static void begin_update(struct bench_operation *operation)
{
    write_update(operation, bench_choose_item(operation));
}

static void begin_increment(struct bench_operation *operation)
{
    struct buffer *out =
        begin_update_of(operation, BENCH_COUNTER_ITEM, "ADD " BENCH_COUNTER " :one");
    dataset_put_number(out, ":one", 1);
    buffer_append(out, BYTES("}}"));
}

static void begin_read_modify_write(struct bench_operation *operation)
{
    bench_get.begin(operation);
}

static enum status check_read_then_write(struct scope *scope, struct bench_operation *operation,
                                         const struct json *reply)
{
    TRY(bench_get.check(scope, operation, reply));
    operation->kind = &bench_update;
    write_update(operation, operation->item);
    return ST_OK;
}

static void write_batch(struct bench_operation *operation)
{
    struct buffer *out = bench_begin_request(operation, "BatchWriteItem");
    json_put_open(out, "RequestItems", '{');
    json_put_open(out, operation->run->plan->table, '[');
    for (size_t i = 0; i < operation->items; i++) {
        json_write_raw(out, BYTES("{\"PutRequest\":{"));
        put_new_item(operation, operation->batch[i]);
        buffer_append(out, BYTES("}}"));
    }
    buffer_append(out, BYTES("]}}"));
}

static void begin_batch_write(struct bench_operation *operation)
{
    bench_choose_batch(operation, BENCH_BATCH_WRITE_MAX);
    write_batch(operation);
}

static void begin_transaction(struct bench_operation *operation)
{
    bench_choose_batch(operation, 2);
    struct buffer *out = bench_begin_request(operation, "TransactWriteItems");
    json_put_open(out, "TransactItems", '[');
    for (size_t i = 0; i < operation->items; i++) {
        json_write_raw(out, BYTES("{\"Put\":{"));
        json_put_text(out, "TableName", operation->run->plan->table);
        put_new_item(operation, operation->batch[i]);
        buffer_append(out, BYTES("}}"));
    }
    buffer_append(out, BYTES("]}"));
}

static void begin_load(struct bench_operation *operation)
{
    struct bench_run *run = operation->run;
    operation->items = MIN(BENCH_BATCH_WRITE_MAX, run->plan->dataset.items - run->loaded);
    for (size_t i = 0; i < operation->items; i++)
        operation->batch[i] = run->loaded++;
    if (operation->items)
        write_batch(operation);
}

static enum status check_batch_write(struct scope *scope, struct bench_operation *operation,
                                     const struct json *reply)
{
    (void)scope;
    bench_resend_unprocessed(operation, "BatchWriteItem", reply, "UnprocessedItems");
    return ST_OK;
}

const struct bench_operation_kind bench_load = {begin_load, check_batch_write};
const struct bench_operation_kind bench_put = {begin_put, NULL};
const struct bench_operation_kind bench_put_if = {begin_put_if, NULL};
const struct bench_operation_kind bench_delete = {begin_delete, NULL};
const struct bench_operation_kind bench_churn = {begin_churn, NULL};
const struct bench_operation_kind bench_insert = {begin_insert, check_insert};
const struct bench_operation_kind bench_update = {begin_update, NULL};
const struct bench_operation_kind bench_increment = {begin_increment, NULL};
const struct bench_operation_kind bench_batch_write = {begin_batch_write, check_batch_write};
const struct bench_operation_kind bench_transaction = {begin_transaction, NULL};
const struct bench_operation_kind bench_read_modify_write = {begin_read_modify_write,
                                                             check_read_then_write};
