/* pages.c - queries and scans. Every item that comes back is checked, byte for byte. */
#include <inttypes.h>

#include "cli/bench/dataset_json.h"
#include "cli/bench/operations.h"

#define FILTER "stamp < :low"

enum {
    /* A tenth of the stamps are below it. */
    LOW_STAMP = DATASET_STAMP_MIN + DATASET_STAMPS / 10
};

/* Asks for `items` rows from `item`. Leaves the expression's values open. */
static struct buffer *open_query(struct bench_operation *operation, const char *condition)
{
    const struct dataset *dataset = &operation->run->plan->dataset;
    struct buffer *out = bench_begin_table_request(operation, "Query");
    json_put_unsigned(out, "Limit", operation->items);
    json_put_text(out, "KeyConditionExpression", condition);
    json_put_open(out, "ExpressionAttributeValues", '{');
    dataset_put_partition_key(out, ":pk", dataset, operation->item);
    if (strstr(condition, ":sk"))
        dataset_put_number(out, ":sk", dataset_sort_key(dataset, operation->item));
    return out;
}

static void choose_neighbours(struct bench_operation *operation, uint64_t rows)
{
    operation->items = rows;
    operation->item =
        dataset_query_start(&operation->run->plan->dataset, bench_choose_item(operation), rows);
}

static struct buffer *open_forward_query(struct bench_operation *operation, uint64_t rows)
{
    choose_neighbours(operation, rows);
    return open_query(operation, "pk = :pk AND sk >= :sk");
}

static void begin_query(struct bench_operation *operation)
{
    json_close(open_forward_query(operation, operation->run->plan->rows), '}');
    bench_close_read(operation);
}

static void begin_short_query(struct bench_operation *operation)
{
    struct bench_run *run = operation->run;
    json_close(open_forward_query(operation, 1 + random_below(&run->random, run->plan->rows)), '}');
    bench_close_read(operation);
}

static void begin_backward_query(struct bench_operation *operation)
{
    choose_neighbours(operation, operation->run->plan->rows);
    operation->item += operation->items - 1;
    struct buffer *out = open_query(operation, "pk = :pk AND sk <= :sk");
    json_close(out, '}');
    json_put_boolean(out, "ScanIndexForward", false);
    bench_close_read(operation);
}

static void begin_filter_query(struct bench_operation *operation)
{
    struct buffer *out = open_forward_query(operation, operation->run->plan->rows);
    dataset_put_number(out, ":low", LOW_STAMP);
    json_close(out, '}');
    json_put_text(out, "FilterExpression", FILTER);
    bench_close_read(operation);
}

static void begin_count(struct bench_operation *operation)
{
    struct buffer *out = open_forward_query(operation, operation->run->plan->rows);
    json_close(out, '}');
    json_put_text(out, "Select", "COUNT");
    bench_close_read(operation);
}

static void begin_range(struct bench_operation *operation)
{
    const struct bench_plan *plan = operation->run->plan;
    operation->items = plan->rows;
    operation->item = dataset_range_start(&plan->dataset, bench_choose_item(operation), plan->rows);
    json_close(open_query(operation, "pk >= :pk"), '}');
    bench_close_read(operation);
}

static enum status expect_rows(struct scope *scope, const struct bench_operation *operation,
                               uint64_t rows)
{
    if (rows == operation->items)
        return ST_OK;
    return fail(scope, ST_DAMAGED, "the page from %s has %" PRIu64 " rows, not %" PRIu64,
                dataset_describe(&scope->arena, &operation->run->plan->dataset, operation->item),
                rows, operation->items);
}

/* The items are `stride` apart. */
static enum status check_items(struct scope *scope, struct bench_operation *operation,
                               const struct json *reply, int64_t stride)
{
    const struct json *found = bench_member_list(reply, "Items");
    TRY(expect_rows(scope, operation, json_count(found)));
    for (size_t i = 0; i < json_count(found); i++)
        TRY(dataset_expect(scope, &operation->run->plan->dataset, &found->children[i],
                           operation->item + i * (uint64_t)stride));
    return ST_OK;
}

enum status bench_check_page(struct scope *scope, struct bench_operation *operation,
                             const struct json *reply)
{
    return check_items(scope, operation, reply, 1);
}

static enum status check_backward_page(struct scope *scope, struct bench_operation *operation,
                                       const struct json *reply)
{
    return check_items(scope, operation, reply, -1);
}

static enum status check_count(struct scope *scope, struct bench_operation *operation,
                               const struct json *reply)
{
    return expect_rows(scope, operation, json_unsigned(json_get(reply, "Count")));
}

/* Stamps are random, so this cannot tell whether the filter dropped an item that it should keep. */
static enum status check_filtered(struct scope *scope, struct bench_operation *operation,
                                  const struct json *reply)
{
    const struct dataset *dataset = &operation->run->plan->dataset;
    TRY(expect_rows(scope, operation, json_unsigned(json_get(reply, "ScannedCount"))));
    const struct json *found = bench_member_list(reply, "Items");
    for (size_t i = 0; i < json_count(found); i++) {
        uint64_t item, stamp;
        TRY(dataset_identify(scope, dataset, &found->children[i], &item));
        if (!dataset_read_number(&found->children[i], "stamp", &stamp) || stamp >= LOW_STAMP)
            return fail(scope, ST_DAMAGED, "%s should not have passed the filter",
                        dataset_describe(&scope->arena, dataset, item));
    }
    return ST_OK;
}

/* Asks for the item at one place in each of `rows` partition keys. */
static void begin_index_query(struct bench_operation *operation)
{
    const struct bench_plan *plan = operation->run->plan;
    const struct dataset *dataset = &plan->dataset;
    uint64_t starts = dataset->items - (plan->rows - 1) * dataset->partition_items;
    operation->items = plan->rows;
    operation->item = bench_choose_item(operation) % starts;
    struct buffer *out = open_query(operation, "sk = :sk AND pk >= :pk");
    json_close(out, '}');
    json_put_text(out, "IndexName", BENCH_INDEX_BY_PLACE);
    json_close(out, '}');
}

static enum status check_index_page(struct scope *scope, struct bench_operation *operation,
                                    const struct json *reply)
{
    return check_items(scope, operation, reply,
                       (int64_t)operation->run->plan->dataset.partition_items);
}

static void begin_scan(struct bench_operation *operation)
{
    struct bench_run *run = operation->run;
    uint64_t segments = run->plan->segments ? run->plan->segments : run->plan->connections;
    if (!operation->position.size) {
        if (run->segments_begun == segments)
            return;
        operation->segment = run->segments_begun++;
    }
    struct buffer *out = bench_begin_table_request(operation, "Scan");
    json_put_unsigned(out, "Limit", run->plan->rows);
    if (segments > 1) {
        json_put_unsigned(out, "Segment", operation->segment);
        json_put_unsigned(out, "TotalSegments", segments);
    }
    if (operation->position.size) {
        json_write_name(out, BYTES("ExclusiveStartKey"));
        json_write_raw(out, buffer_bytes(&operation->position));
    }
    /* Until an answer says otherwise: a segment that fails is not tried for ever. */
    bench_keep_position(operation, NULL);
    bench_close_read(operation);
}

static enum status check_scan(struct scope *scope, struct bench_operation *operation,
                              const struct json *reply)
{
    const struct dataset *dataset = &operation->run->plan->dataset;
    uint8_t *scanned = operation->run->scanned;
    const struct json *found = bench_member_list(reply, "Items");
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
    bench_keep_position(operation, json_get(reply, "LastEvaluatedKey"));
    return ST_OK;
}

/* Leaves the request open. */
static struct buffer *begin_scan_anywhere(struct bench_operation *operation)
{
    const struct bench_plan *plan = operation->run->plan;
    struct buffer *out = bench_begin_table_request(operation, "Scan");
    json_put_unsigned(out, "Limit", plan->rows);
    json_write_name(out, BYTES("ExclusiveStartKey"));
    operation->item = bench_choose_item(operation);
    dataset_write_key(out, &plan->dataset, operation->item);
    operation->items = plan->rows;
    return out;
}

static void begin_scan_page(struct bench_operation *operation)
{
    begin_scan_anywhere(operation);
    bench_close_read(operation);
}

static void begin_filter_scan(struct bench_operation *operation)
{
    struct buffer *out = begin_scan_anywhere(operation);
    json_put_text(out, "FilterExpression", FILTER);
    json_put_open(out, "ExpressionAttributeValues", '{');
    dataset_put_number(out, ":low", LOW_STAMP);
    json_close(out, '}');
    bench_close_read(operation);
}

/* The table may end within the page. Where, depends on the server's order. */
static void allow_last_page(struct bench_operation *operation, const struct json *reply)
{
    if (!json_get(reply, "LastEvaluatedKey"))
        operation->items = json_unsigned(json_get(reply, "ScannedCount"));
}

static enum status check_scan_page(struct scope *scope, struct bench_operation *operation,
                                   const struct json *reply)
{
    allow_last_page(operation, reply);
    const struct json *found = bench_member_list(reply, "Items");
    TRY(expect_rows(scope, operation, json_count(found)));
    uint64_t item;
    for (size_t i = 0; i < json_count(found); i++)
        TRY(dataset_identify(scope, &operation->run->plan->dataset, &found->children[i], &item));
    return ST_OK;
}

static enum status check_filter_scan(struct scope *scope, struct bench_operation *operation,
                                     const struct json *reply)
{
    allow_last_page(operation, reply);
    return check_filtered(scope, operation, reply);
}

const struct bench_operation_kind bench_query = {begin_query, bench_check_page};
const struct bench_operation_kind bench_short_query = {begin_short_query, bench_check_page};
const struct bench_operation_kind bench_backward_query = {begin_backward_query,
                                                          check_backward_page};
const struct bench_operation_kind bench_filter_query = {begin_filter_query, check_filtered};
const struct bench_operation_kind bench_count = {begin_count, check_count};
const struct bench_operation_kind bench_range = {begin_range, bench_check_page};
const struct bench_operation_kind bench_index_query = {begin_index_query, check_index_page};
const struct bench_operation_kind bench_scan = {begin_scan, check_scan};
const struct bench_operation_kind bench_scan_page = {begin_scan_page, check_scan_page};
const struct bench_operation_kind bench_filter_scan = {begin_filter_scan, check_filter_scan};
