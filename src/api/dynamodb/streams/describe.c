/* ListStreams and DescribeStream. */
#include "api/dynamodb/streams/streams.h"

#include <stdlib.h>

#include "api/dynamodb/streams/names.h"
#include "api/dynamodb/tables/key_definition.h"
#include "api/dynamodb/tables/lookup.h"
#include "api/dynamodb/tables/options.h"
#include "router/tables.h"

enum {
    PAGE_MAX = 100 /* streams, or shards */
};

static int stream_order(const void *left, const void *right)
{
    const struct stream_name *a = left, *b = right;
    int order = bytes_compare(a->table, b->table);
    return order ? order : bytes_compare(a->label, b->label);
}

static void put_names(struct buffer *out, struct stream_name name)
{
    json_put_text(out, "StreamArn", stream_arn(out->arena, name));
    json_put_string(out, "TableName", name.table);
    json_put_string(out, "StreamLabel", name.label);
}

static enum status find_sorted(struct work *work, bytes_t table_name, struct stream_name **out,
                               size_t *count)
{
    const struct stream_name *found;
    const struct table *table;
    TRY(streams_list(work, table_name, &found, count));
    if (*count == 0 && table_name.size > 0)
        return lookup_explain(work->scope, table_name, tables_load(work, table_name, &table));
    *out = ARENA_NEW(&work->scope->arena, struct stream_name, *count);
    for (size_t i = 0; i < *count; i++)
        (*out)[i] = found[i];
    qsort(*out, *count, sizeof **out, stream_order);
    return ST_OK;
}

enum status list_streams(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    struct param table = param_get(&request, "TableName", JSON_STRING);
    bytes_t table_name = param_table_name(&table);
    size_t limit = param_get_limit(&request, PAGE_MAX), count, at = 0;
    struct stream_name after = {BYTES(""), BYTES("")}, *streams = NULL;
    const struct json *start = param_get(&request, "ExclusiveStartStreamArn", JSON_STRING).json;
    TRY(checks_verdict(&checks));
    if (start)
        TRY(stream_arn_check(checks.scope, start->string, &after));

    TRY(find_sorted(call->work, table_name, &streams, &count));
    while (at < count && stream_order(&streams[at], &after) <= 0)
        at++;
    size_t end = LEAST(count, at + limit);
    json_put_open(call->reply, "Streams", '[');
    for (; at < end; at++) {
        json_open(call->reply, '{');
        put_names(call->reply, streams[at]);
        json_close(call->reply, '}');
    }
    json_close(call->reply, ']');
    if (end < count)
        json_put_text(call->reply, "LastEvaluatedStreamArn",
                      stream_arn(&checks.scope->arena, streams[end - 1]));
    return ST_OK;
}

static enum status write_shard(struct api_call *call, const struct table *log, uint32_t shard)
{
    struct buffer *out = call->reply;
    struct stream_bounds bounds;
    char room[SEQUENCE_NUMBER_SIZE];
    TRY(stream_bounds(call->work, log, shard, false, &bounds));
    json_open(out, '{');
    json_put_text(out, "ShardId", shard_id(out->arena, log, shard));
    json_put_open(out, "SequenceNumberRange", '{');
    json_put_string(out, "StartingSequenceNumber", sequence_number(shard, bounds.first, room));
    if (log->definition.stream.closed_us > 0)
        json_put_string(out, "EndingSequenceNumber",
                        sequence_number(shard, GREATEST(bounds.first, bounds.next - 1), room));
    json_close(out, '}');
    json_close(out, '}');
    return ST_OK;
}

static enum status find_status(struct work *work, struct stream_name name, const struct table *log,
                               const char **out)
{
    *out = "DISABLED";
    if (log->definition.stream.closed_us > 0)
        return ST_OK;
    const struct table *table;
    enum status status = tables_load(work, name.table, &table);
    bool fed = status == ST_OK && bytes_equal(table->definition.stream.label, name.label);
    *out = fed ? "ENABLED" : "DISABLING";
    return status == ST_NOT_FOUND ? ST_OK : status;
}

enum status describe_stream(struct api_call *call)
{
    static const char *const filters[] = {"CHILD_SHARDS", NULL};
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct param arn = param_need(&request, "StreamArn", JSON_STRING);
    size_t limit = param_get_limit(&request, PAGE_MAX);
    bytes_t after = json_text(param_get(&request, "ExclusiveStartShardId", JSON_STRING).json);
    struct param filter = param_get(&request, "ShardFilter", JSON_OBJECT);
    bool children_only = param_get_choice(&filter, "Type", filters, -1) == 0;
    TRY(checks_verdict(&checks));

    struct stream_name name;
    const struct table *log;
    const char *status;
    TRY(stream_arn_check(scope, arn.json->string, &name));
    TRY(stream_named(call->work, name, true, &log));
    TRY(find_status(call->work, name, log, &status));

    struct buffer *out = call->reply;
    json_put_open(out, "StreamDescription", '{');
    put_names(out, name);
    json_put_text(out, "StreamStatus", status);
    json_put_text(out, "StreamViewType", stream_view_name(log->definition.stream.view));
    time_put(out, "CreationRequestDateTime", log->created_us);
    key_definition_put(out, &log->definition.owner_key);

    /* Shards never split, so none is another's child. */
    uint32_t count = children_only ? 0 : log->definition.stream.shard_count, shard = 0;
    while (shard < count && !bytes_less(after, bytes_of(shard_id(&scope->arena, log, shard))))
        shard++;
    json_put_open(out, "Shards", '[');
    for (size_t end = LEAST(count, shard + limit); shard < end; shard++)
        TRY(write_shard(call, log, shard));
    json_close(out, ']');
    if (shard < count)
        json_put_text(out, "LastEvaluatedShardId", shard_id(&scope->arena, log, shard - 1));
    json_close(out, '}');
    return ST_OK;
}
