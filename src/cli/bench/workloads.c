#include "cli/bench/workloads.h"

#include <inttypes.h>

#include "cli/bench/dataset_json.h"
#include "cli/bench/stream.h"

/* DynamoDB ends a page at 1 MB, and a short page would count as an error. */
static enum status accept_page(struct scope *scope, const struct bench_plan *plan)
{
    if (plan->rows * plan->dataset.item_bytes > 1000000)
        return fail(scope, ST_INVALID, "needs --rows times --item-size to fit in a page of 1 MB");
    if (plan->rows > plan->dataset.items)
        return fail(scope, ST_INVALID, "needs --items to be at least --rows");
    return ST_OK;
}

static enum status accept_query(struct scope *scope, const struct bench_plan *plan)
{
    TRY(accept_page(scope, plan));
    if (plan->rows > plan->dataset.partition_items)
        return fail(scope, ST_INVALID, "needs --partition-items to be at least --rows");
    return ST_OK;
}

static enum status accept_range(struct scope *scope, const struct bench_plan *plan)
{
    TRY(accept_page(scope, plan));
    if (plan->rows <= plan->dataset.partition_items)
        return fail(scope, ST_INVALID,
                    "crosses partition keys only if --partition-items is below --rows");
    return ST_OK;
}

static enum status accept_index_query(struct scope *scope, const struct bench_plan *plan)
{
    TRY(accept_page(scope, plan));
    if (!plan->indexes)
        return fail(scope, ST_INVALID, "needs --indexes");
    if (plan->rows > plan->dataset.items / plan->dataset.partition_items)
        return fail(scope, ST_INVALID, "needs at least --rows partition keys");
    return ST_OK;
}

static enum status accept_partiql(struct scope *scope, const struct bench_plan *plan)
{
    if (strpbrk(plan->table, "\"\\"))
        return fail(scope, ST_INVALID, "needs a --table that DynamoDB allows");
    return ST_OK;
}

static enum status accept_delete(struct scope *scope, const struct bench_plan *plan)
{
    if (!plan->operations)
        return fail(scope, ST_INVALID, "needs --operations, at most as many as `insert` did");
    return ST_OK;
}

static enum status accept_stream(struct scope *scope, const struct bench_plan *plan)
{
    if (!plan->stream)
        return fail(scope, ST_INVALID, "needs --stream");
    if (plan->rows > 1000)
        return fail(scope, ST_INVALID, "needs --rows to be at most 1000");
    return ST_OK;
}

static enum status accept_mixed(struct scope *scope, const struct bench_plan *plan)
{
    TRY(accept_query(scope, plan));
    return accept_index_query(scope, plan);
}

/* `found` is NULL if the item is missing. */
static enum status read_item(struct scope *scope, struct client *client,
                             const struct bench_plan *plan, uint64_t item,
                             const struct json **found)
{
    struct buffer body = {.arena = &scope->arena};
    json_open(&body, '{');
    json_put_text(&body, "TableName", plan->table);
    json_put_boolean(&body, "ConsistentRead", true);
    json_write_name(&body, BYTES("Key"));
    dataset_write_key(&body, &plan->dataset, item);
    json_close(&body, '}');
    const struct json *reply;
    TRY(client_call(scope, client, "DynamoDB_20120810.GetItem", buffer_bytes(&body), &reply));
    *found = json_get(reply, "Item");
    return ST_OK;
}

static enum status read_counter(struct scope *scope, struct client *client,
                                const struct bench_plan *plan, uint64_t *out)
{
    const struct json *found;
    TRY(read_item(scope, client, plan, BENCH_COUNTER_ITEM, &found));
    TRY(dataset_expect(scope, &plan->dataset, found, BENCH_COUNTER_ITEM));
    if (!dataset_read_number(found, BENCH_COUNTER, out))
        *out = 0;
    return ST_OK;
}

static enum status note_counter(struct scope *scope, struct client *client, struct bench_run *run)
{
    return read_counter(scope, client, run->plan, &run->counter_before);
}

static enum status verify_counter(struct scope *scope, struct client *client,
                                  const struct bench_run *run, const struct tally *tally)
{
    uint64_t counter;
    TRY(read_counter(scope, client, run->plan, &counter));
    if (counter != run->counter_before + tally->operations)
        return fail(scope, ST_DAMAGED,
                    "%" PRIu64 " increments took the counter from %" PRIu64 " to %" PRIu64,
                    tally->operations, run->counter_before, counter);
    return ST_OK;
}

/* Deleting nothing is cheap, so a run that would do it is refused. */
static enum status find_inserted(struct scope *scope, struct client *client, struct bench_run *run)
{
    const struct bench_plan *plan = run->plan;
    const struct json *found;
    TRY(read_item(scope, client, plan, plan->dataset.items + plan->operations - 1, &found));
    if (!found)
        return fail(scope, ST_INVALID, "`insert` must first put %" PRIu64 " items",
                    plan->operations);
    return ST_OK;
}

static enum status verify_deleted(struct scope *scope, struct client *client,
                                  const struct bench_run *run, const struct tally *tally)
{
    (void)tally;
    if (!run->deleted)
        return ST_OK;
    uint64_t last = run->plan->dataset.items + run->deleted - 1;
    const struct json *found;
    TRY(read_item(scope, client, run->plan, last, &found));
    if (found)
        return fail(scope, ST_DAMAGED, "%s was deleted, and is still there",
                    dataset_describe(&scope->arena, &run->plan->dataset, last));
    return ST_OK;
}

static enum status prepare_scan(struct scope *scope, struct client *client, struct bench_run *run)
{
    (void)client;
    run->scanned = ARENA_NEW(&scope->arena, uint8_t, run->plan->dataset.items / 8 + 1);
    return ST_OK;
}

static enum status verify_scan(struct scope *scope, struct client *client,
                               const struct bench_run *run, const struct tally *tally)
{
    (void)client, (void)tally;
    for (uint64_t item = 0; item < run->plan->dataset.items; item++) {
        if (!(run->scanned[item / 8] >> item % 8 & 1))
            return dataset_expect(scope, &run->plan->dataset, NULL, item);
    }
    return ST_OK;
}

const struct bench_workload bench_workloads[] = {
    {"load", "store every item once, 25 to a batch", &bench_load, .needs_no_items = true,
     .once_through = true},
    {"get", "read one item", .usual = &bench_get},
    {"get-missing", "ask for an item that does not exist", &bench_get_missing,
     .needs_no_items = true},
    {"put", "replace one item", .usual = &bench_put},
    {"put-if", "replace one item, on a condition that holds", .usual = &bench_put_if},
    {"insert", "put items that follow the last one", &bench_insert, .needs_no_items = true},
    {"delete", "delete the first --operations items that insert put", &bench_delete,
     .needs_no_items = true, .accept = accept_delete, .before = find_inserted,
     .after = verify_deleted},
    {"update", "set two attributes of one item", .usual = &bench_update},
    {"increment", "add 1 to the same item, then check the total", &bench_increment,
     .before = note_counter, .after = verify_counter},
    {"query", "read --rows items of one partition key", &bench_query, .accept = accept_query},
    {"query-back", "the same, in descending order", &bench_backward_query, .accept = accept_query},
    {"query-filter", "the same, keeping a tenth of them", &bench_filter_query,
     .accept = accept_query},
    {"query-count", "the same, only counting them", &bench_count, .accept = accept_query},
    {"range", "read --rows items across partition keys (Cleave, with a cleave: tag)", &bench_range,
     .accept = accept_range},
    {"batch-get", "read --rows items, at most 100, by key", .usual = &bench_batch_get},
    {"batch-write", "replace --rows items, at most 25", .usual = &bench_batch_write},
    {"transaction", "replace two items in one transaction", .usual = &bench_transaction},
    {"transaction-get", "read two items in one transaction", .usual = &bench_transaction_get},
    {"index-query", "read --rows items through an index (with --indexes)", &bench_index_query,
     .accept = accept_index_query},
    {"select", "read one item with PartiQL", &bench_select, .accept = accept_partiql},
    {"partiql-update", "set two attributes of one item", &bench_partiql_update,
     .accept = accept_partiql},
    {"partiql-batch", "read --rows items, at most 25, a statement each", &bench_partiql_batch,
     .accept = accept_partiql},
    {"partiql-transaction", "update two items in one transaction", &bench_partiql_transaction,
     .accept = accept_partiql},
    {"scan", "read the table once in pages of --rows, in --segments", &bench_scan,
     .once_through = true, .before = prepare_scan, .after = verify_scan},
    {"scan-page", "scan --rows items from anywhere in the table", &bench_scan_page,
     .accept = accept_page},
    {"scan-filter", "the same, keeping a tenth of them", &bench_filter_scan, .accept = accept_page},
    {"stream", "read the stream over and over, --rows records at a time (with --stream)",
     &bench_stream, .accept = accept_stream, .before = bench_open_stream},
    {"mixed", "reads, writes, deletes, queries and transactions (with --indexes)", &bench_mixed,
     .accept = accept_mixed},
    {"ycsb-a", "50% get, 50% update", &bench_get, &bench_update, 50, .keys = KEYS_ZIPF},
    {"ycsb-b", "95% get, 5% update", &bench_get, &bench_update, 5, .keys = KEYS_ZIPF},
    {"ycsb-c", "100% get", &bench_get, .keys = KEYS_ZIPF},
    {"ycsb-d", "95% get, 5% insert", &bench_get, &bench_insert, 5, .keys = KEYS_LATEST},
    {"ycsb-e", "95% query of 1 to --rows items, 5% insert", &bench_short_query, &bench_insert, 5,
     .keys = KEYS_ZIPF, .accept = accept_query},
    {"ycsb-f", "50% get, 50% get and then update", &bench_get, &bench_read_modify_write, 50,
     .keys = KEYS_ZIPF},
    {0},
};

const struct bench_workload *bench_workload_find(const char *name)
{
    for (const struct bench_workload *workload = bench_workloads; workload->name; workload++) {
        if (strcmp(workload->name, name) == 0)
            return workload;
    }
    return NULL;
}
