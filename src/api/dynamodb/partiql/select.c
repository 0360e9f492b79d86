#include "api/dynamodb/partiql/select.h"

#include "api/dynamodb/partiql/explain.h"
#include "api/dynamodb/partiql/top.h"
#include "item/value_json.h"

struct select {
    const struct statement *statement;
    const struct select_options *options;
    struct ordering ordering;
    struct reader reader;
    struct cursor cursor; /* where the page starts and, once it is read, where the next does */
    bool more;
    struct buffer *items; /* or NULL if they are only counted */
};

static uint64_t items_left(const struct select *select)
{
    return select->statement->parsed.limit - select->cursor.returned;
}

static enum status check_extensions(struct scope *scope, const struct select *select)
{
    const struct statement *statement = select->statement;
    if (select->options->extended || statement->source.table->settings.extended)
        return ST_OK;
    const char *extension =
        partiql_extension(&statement->parsed, &statement->plan, &statement->key);
    if (!extension)
        return ST_OK;
    return fail(
        scope, ST_INVALID,
        "DynamoDB does not support %s. Cleave does in `cleave sql`, and on a table that has "
        "a cleave: tag",
        extension);
}

static struct branch paths_of(struct arena *arena, const struct partiql_column *columns,
                              size_t count)
{
    struct path *paths = ARENA_NEW(arena, struct path, count);
    for (size_t i = 0; i < count; i++)
        paths[i] = *columns[i].path;
    return count ? path_tree(arena, path_pointers(arena, paths, count), count) : (struct branch){0};
}

static enum status check_projected(struct scope *scope, const struct source *source,
                                   const struct branch *paths, const char *use)
{
    const char *lacking = source_lacks(&scope->arena, source, paths);
    if (!lacking)
        return ST_OK;
    return fail(scope, ST_INVALID,
                INVALID_PARAMETER
                "Secondary index %.*s does not project one or more %s attributes: %s",
                BYTES_ARG(source->index->name), use, lacking);
}

/* DynamoDB lets a scan of an index filter by what the index lacks, which is then always missing. */
static enum status fit_to_index(struct scope *scope, const struct statement *statement,
                                bool *fetches)
{
    const struct partiql_statement *parsed = &statement->parsed;
    const struct source *source = &statement->source;
    if (parsed->where && statement->plan.fixed >= source->key->partition_count &&
        !condition_is_disjunction(parsed->where))
        TRY(check_projected(scope, source, condition_paths(parsed->where), "filter"));
    struct branch paths = paths_of(&scope->arena, parsed->order, parsed->order_count);
    TRY(check_projected(scope, source, &paths, "ORDER BY"));
    paths = paths_of(&scope->arena, parsed->columns, parsed->column_count);
    return source_needs_table(scope, source, &paths, fetches);
}

static enum status prepare(struct work *work, struct select *select)
{
    const struct statement *statement = select->statement;
    const struct partiql_statement *parsed = &statement->parsed;
    struct scope *scope = work->scope;
    TRY(check_extensions(scope, select));
    if (select->options->token.size > 0)
        TRY(cursor_from_token(scope, statement, select->options->token, &select->cursor));
    select->ordering = ordering_of(&scope->arena, statement);

    struct reader *reader = &select->reader;
    *reader = (struct reader){.work = work,
                              .source = statement->source,
                              .reverse = select->ordering.reverse,
                              .consistent = statement->consistent,
                              .unpaged = select->ordering.sorted};
    if (statement->source.index)
        TRY(fit_to_index(scope, statement, &reader->fetches));
    TRY(key_plan_make(scope, statement->source.key, statement->plan.alternatives,
                      statement->plan.count, &reader->plan));
    reader->filter = statement->plan.filtered || statement->plan.count > 1 ? parsed->where : NULL;
    if (!select->ordering.sorted) {
        reader->after = select->cursor.key;
        reader->limit = select->options->limit;
        reader->items_wanted = parsed->limit == PARTIQL_NO_LIMIT ? 0 : items_left(select);
    }
    return ST_OK;
}

static void give(struct select *select, bytes_t attributes)
{
    if (select->items)
        attributes_to_json(select->items, attributes);
    select->cursor.returned++;
}

static enum status read_in_key_order(struct select *select)
{
    const struct partiql_statement *parsed = &select->statement->parsed;
    struct reader *reader = &select->reader;
    struct buffer selected = {.arena = &reader->work->scope->arena};
    while (items_left(select) > 0) {
        struct scanned found;
        TRY(reader_next(reader, &found));
        if (!item_exists(found.item))
            break;
        if (parsed->shape) {
            selected.size = 0;
            partiql_project(parsed, found.item.attributes, &selected);
        }
        give(select, parsed->shape ? buffer_bytes(&selected) : found.item.attributes);
    }
    select->more = item_exists(reader->last.item);
    select->cursor.key = reader->last.key;
    return ST_OK;
}

static enum status read_sorted(struct select *select)
{
    uint64_t limit = items_left(select);
    if (select->options->limit)
        limit = LEAST(limit, select->options->limit);
    struct top top;
    TRY(top_read(&select->reader, select->statement, &select->ordering, &select->cursor, limit,
                 &top));
    for (size_t i = 0; i < top.count; i++) {
        give(select, top.items[i]->attributes);
        select->cursor.key = top.items[i]->key;
        select->cursor.rank = top.items[i]->rank;
    }
    select->more = top.full;
    return ST_OK;
}

static enum status read_page(struct select *select)
{
    TRY(reader_limit_fanout(&select->reader));
    if (items_left(select) == 0)
        return ST_OK;
    TRY(select->ordering.sorted ? read_sorted(select) : read_in_key_order(select));
    select->more &= items_left(select) > 0;
    return ST_OK;
}

/* Runs the statement to its end, and keeps no item. A sort gives only its first page. */
static enum status analyze(struct buffer *out, struct select *select)
{
    struct reader *reader = &select->reader;
    uint64_t start_us = work_now_us(reader->work);
    TRY(reader_limit_fanout(reader));
    reader->trace = ARENA_NEW(&reader->work->scope->arena, struct trace, 1);
    reader->unpaged = true;
    if (items_left(select) > 0)
        TRY(select->ordering.sorted ? read_sorted(select) : read_in_key_order(select));
    explain_run(out, reader, select->cursor.returned, work_now_us(reader->work) - start_us);
    return ST_OK;
}

enum status select_answer(struct api_call *call, const struct statement *statement,
                          const struct select_options *options, struct capacity *capacity)
{
    enum partiql_explain explain = statement->parsed.explain;
    struct select select = {statement, options,
                            .items = explain == PARTIQL_RUN ? call->reply : NULL};
    TRY(prepare(call->work, &select));
    json_put_open(call->reply, "Items", '[');
    if (explain == PARTIQL_RUN)
        TRY(read_page(&select));
    else
        TRY(explain_plan(call->reply, statement, &select.ordering, &select.reader));
    if (explain == PARTIQL_EXPLAIN_ANALYZE)
        TRY(analyze(call->reply, &select));
    json_close(call->reply, ']');
    if (explain == PARTIQL_RUN && select.more)
        cursor_put_token(call->reply, statement, &select.cursor);
    reader_charge(&select.reader, capacity);
    return ST_OK;
}
