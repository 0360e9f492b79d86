#include <inttypes.h>

#include "api/dynamodb/read/operations.h"
#include "api/dynamodb/read/page.h"

enum {
    SEGMENTS_MAX = 1000000
};

static const struct expression_members members = {
    .legacy = {"AttributesToGet", "ScanFilter", "ConditionalOperator"},
    .expressions = {"ProjectionExpression", "FilterExpression"},
    .valued = {"FilterExpression"}};

/* The whole table is segment 0 of 1. */
struct segment {
    uint32_t index;
    uint32_t total;
};

static enum status read_members(struct page *page, struct api_call *call, struct segment *out)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    TRY(page_begin(page, call, &request));
    struct param total = param_get(&request, "TotalSegments", JSON_INTEGER);
    param_range(&total, 1, SEGMENTS_MAX);
    struct param index = param_get(&request, "Segment", JSON_INTEGER);
    param_range(&index, 0, SEGMENTS_MAX - 1);
    struct param limit = param_get(&request, "Limit", JSON_INTEGER);
    param_range(&limit, 1, INT32_MAX);
    page->reader.limit = json_unsigned(limit.json);
    TRY(checks_verdict(&checks));

    if (index.json && !total.json)
        return fail(scope, ST_INVALID,
                    "The TotalSegments parameter is required but was not present in the request "
                    "when Segment parameter is present");
    if (total.json && !index.json)
        return fail(scope, ST_INVALID,
                    "The Segment parameter is required but was not present in the request when "
                    "parameter TotalSegments is present");
    *out = (struct segment){(uint32_t)json_unsigned(index.json),
                            total.json ? (uint32_t)json_unsigned(total.json) : 1};
    if (out->index >= out->total)
        return fail(scope, ST_INVALID,
                    "The Segment parameter is zero-based and must be less than parameter "
                    "TotalSegments: Segment: %" PRIu32 " is not less than TotalSegments: %" PRIu32,
                    out->index, out->total);
    return ST_OK;
}

static enum status check_start(struct scope *scope, const struct reader *reader,
                               struct segment segment)
{
    if (reader->after.size == 0)
        return ST_OK;
    bytes_t partition_key = cleave_key_prefix(reader->after, reader->source.key->partition_count);
    uint64_t hash = cleave_hash_key(&cleave_xxh3, partition_key);
    if (cleave_hash_part_index(hash, segment.total) == segment.index)
        return ST_OK;
    return fail(scope, ST_INVALID,
                "The provided starting key is invalid: Invalid ExclusiveStartKey. Please use "
                "ExclusiveStartKey with correct Segment. TotalSegments: %" PRIu32
                " Segment: %" PRIu32,
                segment.total, segment.index);
}

enum status run_scan(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct page page;
    struct reader *reader = &page.reader;
    struct segment segment;
    struct expressions expressions;
    TRY(read_members(&page, call, &segment));
    TRY(expressions_begin(scope, call->request, &members, &expressions));
    TRY(page_read_plain(&page, "ScanFilter"));
    TRY(page_read_expressions(&page, &expressions));
    TRY(page_open_source(&page));
    TRY(check_start(scope, reader, segment));
    struct cleave_hash_range hashes = cleave_hash_part(segment.index, segment.total);
    reader->segment = segment.total > 1 ? &hashes : NULL;
    TRY(key_plan_make(scope, reader->source.key, &(struct partiql_alternative){0}, 1,
                      &reader->plan));
    return page_answer(&page);
}
