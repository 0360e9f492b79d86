#include <inttypes.h>

#include "api/dynamodb/read/listing.h"
#include "api/dynamodb/read/read.h"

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

static enum status read_members(struct listing *listing, struct api_call *call, struct segment *out)
{
    struct scope *scope = call->work->scope;
    struct checks checks = {.scope = scope};
    struct param request = param_root(&checks, call->request);
    TRY(listing_begin(listing, call, &request));
    struct param total = param_get(&request, "TotalSegments", JSON_INTEGER);
    param_range(&total, 1, SEGMENTS_MAX);
    struct param index = param_get(&request, "Segment", JSON_INTEGER);
    param_range(&index, 0, SEGMENTS_MAX - 1);
    struct param limit = param_get(&request, "Limit", JSON_INTEGER);
    param_range(&limit, 1, INT32_MAX);
    listing->reader.limit = json_unsigned(limit.json);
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
    struct listing listing;
    struct reader *reader = &listing.reader;
    struct segment segment;
    struct expressions expressions;
    TRY(read_members(&listing, call, &segment));
    TRY(expressions_begin(scope, call->request, &members, &expressions));
    TRY(listing_read_plain(&listing, "ScanFilter"));
    TRY(listing_read_expressions(&listing, &expressions));
    TRY(listing_open_source(&listing));
    TRY(check_start(scope, reader, segment));
    struct cleave_hash_range hashes = cleave_hash_part(segment.index, segment.total);
    reader->segment = segment.total > 1 ? &hashes : NULL;
    TRY(key_plan_make(scope, reader->source.key, &(struct partiql_alternative){0}, 1,
                      &reader->plan));
    return listing_answer(&listing);
}
