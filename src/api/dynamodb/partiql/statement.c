#include "api/dynamodb/partiql/statement.h"

#include "api/dynamodb/items/write_request.h"
#include "api/dynamodb/request/keys.h"

void statement_read(const struct param *object, struct statement *out)
{
    struct param text = param_need(object, "Statement", JSON_STRING);
    param_length(&text, 1, SIZE_MAX);
    struct param parameters = param_get(object, "Parameters", JSON_ARRAY);
    param_length(&parameters, 1, SIZE_MAX);
    *out = (struct statement){.text = json_text(text.json), .parameters = parameters.json};
    out->consistent = param_get_flag(object, "ConsistentRead");
    out->reports_failure = write_reports_failure(object);
}

enum status statement_parse(struct scope *scope, struct statement *statement)
{
    return partiql_parse(scope, statement->text, statement->parameters, &statement->parsed);
}

enum status statement_bind(struct api_call *call, struct statement *statement)
{
    struct scope *scope = call->work->scope;
    const struct partiql_statement *parsed = &statement->parsed;
    struct source *source = &statement->source;
    TRY(source_open(call, parsed->table, source));
    if (parsed->index.size > 0 && !definition_index(&source->table->definition, parsed->index))
        return fail(scope, ST_INVALID, "The table does not have the specified index");
    TRY(source_use_index(call, parsed->index, source));
    if (source_is_global(source) && statement->consistent)
        return fail(scope, ST_INVALID,
                    "Strongly consistent read is not supported on Global Secondary Indexes");
    bytes_t *names = ARENA_NEW(&scope->arena, bytes_t, source->key->count);
    for (size_t i = 0; i < source->key->count; i++)
        names[i] = source->key->attributes[i].name;
    statement->key = (struct partiql_key){names, source->key->count, source->key->partition_count};
    statement->plan = partiql_plan(&scope->arena, parsed->where, &statement->key);
    return ST_OK;
}

enum status statement_item_key(struct scope *scope, const struct statement *statement,
                               const char *operation, bytes_t *out)
{
    bytes_t attributes;
    if (statement->source.index ||
        partiql_single_key(scope, &statement->plan, &statement->key, &attributes) != ST_OK)
        return fail(scope, ST_INVALID,
                    "Select statements within %s must specify the primary key in the where clause.",
                    operation);
    const struct partiql_statement *parsed = &statement->parsed;
    if (parsed->explain != PARTIQL_RUN || parsed->limit != PARTIQL_NO_LIMIT)
        return fail(scope, ST_INVALID, "EXPLAIN and LIMIT are only for ExecuteStatement");
    return key_from_attributes(scope, statement->source.key, attributes, out);
}

enum status statement_to_write(struct scope *scope, const struct statement *statement,
                               struct write *out)
{
    const struct partiql_statement *parsed = &statement->parsed;
    static const enum write_kind kinds[] = {[PARTIQL_EXISTS] = WRITE_CHECK,
                                            [PARTIQL_INSERT] = WRITE_PUT,
                                            [PARTIQL_UPDATE] = WRITE_UPDATE,
                                            [PARTIQL_DELETE] = WRITE_DELETE};
    *out = (struct write){.kind = kinds[parsed->verb],
                          .update = parsed->update,
                          .wants_before = parsed->returning != PARTIQL_RETURN_NOTHING};
    if (parsed->verb == PARTIQL_INSERT) {
        out->item = parsed->item;
        TRY(write_check_size(scope, out));
    } else {
        bytes_t attributes;
        TRY(partiql_single_key(scope, &statement->plan, &statement->key, &attributes));
        out->item = item_of(attributes);
    }
    TRY(write_fit(scope, statement->source.table, out));
    return partiql_write_condition(scope, parsed, &statement->plan, &statement->key,
                                   &out->condition);
}

bytes_t statement_returned(struct arena *arena, const struct statement *statement,
                           const struct write *write)
{
    enum partiql_returning returning = statement->parsed.returning;
    if (returning == PARTIQL_RETURN_NOTHING)
        return BYTES("");
    bool old = returning == PARTIQL_RETURN_ALL_OLD || returning == PARTIQL_RETURN_MODIFIED_OLD;
    bytes_t attributes = old ? write->before.attributes : write->after.attributes;
    if (returning == PARTIQL_RETURN_ALL_OLD || returning == PARTIQL_RETURN_ALL_NEW)
        return attributes;
    struct buffer modified = {.arena = arena};
    update_report(write->update, attributes, &modified);
    return buffer_bytes(&modified);
}

bool statement_selects(struct arena *arena, const struct statement *statement, struct item item,
                       bytes_t *out)
{
    if (!item_exists(item) || !condition_holds(statement->parsed.where, item.attributes))
        return false;
    struct buffer projected = {.arena = arena};
    partiql_project(&statement->parsed, item.attributes, &projected);
    *out = buffer_bytes(&projected);
    return true;
}
