/* partiql.c - operations in PartiQL. */
#include <inttypes.h>

#include "cli/bench/dataset_json.h"
#include "cli/bench/operations.h"

/* Neither a table's name nor the dataset has a character that either language would escape. */
#define TABLE "\\\"%s\\\""
#define WHERE_KEY " WHERE pk = ? AND sk = ?\",\"Parameters\":["

/* Ends the parameters. */
static void write_key_parameters(struct bench_operation *operation, uint64_t item)
{
    const struct dataset *dataset = &operation->run->plan->dataset;
    char room[DATASET_KEY_BYTES];
    buffer_printf(&operation->body, "{\"S\":\"%.*s\"},{\"N\":\"%" PRIu64 "\"}]",
                  BYTES_ARG(dataset_partition_key(dataset, item, room)),
                  dataset_sort_key(dataset, item));
}

/* Each fills in an open object, and closes it. */
typedef void statement_writer(struct bench_operation *operation, uint64_t item);

static void write_select(struct bench_operation *operation, uint64_t item)
{
    buffer_printf(&operation->body, "\"Statement\":\"SELECT * FROM " TABLE WHERE_KEY,
                  operation->run->plan->table);
    write_key_parameters(operation, item);
    bench_close_read(operation);
}

static void write_update(struct bench_operation *operation, uint64_t item)
{
    struct bench_run *run = operation->run;
    uint64_t stamp = dataset_new_stamp(&run->random);
    buffer_printf(&operation->body,
                  "\"Statement\":\"UPDATE " TABLE " SET stamp = ? SET fill = ?" WHERE_KEY
                  "{\"N\":\"%" PRIu64 "\"},{\"S\":\"%.*s\"},",
                  run->plan->table, stamp,
                  BYTES_ARG(dataset_fill(&run->plan->dataset, item, stamp)));
    write_key_parameters(operation, item);
    json_close(&operation->body, '}');
}

static void write_one(struct bench_operation *operation, statement_writer *write_statement)
{
    operation->item = bench_choose_item(operation);
    bench_begin_request(operation, "ExecuteStatement");
    write_statement(operation, operation->item);
}

static void write_several(struct bench_operation *operation, const char *action, const char *list,
                          statement_writer *write_statement)
{
    struct buffer *out = bench_begin_request(operation, action);
    json_put_open(out, list, '[');
    for (size_t i = 0; i < operation->batch_count; i++) {
        json_open(out, '{');
        write_statement(operation, operation->batch[i]);
    }
    buffer_append(out, BYTES("]}"));
}

static void begin_select(struct bench_operation *operation)
{
    write_one(operation, write_select);
}

static void begin_update(struct bench_operation *operation)
{
    write_one(operation, write_update);
}

static void begin_batch(struct bench_operation *operation)
{
    bench_choose_batch(operation, BENCH_STATEMENTS_MAX);
    write_several(operation, "BatchExecuteStatement", "Statements", write_select);
}

static void begin_transaction(struct bench_operation *operation)
{
    bench_choose_batch(operation, 2);
    write_several(operation, "ExecuteTransaction", "TransactStatements", write_update);
}

const struct bench_operation_kind bench_select = {begin_select, bench_check_page};
const struct bench_operation_kind bench_partiql_update = {begin_update, NULL};
const struct bench_operation_kind bench_partiql_batch = {begin_batch, bench_check_responses};
const struct bench_operation_kind bench_partiql_transaction = {begin_transaction, NULL};
