/* reads.c - reads by key. Every item that comes back is checked, byte for byte. */
#include "cli/bench/dataset_json.h"
#include "cli/bench/operations.h"

static void begin_get(struct bench_operation *operation)
{
    operation->item = bench_choose_item(operation);
    struct buffer *out = bench_begin_table_request(operation, "GetItem");
    json_write_name(out, BYTES("Key"));
    dataset_write_key(out, &operation->run->plan->dataset, operation->item);
    bench_close_read(operation);
}

static enum status check_get(struct scope *scope, struct bench_operation *operation,
                             const struct json *reply)
{
    return dataset_expect(scope, &operation->run->plan->dataset, json_get(reply, "Item"),
                          operation->item);
}

static void begin_get_missing(struct bench_operation *operation)
{
    operation->items = 0;
    uint64_t item = bench_choose_item(operation);
    struct buffer *out = bench_begin_table_request(operation, "GetItem");
    json_put_open(out, "Key", '{');
    dataset_put_partition_key(out, "pk", &operation->run->plan->dataset, item);
    dataset_put_number(out, "sk", DATASET_ITEMS_MAX + item);
    json_close(out, '}');
    bench_close_read(operation);
}

static enum status check_get_missing(struct scope *scope, struct bench_operation *operation,
                                     const struct json *reply)
{
    (void)operation;
    if (json_get(reply, "Item"))
        return fail(scope, ST_DAMAGED, "an item came back for a key that was never written");
    return ST_OK;
}

static void begin_batch_get(struct bench_operation *operation)
{
    const struct bench_plan *plan = operation->run->plan;
    bench_choose_batch(operation, BENCH_BATCH_GET_MAX);
    struct buffer *out = bench_begin_request(operation, "BatchGetItem");
    json_put_open(out, "RequestItems", '{');
    json_put_open(out, plan->table, '{');
    json_put_open(out, "Keys", '[');
    for (size_t i = 0; i < operation->batch_count; i++)
        dataset_write_key(out, &plan->dataset, operation->batch[i]);
    json_close(out, ']');
    bench_close_read(operation);
    buffer_append(out, BYTES("}}"));
}

static bool take_from_batch(struct bench_operation *operation, uint64_t item)
{
    for (size_t i = 0; i < operation->batch_count; i++) {
        if (operation->batch[i] == item) {
            operation->batch[i] = operation->batch[--operation->batch_count];
            return true;
        }
    }
    return false;
}

static enum status check_batch_get(struct scope *scope, struct bench_operation *operation,
                                   const struct json *reply)
{
    const struct bench_plan *plan = operation->run->plan;
    const struct json *found = bench_member_list(json_get(reply, "Responses"), plan->table);
    for (size_t i = 0; i < json_count(found); i++) {
        uint64_t item;
        TRY(dataset_identify(scope, &plan->dataset, &found->children[i], &item));
        if (!take_from_batch(operation, item))
            return fail(scope, ST_DAMAGED, "%s came twice, or was not asked for",
                        dataset_describe(&scope->arena, &plan->dataset, item));
    }
    if (!operation->batch_count ||
        bench_resend_unprocessed(operation, "BatchGetItem", reply, "UnprocessedKeys"))
        return ST_OK;
    return dataset_expect(scope, &plan->dataset, NULL, operation->batch[0]);
}

static void begin_transaction_get(struct bench_operation *operation)
{
    const struct bench_plan *plan = operation->run->plan;
    bench_choose_batch(operation, 2);
    struct buffer *out = bench_begin_request(operation, "TransactGetItems");
    json_put_open(out, "TransactItems", '[');
    for (size_t i = 0; i < operation->batch_count; i++) {
        json_write_raw(out, BYTES("{\"Get\":{"));
        json_put_text(out, "TableName", plan->table);
        json_write_name(out, BYTES("Key"));
        dataset_write_key(out, &plan->dataset, operation->batch[i]);
        buffer_append(out, BYTES("}}"));
    }
    buffer_append(out, BYTES("]}"));
}

const struct bench_operation_kind bench_get = {begin_get, check_get};
const struct bench_operation_kind bench_get_missing = {begin_get_missing, check_get_missing};
const struct bench_operation_kind bench_batch_get = {begin_batch_get, check_batch_get};
const struct bench_operation_kind bench_transaction_get = {begin_transaction_get,
                                                           bench_check_responses};
