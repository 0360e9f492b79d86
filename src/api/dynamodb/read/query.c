#include "api/dynamodb/read/listing.h"
#include "api/dynamodb/read/read.h"
#include "item/legacy.h"

#define NOT_SUPPORTED "Query key condition not supported"

static const struct expression_members members = {
    .legacy = {"AttributesToGet", "QueryFilter", "ConditionalOperator", "KeyConditions"},
    .expressions = {"ProjectionExpression", "FilterExpression", "KeyConditionExpression"},
    .valued = {"FilterExpression", "KeyConditionExpression"}};

static enum status read_members(struct listing *listing, struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    TRY(listing_begin(listing, call, &request));
    struct param limit = param_get(&request, "Limit", JSON_INTEGER);
    if (limit.json && limit.json->integer < 1)
        checks_refuse_at(&checks, "Limit", "Member must have value greater than or equal to 1");
    listing->reader.limit = json_unsigned(limit.json);
    struct param forward = param_get(&request, "ScanIndexForward", JSON_BOOLEAN);
    listing->reader.reverse = forward.json && !forward.json->boolean;
    return checks_verdict(&checks);
}

static enum status read_conditions(struct listing *listing, struct key_condition *out)
{
    struct scope *scope = listing->call->work->scope;
    struct expressions expressions;
    TRY(expressions_begin(scope, listing->call->request, &members, &expressions));
    TRY(listing_read_plain(listing, "QueryFilter"));
    const struct json *text = expressions_text(&expressions, "KeyConditionExpression");
    TRY(text
            ? key_condition_parse(scope, expressions.placeholders, text->string, out)
            : legacy_key_conditions(scope, json_get(listing->call->request, "KeyConditions"), out));
    return listing_read_expressions(listing, &expressions);
}

static enum status refuse_missing(struct scope *scope, const struct key_attribute *attribute)
{
    return fail(scope, ST_INVALID, "Query condition missed key schema element: %.*s",
                BYTES_ARG(attribute->name));
}

/* `terms` are by their attributes' positions in the key. */
static enum status check_sort_terms(struct scope *scope, const struct key_schema *key,
                                    const struct key_term *const *terms)
{
    size_t loose = key->partition_count;
    while (loose < key->count && terms[loose] && terms[loose]->comparison == KEY_EQUAL)
        loose++;
    for (size_t i = loose + 1; i < key->count; i++) {
        if (terms[i])
            return fail(scope, ST_INVALID,
                        "RANGE key attributes %.*s must have equality conditions specified in the "
                        "query because a condition is present on key attribute %.*s",
                        BYTES_ARG(key->attributes[loose].name), BYTES_ARG(key->attributes[i].name));
    }
    return ST_OK;
}

/* A table with Cleave's extensions takes any condition on any of its key's attributes. */
static enum status check_terms(struct scope *scope, const struct source *source,
                               const struct key_condition *condition)
{
    const struct key_schema *key = source->key;
    bool extended = source->table->settings.extended;
    const struct key_term *terms[KEY_ATTRIBUTES_MAX + 1] = {0};
    for (size_t i = 0; i < condition->count; i++)
        terms[key_position(key, condition->terms[i].name)] = &condition->terms[i];
    const struct key_term *stranger = terms[key->count];
    if (extended && stranger)
        return fail(scope, ST_INVALID, NOT_SUPPORTED ": %.*s is not an attribute of the key",
                    BYTES_ARG(stranger->name));
    if (extended)
        return ST_OK;
    if (condition->count > 2 && key->count <= 2)
        return fail(scope, ST_INVALID, "Conditions can be of length 1 or 2 only");
    for (size_t i = 0; i < key->partition_count; i++) {
        if (!terms[i])
            return refuse_missing(scope, &key->attributes[i]);
        if (terms[i]->comparison != KEY_EQUAL)
            return fail(scope, ST_INVALID, NOT_SUPPORTED);
    }
    for (size_t i = key->partition_count; stranger && i < key->count; i++) {
        if (!terms[i])
            return refuse_missing(scope, &key->attributes[i]);
    }
    return stranger ? fail(scope, ST_INVALID, NOT_SUPPORTED) : check_sort_terms(scope, key, terms);
}

static enum status check_start(struct scope *scope, const struct reader *reader)
{
    const struct key_box *box = reader->plan.steps->boxes;
    size_t miss = reader->after.size ? key_box_first_miss(box, reader->after) : box->count;
    if (miss == box->count)
        return ST_OK;
    return fail(scope, ST_INVALID, "The provided starting key %s",
                miss < reader->source.key->partition_count
                    ? "is outside query boundaries based on provided conditions"
                    : "does not match the range key predicate");
}

static enum status check_filter(const struct listing *listing)
{
    const struct key_schema *key = listing->reader.source.key;
    for (size_t i = 0; listing->reader.filter && i < key->count; i++) {
        if (condition_mentions(listing->reader.filter, key->attributes[i].name))
            return fail(
                listing->call->work->scope, ST_INVALID,
                "%s can only contain non-primary key attributes: Primary key attribute: %.*s",
                json_get(listing->call->request, "QueryFilter") ? "QueryFilter"
                                                                : "Filter Expression",
                BYTES_ARG(key->attributes[i].name));
    }
    return ST_OK;
}

enum status run_query(struct api_call *call)
{
    struct scope *scope = call->work->scope;
    struct listing listing;
    struct reader *reader = &listing.reader;
    struct key_condition condition;
    TRY(read_members(&listing, call));
    TRY(read_conditions(&listing, &condition));
    enum status opened = listing_open_source(&listing);
    if (condition.count == 0 &&
        (opened == ST_OK ? !reader->source.table->settings.extended : opened == ST_NOT_FOUND))
        return fail(
            scope, ST_INVALID,
            "Either the KeyConditions or KeyConditionExpression parameter must be specified "
            "in the request.");
    TRY(opened);
    TRY(check_terms(scope, &reader->source, &condition));
    struct partiql_alternative terms = {condition.terms, condition.count};
    TRY(key_plan_make(scope, reader->source.key, &terms, 1, &reader->plan));
    TRY(check_start(scope, reader));
    TRY(check_filter(&listing));
    TRY(reader_limit_fanout(reader));
    return listing_answer(&listing);
}
