#include "cli/bench/stream.h"

#include "cli/bench/dataset_json.h"
#include "cli/bench/table_setup.h"

#define STREAMS "DynamoDBStreams_20120810."

static enum status find_start(struct scope *scope, struct client *client, bytes_t stream,
                              const struct json *shard, bytes_t *out)
{
    struct buffer body = {.arena = &scope->arena};
    json_open(&body, '{');
    json_put_string(&body, "StreamArn", stream);
    json_put_copy(&body, "ShardId", shard);
    json_put_text(&body, "ShardIteratorType", "TRIM_HORIZON");
    json_close(&body, '}');
    const struct json *reply;
    TRY(client_call(scope, client, STREAMS "GetShardIterator", buffer_bytes(&body), &reply));
    *out = json_text(json_get(reply, "ShardIterator"));
    return ST_OK;
}

enum status bench_open_stream(struct scope *scope, struct client *client, struct bench_run *run)
{
    const struct json *table, *reply;
    TRY(bench_describe_table(scope, client, run->plan->table, &table));
    bytes_t stream = json_text(json_get(table, "LatestStreamArn"));
    if (!stream.size)
        return fail(scope, ST_INVALID, "the table has no stream; give another --table");
    TRY(bench_ask(scope, client, STREAMS "DescribeStream", "StreamArn", stream, &reply));
    const struct json *shards = bench_member_list(json_get(reply, "StreamDescription"), "Shards");
    if (!json_count(shards))
        return fail(scope, ST_UNAVAILABLE, "the stream has no shards");
    run->stream_shard_count = shards->count;
    run->stream_starts = ARENA_NEW(&scope->arena, bytes_t, shards->count);
    for (size_t i = 0; i < shards->count; i++)
        TRY(find_start(scope, client, stream, &shards->children[i], &run->stream_starts[i]));
    return ST_OK;
}

static void begin_stream(struct bench_operation *operation)
{
    const struct bench_run *run = operation->run;
    size_t shard = (size_t)(operation - run->operations) % run->stream_shard_count;
    struct buffer *out = bench_begin_request(operation, STREAMS "GetRecords");
    json_put_unsigned(out, "Limit", run->plan->rows);
    json_write_name(out, BYTES("ShardIterator"));
    if (operation->position.size)
        json_write_raw(out, buffer_bytes(&operation->position));
    else
        json_write_string(out, run->stream_starts[shard]);
    json_close(out, '}');
}

static enum status check_stream(struct scope *scope, struct bench_operation *operation,
                                const struct json *reply)
{
    const struct json *records = bench_member_list(reply, "Records");
    operation->items = json_count(records);
    for (size_t i = 0; i < operation->items; i++) {
        const struct json *record = &records->children[i];
        uint64_t item;
        if (!bytes_equal(json_text(json_get(record, "eventName")), BYTES("REMOVE")))
            TRY(dataset_identify(scope, &operation->run->plan->dataset,
                                 json_get(json_get(record, "dynamodb"), "NewImage"), &item));
    }
    bench_keep_position(operation, operation->items ? json_get(reply, "NextShardIterator") : NULL);
    return ST_OK;
}

const struct bench_operation_kind bench_stream = {begin_stream, check_stream};
