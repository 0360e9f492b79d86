/* reads.c - operations that read. Every item that comes back is checked, byte for byte. */
#include <inttypes.h>

#include "cli/bench/dataset_json.h"
#include "cli/bench/operations.h"

static void close_read(struct bench_operation *operation)
{
    if (operation->run->plan->consistent)
        json_put_boolean(&operation->body, "ConsistentRead", true);
    json_close(&operation->body, '}');
}

static const struct json *member_list(const struct json *object, const char *name)
{
    const struct json *list = json_get(object, name);
    return list && list->type == JSON_ARRAY ? list : NULL;
}

static void begin_get(struct bench_operation *operation)
{
    operation->item = bench_choose_item(operation);
    struct buffer *out = bench_begin_table_request(operation, "GetItem");
    json_write_name(out, BYTES("Key"));
    dataset_write_key(out, &operation->run->plan->dataset, operation->item);
    close_read(operation);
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
    close_read(operation);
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
    close_read(operation);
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
    const struct json *found = member_list(json_get(reply, "Responses"), plan->table);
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

/* Asks for `items` rows from `item`. */
static void write_query(struct bench_operation *operation, bool one_partition_key)
{
    const struct dataset *dataset = &operation->run->plan->dataset;
    struct buffer *out = bench_begin_table_request(operation, "Query");
    json_put_text(out, "KeyConditionExpression",
                  one_partition_key ? "pk = :pk AND sk >= :sk" : "pk >= :pk");
    json_put_open(out, "ExpressionAttributeValues", '{');
    dataset_put_partition_key(out, ":pk", dataset, operation->item);
    if (one_partition_key)
        dataset_put_number(out, ":sk", dataset_sort_key(dataset, operation->item));
    json_close(out, '}');
    json_put_unsigned(out, "Limit", operation->items);
    close_read(operation);
}

static void begin_query_of(struct bench_operation *operation, uint64_t rows)
{
    operation->items = rows;
    operation->item =
        dataset_query_start(&operation->run->plan->dataset, bench_choose_item(operation), rows);
    write_query(operation, true);
}

static void begin_query(struct bench_operation *operation)
{
    begin_query_of(operation, operation->run->plan->rows);
}

static void begin_short_query(struct bench_operation *operation)
{
    struct bench_run *run = operation->run;
    begin_query_of(operation, 1 + random_below(&run->random, run->plan->rows));
}

static void begin_range(struct bench_operation *operation)
{
    const struct bench_plan *plan = operation->run->plan;
    operation->items = plan->rows;
    operation->item = dataset_range_start(&plan->dataset, bench_choose_item(operation), plan->rows);
    write_query(operation, false);
}

/* The items are `stride` apart. */
static enum status check_items(struct scope *scope, struct bench_operation *operation,
                               const struct json *reply, uint64_t stride)
{
    const struct dataset *dataset = &operation->run->plan->dataset;
    const struct json *found = member_list(reply, "Items");
    if (!found || found->count != operation->items)
        return fail(scope, ST_DAMAGED, "the page from %s has %zu rows, not %" PRIu64,
                    dataset_describe(&scope->arena, dataset, operation->item), json_count(found),
                    operation->items);
    for (size_t i = 0; i < found->count; i++)
        TRY(dataset_expect(scope, dataset, &found->children[i], operation->item + i * stride));
    return ST_OK;
}

static enum status check_page(struct scope *scope, struct bench_operation *operation,
                              const struct json *reply)
{
    return check_items(scope, operation, reply, 1);
}

/* Asks for the item at one place in each of `rows` partition keys. */
static void begin_index_query(struct bench_operation *operation)
{
    const struct bench_plan *plan = operation->run->plan;
    const struct dataset *dataset = &plan->dataset;
    uint64_t starts = dataset->items - (plan->rows - 1) * dataset->partition_items;
    operation->items = plan->rows;
    operation->item = bench_choose_item(operation) % starts;
    struct buffer *out = bench_begin_table_request(operation, "Query");
    json_put_text(out, "IndexName", BENCH_INDEX_BY_PLACE);
    json_put_text(out, "KeyConditionExpression", "sk = :sk AND pk >= :pk");
    json_put_open(out, "ExpressionAttributeValues", '{');
    dataset_put_partition_key(out, ":pk", dataset, operation->item);
    dataset_put_number(out, ":sk", dataset_sort_key(dataset, operation->item));
    json_close(out, '}');
    json_put_unsigned(out, "Limit", operation->items);
    json_close(out, '}');
}

static enum status check_index_page(struct scope *scope, struct bench_operation *operation,
                                    const struct json *reply)
{
    return check_items(scope, operation, reply, operation->run->plan->dataset.partition_items);
}

static void begin_select(struct bench_operation *operation)
{
    const struct bench_plan *plan = operation->run->plan;
    char room[DATASET_KEY_BYTES];
    operation->item = bench_choose_item(operation);
    struct buffer *out = bench_begin_request(operation, "ExecuteStatement");
    json_write_name(out, BYTES("Statement"));
    /* A table's name has no character that either language would have to escape. */
    buffer_printf(out,
                  "\"SELECT * FROM \\\"%s\\\" WHERE pk = ? AND sk = ?\","
                  "\"Parameters\":[{\"S\":\"%.*s\"},{\"N\":\"%" PRIu64 "\"}]",
                  plan->table,
                  BYTES_ARG(dataset_partition_key(&plan->dataset, operation->item, room)),
                  dataset_sort_key(&plan->dataset, operation->item));
    close_read(operation);
}

static void begin_scan(struct bench_operation *operation)
{
    if (operation->scan_ended)
        return;
    /* Until an answer says otherwise: a segment that fails is not tried for ever. */
    operation->scan_ended = true;
    const struct bench_run *run = operation->run;
    struct buffer *out = bench_begin_table_request(operation, "Scan");
    json_put_unsigned(out, "Limit", run->plan->rows);
    if (run->plan->connections > 1) {
        json_put_unsigned(out, "Segment", (uint64_t)(operation - run->operations));
        json_put_unsigned(out, "TotalSegments", run->plan->connections);
    }
    if (operation->scan_position.size) {
        json_write_name(out, BYTES("ExclusiveStartKey"));
        json_write_raw(out, buffer_bytes(&operation->scan_position));
    }
    close_read(operation);
}

static enum status check_scan(struct scope *scope, struct bench_operation *operation,
                              const struct json *reply)
{
    const struct dataset *dataset = &operation->run->plan->dataset;
    uint8_t *scanned = operation->run->scanned;
    const struct json *found = member_list(reply, "Items");
    operation->items = json_count(found);
    for (size_t i = 0; i < operation->items; i++) {
        uint64_t item;
        TRY(dataset_identify(scope, dataset, &found->children[i], &item));
        if (item >= dataset->items)
            continue;
        if (scanned[item / 8] >> item % 8 & 1)
            return fail(scope, ST_DAMAGED, "%s came twice",
                        dataset_describe(&scope->arena, dataset, item));
        scanned[item / 8] |= 1 << item % 8;
    }
    const struct json *position = json_get(reply, "LastEvaluatedKey");
    if (position) {
        operation->scan_ended = false;
        operation->scan_position.size = 0;
        json_write_tree(&operation->scan_position, position);
    }
    return ST_OK;
}

const struct bench_operation_kind bench_get = {begin_get, check_get};
const struct bench_operation_kind bench_get_missing = {begin_get_missing, check_get_missing};
const struct bench_operation_kind bench_batch_get = {begin_batch_get, check_batch_get};
const struct bench_operation_kind bench_query = {begin_query, check_page};
const struct bench_operation_kind bench_short_query = {begin_short_query, check_page};
const struct bench_operation_kind bench_range = {begin_range, check_page};
const struct bench_operation_kind bench_index_query = {begin_index_query, check_index_page};
const struct bench_operation_kind bench_select = {begin_select, check_page};
const struct bench_operation_kind bench_scan = {begin_scan, check_scan};
