/* GetShardIterator and GetRecords. */
#include "api/dynamodb/streams/streams.h"

#include <inttypes.h>

#include "api/dynamodb/request/table_name.h"
#include "api/dynamodb/streams/names.h"
#include "item/value_json.h"

#define ITERATOR_LIFE_US (SECOND_US * 60 * 15)

enum {
    RECORDS_IN_PAGE_MAX = 1000
};

enum start {
    START_AFTER,
    START_LATEST,
    START_AT,
    START_OLDEST,
};

static const char *const start_names[] = {"AFTER_SEQUENCE_NUMBER", "LATEST", "AT_SEQUENCE_NUMBER",
                                          "TRIM_HORIZON", NULL};

static enum status refuse_trimmed(struct api_call *call)
{
    call->error_name = "TrimmedDataAccessException";
    return fail(call->work->scope, ST_NOT_FOUND,
                "The operation attempted to read past the oldest stream record in a shard");
}

static void put_iterator(struct api_call *call, const char *member, struct iterator iterator)
{
    iterator.issued_us = work_wall_us(call->work);
    json_put_text(call->reply, member, iterator_text(&call->work->scope->arena, &iterator));
}

static enum status place(struct api_call *call, const struct table *log, enum start start,
                         const struct json *number, struct iterator *iterator)
{
    struct scope *scope = call->work->scope;
    if ((start == START_AT || start == START_AFTER) != (number != NULL))
        return fail(scope, ST_INVALID,
                    number ? "SequenceNumber cannot be specified with ShardIteratorType %s"
                           : "Must specify a SequenceNumber for ShardIteratorType %s",
                    start_names[start]);
    /* The log catches up, so that a new reader finds every write that has been acknowledged. */
    struct stream_bounds bounds;
    TRY(stream_bounds(call->work, log, iterator->shard, true, &bounds));
    iterator->record = start == START_LATEST ? bounds.next : OLDEST_RECORD;
    if (!number)
        return ST_OK;
    if (!sequence_number_read(number->string, iterator->shard, &iterator->record) ||
        iterator->record > bounds.next)
        return fail(scope, ST_INVALID, "Invalid SequenceNumber: it is not one of this shard's");
    iterator->record += start == START_AFTER;
    return iterator->record < bounds.first ? refuse_trimmed(call) : ST_OK;
}

enum status get_shard_iterator(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct param arn = param_need(&request, "StreamArn", JSON_STRING);
    struct param shard = param_need(&request, "ShardId", JSON_STRING);
    struct param type = param_need(&request, "ShardIteratorType", JSON_STRING);
    enum start start = param_choice(&type, start_names, START_OLDEST);
    struct param number = param_get(&request, "SequenceNumber", JSON_STRING);
    TRY(checks_verdict(&checks));

    struct iterator iterator = {0};
    const struct table *log;
    TRY(stream_arn_check(scope, arn.json->string, &iterator.stream));
    TRY(stream_named(call->work, iterator.stream, false, &log));
    if (!shard_id_read(&scope->arena, shard.json->string, log, &iterator.shard))
        return fail(scope, ST_NOT_FOUND, "Requested resource not found: Shard does not exist");
    TRY(place(call, log, start, number.json, &iterator));
    put_iterator(call, "ShardIterator", iterator);
    return ST_OK;
}

static void put_image(struct buffer *out, bytes_t name, struct item item)
{
    if (item_exists(item)) {
        json_write_name(out, name);
        attributes_to_json(out, item.attributes);
    }
}

static void write_record(struct buffer *out, const struct table *log, const struct iterator *at,
                         const struct stream_record *record)
{
    static const char *const events[] = {
        [STREAM_INSERT] = "INSERT", [STREAM_MODIFY] = "MODIFY", [STREAM_REMOVE] = "REMOVE"};
    char room[SEQUENCE_NUMBER_SIZE];
    json_open(out, '{');
    json_write_name(out, BYTES("eventID"));
    buffer_printf(out, "\"%016" PRIx64 "%02" PRIx32 "%014" PRIx64 "\"", log->id, at->shard,
                  at->record);
    json_put_text(out, "eventName", events[record->event]);
    json_write_raw(out, BYTES("\"eventVersion\":\"1.1\",\"eventSource\":\"aws:dynamodb\","
                              "\"awsRegion\":\"" ARN_REGION "\""));
    if (record->expired)
        json_write_raw(out, BYTES("\"userIdentity\":{\"Type\":\"Service\","
                                  "\"PrincipalId\":\"dynamodb.amazonaws.com\"}"));
    json_put_open(out, "dynamodb", '{');
    json_put_unsigned(out, "ApproximateCreationDateTime", record->created_us / SECOND_US);
    put_image(out, BYTES("Keys"), record->keys);
    put_image(out, BYTES("NewImage"), record->after);
    put_image(out, BYTES("OldImage"), record->before);
    json_put_string(out, "SequenceNumber", sequence_number(at->shard, at->record, room));
    json_put_unsigned(out, "SizeBytes",
                      record->keys.size + record->after.size + record->before.size);
    json_put_text(out, "StreamViewType", stream_view_name(log->definition.stream.view));
    json_close(out, '}');
    json_close(out, '}');
}

static enum status read_page(struct api_call *call, const struct table *log, size_t limit,
                             struct iterator *iterator, struct stream_page *page)
{
    bool oldest = iterator->record == OLDEST_RECORD;
    for (unsigned attempt = 0;; attempt++) {
        if (oldest) {
            struct stream_bounds bounds;
            TRY(stream_bounds(call->work, log, iterator->shard, false, &bounds));
            iterator->record = bounds.first;
        }
        TRY(stream_read(call->work, log, iterator->shard, iterator->record, limit, page));
        if (!page->trimmed)
            return ST_OK;
        if (!oldest || !work_back_off(call->work, attempt))
            return refuse_trimmed(call);
    }
}

enum status get_records(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    struct param text = param_need(&request, "ShardIterator", JSON_STRING);
    size_t limit = param_get_limit(&request, RECORDS_IN_PAGE_MAX);
    TRY(checks_verdict(&checks));

    struct iterator iterator;
    const struct table *log;
    if (!iterator_read(text.json->string, &iterator))
        return fail(scope, ST_INVALID, "Invalid ShardIterator");
    if (work_wall_us(call->work) > iterator.issued_us + ITERATOR_LIFE_US) {
        call->error_name = "ExpiredIteratorException";
        return fail(scope, ST_INVALID, "The shard iterator has expired: it lasts 15 minutes");
    }
    TRY(stream_named(call->work, iterator.stream, false, &log));
    if (iterator.shard >= log->definition.stream.shard_count)
        return fail(scope, ST_INVALID, "Invalid ShardIterator");

    struct stream_page page;
    TRY(read_page(call, log, limit, &iterator, &page));
    json_put_open(call->reply, "Records", '[');
    for (size_t i = 0; i < page.count; i++, iterator.record++)
        write_record(call->reply, log, &iterator, &page.records[i]);
    json_close(call->reply, ']');
    if (!page.ended)
        put_iterator(call, "NextShardIterator", iterator);
    return ST_OK;
}
