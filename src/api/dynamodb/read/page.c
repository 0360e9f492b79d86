#include "api/dynamodb/read/page.h"

#include "api/dynamodb/request/table_name.h"
#include "item/legacy.h"
#include "item/value_json.h"

static const char *const selections[] = {"SPECIFIC_ATTRIBUTES", "COUNT", "ALL_ATTRIBUTES",
                                         "ALL_PROJECTED_ATTRIBUTES", NULL};

enum status page_begin(struct page *page, struct api_call *call, const struct param *request)
{
    *page = (struct page){.call = call, .reader.work = call->work};
    TRY(table_name_read(request, &page->table_name));
    page->selection =
        (enum selection)param_get_choice(request, "Select", selections, SELECT_DEFAULT);
    struct param index = param_get(request, "IndexName", JSON_STRING);
    param_resource_name(&index);
    page->index_name = json_text(index.json);
    page->capacity = capacity_read(request);
    page->reader.consistent = param_get_flag(request, "ConsistentRead");
    page->has_start = param_get(request, "ExclusiveStartKey", JSON_OBJECT).json != NULL;
    return ST_OK;
}

enum status page_read_plain(struct page *page, const char *filter_member)
{
    struct scope *scope = page->call->work->scope;
    const struct json *request = page->call->request;
    TRY(legacy_filter(scope, filter_member, json_get(request, filter_member),
                      json_get(request, "ConditionalOperator"), &page->reader.filter));
    TRY(legacy_attributes_to_get(scope, json_get(request, "AttributesToGet"), &page->projection));
    if (!page->has_start)
        return ST_OK;
    enum status status =
        item_from_json(scope, json_get(request, "ExclusiveStartKey"), &page->start);
    if (status == ST_INVALID)
        return fail(scope, status, "The provided starting key is invalid: %s", scope->error);
    return status;
}

static enum status check_selection(const struct page *page)
{
    struct scope *scope = page->call->work->scope;
    if (page->selection == SELECT_SPECIFIC_ATTRIBUTES && !page->projection)
        return fail(scope, ST_INVALID,
                    "Must specify the AttributesToGet or ProjectionExpression when choosing to get "
                    "SPECIFIC_ATTRIBUTES");
    if (page->projection && page->selection != SELECT_SPECIFIC_ATTRIBUTES &&
        page->selection != SELECT_DEFAULT)
        return fail(scope, ST_INVALID, "Cannot specify the %s when choosing to get %s",
                    json_get(page->call->request, "AttributesToGet") ? "AttributesToGet"
                                                                     : "ProjectionExpression",
                    page->selection == SELECT_COUNT ? "only the Count"
                                                    : selections[page->selection]);
    if (page->selection == SELECT_ALL_PROJECTED_ATTRIBUTES && page->index_name.size == 0)
        return fail(scope, ST_INVALID,
                    "ALL_PROJECTED_ATTRIBUTES can be used only when Querying using an IndexName");
    return ST_OK;
}

enum status page_read_expressions(struct page *page, struct expressions *expressions)
{
    if (expressions->placeholders) {
        TRY(expressions_condition(expressions, "FilterExpression", &page->reader.filter));
        TRY(expressions_projection(expressions, &page->projection));
        TRY(expressions_end(expressions));
    }
    return check_selection(page);
}

enum status page_open_source(struct page *page)
{
    struct scope *scope = page->call->work->scope;
    struct source *source = &page->reader.source;
    TRY(source_open(page->call, page->table_name, source));
    TRY(source_use_index(page->call, page->index_name, source));
    if (source_is_index(source) && !source->local && page->reader.consistent)
        return fail(scope, ST_INVALID,
                    "Consistent reads are not supported on global secondary indexes");
    if (!page->has_start)
        return ST_OK;
    return source_start_key(scope, source, page->start.attributes, &page->reader.after);
}

enum status page_answer(struct page *page)
{
    struct reader *reader = &page->reader;
    struct buffer *reply = page->call->reply;
    struct buffer scratch = {.arena = &reader->work->scope->arena};
    bool lists_items = page->selection != SELECT_COUNT;
    if (lists_items)
        json_put_open(reply, "Items", '[');
    size_t count = 0;
    for (;; count++) {
        struct scanned found;
        TRY(reader_next(reader, &found));
        if (!item_exists(found.item))
            break;
        if (lists_items)
            projection_to_json(reply, page->projection, found.item.attributes, &scratch);
    }
    if (lists_items)
        json_close(reply, ']');
    json_put_unsigned(reply, "Count", count);
    json_put_unsigned(reply, "ScannedCount", reader->scanned_count);
    if (item_exists(reader->last.item))
        source_put_last_key(reply, &reader->source, reader->last.item.attributes);
    reader_charge(reader, &page->capacity);
    capacity_put(reply, &page->capacity);
    return ST_OK;
}
