#include "api/dynamodb/read/listing.h"

#include "api/dynamodb/request/table_name.h"
#include "item/legacy.h"
#include "item/value_json.h"

static const char *const selections[] = {"SPECIFIC_ATTRIBUTES", "COUNT", "ALL_ATTRIBUTES",
                                         "ALL_PROJECTED_ATTRIBUTES", NULL};

enum status listing_begin(struct listing *listing, struct api_call *call,
                          const struct param *request)
{
    *listing = (struct listing){.call = call, .reader.work = call->work};
    TRY(table_name_read(request, &listing->table_name));
    listing->selection =
        (enum selection)param_get_choice(request, "Select", selections, SELECT_DEFAULT);
    struct param index = param_get(request, "IndexName", JSON_STRING);
    param_resource_name(&index);
    listing->index_name = json_text(index.json);
    listing->capacity = capacity_read(request);
    listing->reader.consistent = param_get_flag(request, "ConsistentRead");
    listing->has_start = param_get(request, "ExclusiveStartKey", JSON_OBJECT).json != NULL;
    return ST_OK;
}

enum status listing_read_plain(struct listing *listing, const char *filter_member)
{
    struct scope *scope = listing->call->work->scope;
    const struct json *request = listing->call->request;
    TRY(legacy_filter(scope, filter_member, json_get(request, filter_member),
                      json_get(request, "ConditionalOperator"), &listing->reader.filter));
    TRY(legacy_attributes_to_get(scope, json_get(request, "AttributesToGet"),
                                 &listing->projection));
    if (!listing->has_start)
        return ST_OK;
    enum status status =
        item_from_json(scope, json_get(request, "ExclusiveStartKey"), &listing->start);
    if (status == ST_INVALID)
        return fail(scope, status, "The provided starting key is invalid: %s", scope->error);
    return status;
}

static enum status check_selection(const struct listing *listing)
{
    struct scope *scope = listing->call->work->scope;
    if (listing->selection == SELECT_SPECIFIC_ATTRIBUTES && !listing->projection)
        return fail(scope, ST_INVALID,
                    "Must specify the AttributesToGet or ProjectionExpression when choosing to get "
                    "SPECIFIC_ATTRIBUTES");
    if (listing->projection && listing->selection != SELECT_SPECIFIC_ATTRIBUTES &&
        listing->selection != SELECT_DEFAULT)
        return fail(scope, ST_INVALID, "Cannot specify the %s when choosing to get %s",
                    json_get(listing->call->request, "AttributesToGet") ? "AttributesToGet"
                                                                        : "ProjectionExpression",
                    listing->selection == SELECT_COUNT ? "only the Count"
                                                       : selections[listing->selection]);
    if (listing->selection == SELECT_ALL_PROJECTED_ATTRIBUTES && listing->index_name.size == 0)
        return fail(scope, ST_INVALID,
                    "ALL_PROJECTED_ATTRIBUTES can be used only when Querying using an IndexName");
    return ST_OK;
}

enum status listing_read_expressions(struct listing *listing, struct expressions *expressions)
{
    if (expressions->placeholders) {
        TRY(expressions_condition(expressions, "FilterExpression", &listing->reader.filter));
        TRY(expressions_projection(expressions, &listing->projection));
        TRY(expressions_end(expressions));
    }
    return check_selection(listing);
}

static enum status fit_to_index(struct scope *scope, struct listing *listing)
{
    struct reader *reader = &listing->reader;
    const struct source *source = &reader->source;
    const struct index *index = source->index;
    if (!index->local && reader->consistent)
        return fail(scope, ST_INVALID,
                    "Consistent reads are not supported on global secondary indexes");
    reader->fetches = listing->selection == SELECT_ALL_ATTRIBUTES && !index->projects_all;
    if (!index->local && reader->fetches)
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Select type ALL_ATTRIBUTES is not supported for global "
                                      "secondary index %.*s because its projection type is not ALL",
                    BYTES_ARG(index->name));
    if (listing->projection)
        TRY(source_needs_table(scope, source, projection_paths(listing->projection),
                               &reader->fetches));
    if (index->local && reader->filter &&
        source_lacks(&scope->arena, source, condition_paths(reader->filter)))
        reader->fetches = true;
    return ST_OK;
}

enum status listing_open_source(struct listing *listing)
{
    struct scope *scope = listing->call->work->scope;
    struct source *source = &listing->reader.source;
    TRY(source_open(listing->call, listing->table_name, source));
    TRY(source_use_index(listing->call, listing->index_name, source));
    if (source->index)
        TRY(fit_to_index(scope, listing));
    if (!listing->has_start)
        return ST_OK;
    return source_start_key(scope, source, listing->start.attributes, &listing->reader.after);
}

enum status listing_answer(struct listing *listing)
{
    struct reader *reader = &listing->reader;
    struct buffer *reply = listing->call->reply;
    struct buffer scratch = {.arena = &reader->work->scope->arena};
    bool lists_items = listing->selection != SELECT_COUNT;
    bool shows_fetched = listing->projection || listing->selection == SELECT_ALL_ATTRIBUTES;
    if (listing->projection)
        reader->projection_weight =
            STEP_WEIGHT * (size_t)projection_paths(listing->projection)->count;
    if (lists_items)
        json_put_open(reply, "Items", '[');
    size_t count = 0;
    for (;; count++) {
        struct scanned found;
        TRY(reader_next(reader, &found));
        if (!item_exists(found.item))
            break;
        struct item shown = shows_fetched ? found.item : reader->last.item;
        if (lists_items)
            projection_to_json(reply, listing->projection, shown.attributes, &scratch);
    }
    if (lists_items)
        json_close(reply, ']');
    json_put_unsigned(reply, "Count", count);
    json_put_unsigned(reply, "ScannedCount", reader->scanned_count);
    if (item_exists(reader->last.item))
        source_put_last_key(reply, &reader->source, reader->last.item.attributes);
    reader_charge(reader, &listing->capacity);
    capacity_put(reply, &listing->capacity);
    return ST_OK;
}
