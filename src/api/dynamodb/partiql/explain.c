#include "api/dynamodb/partiql/explain.h"

#include <inttypes.h>

static void put_typed(struct buffer *out, const char *name, const char *type, bytes_t text)
{
    json_put_open(out, name, '{');
    json_put_string(out, type, text);
    json_close(out, '}');
}

static void put_count(struct buffer *out, const char *name, uint64_t count)
{
    char digits[DECIMAL_DIGITS_MAX];
    put_typed(out, name, "N", bytes_of_number(count, digits));
}

/* `figures` may be NULL. */
static void put_line(struct buffer *out, const char *topic, const char *detail,
                     const struct shard_trace *figures)
{
    json_open(out, '{');
    put_typed(out, "topic", "S", bytes_of(topic));
    put_typed(out, "detail", "S", bytes_of(detail));
    if (figures) {
        put_count(out, "calls", figures->calls);
        put_count(out, "rows_read", figures->rows_read);
        put_count(out, "time_us", figures->time_us);
    }
    json_close(out, '}');
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static const char *describe_source(struct arena *arena, const struct source *source)
{
    bytes_t name = source->table->definition.name;
    if (!source->index)
        return arena_copy(arena, name).data;
    return arena_printf(arena, "%.*s, %s index %.*s", BYTES_ARG(name),
                        source->index->local ? "local" : "global", BYTES_ARG(source->index->name));
}

static const char *describe_scheme(struct arena *arena, const struct table *table)
{
    struct scheme scheme = table->settled.scheme;
    size_t spans = table->map.span_count;
    const char *moving = table->move ? "; rows are moving" : "";
    if (scheme.kind == SCHEME_RANGE)
        return arena_printf(arena, "range (%zu range%s)%s", spans, plural(spans), moving);
    return arena_printf(arena, "hash (%s, %s)%s", scheme.function->name,
                        scheme_placement_text(arena, scheme), moving);
}

static const char *describe_access(struct arena *arena, const struct reader *reader,
                                   const struct ordering *ordering)
{
    const struct key_plan *plan = &reader->plan;
    bool seeks = ordering->sorted && ordering->on_key;
    for (size_t i = 0; i < plan->count; i++)
        seeks |= plan->steps[i].seeks;
    if (plan->count == 0)
        return "nothing: no key can meet the condition";
    if (plan->fixed == reader->source.key->count && !reader->source.index)
        return arena_printf(arena, "get %zu item%s by key", plan->count, plural(plan->count));
    if (seeks)
        return "seek within each partition key, past keys that cannot be returned";
    if (plan->steps->boxes->count == 0)
        return "scan every key";
    return arena_printf(arena, "read %zu range%s of keys", plan->count, plural(plan->count));
}

static const char *describe_order(struct arena *arena, const struct statement *statement,
                                  const struct ordering *ordering)
{
    if (!ordering->sorted)
        return ordering->reverse ? "by key, descending, merged as it is read"
                                 : "by key, merged as it is read";
    uint64_t limit = statement->parsed.limit;
    const char *kept = limit == PARTIQL_NO_LIMIT ? "a page at a time"
                                                 : arena_printf(arena, "the best %" PRIu64, limit);
    if (!ordering->on_key)
        return arena_printf(arena, "sorted, keeping %s", kept);
    return arena_printf(arena, "sorted, keeping %s; their worst %.*s is pushed down to the shards",
                        kept, BYTES_ARG(ordering->columns->attribute));
}

static bool meets_salt(const struct key_plan *plan, const struct cleave_map *map)
{
    for (size_t i = 0; i < plan->count; i++) {
        struct cleave_key_range range = plan->steps[i].range;
        for (size_t span = cleave_map_span(map, range.start);
             span < map->span_count && bytes_less(map->spans[span].start, range.end); span++) {
            if (map->spans[span].layout->hashed == CLEAVE_HASHED_WHOLE_KEY)
                return true;
        }
    }
    return false;
}

static const char *describe_reason(struct arena *arena, const struct reader *reader)
{
    const struct key_plan *plan = &reader->plan;
    const struct table *rows = reader->source.rows;
    const char *reason = "the partition key is hashed, so a range of it lies on every shard";
    if (plan->count == 0)
        return "there is nothing to read";
    if (plan->fixed >= reader->source.key->partition_count)
        reason = "the condition names each partition key, and so its shard";
    else if (rows->settled.scheme.kind == SCHEME_RANGE)
        reason = "they hold the ranges that the keys lie in, and each is asked only when reached";
    if (!meets_salt(plan, &rows->map))
        return reason;
    return arena_printf(arena, "%s; but some keys are salted, and so lie on several", reason);
}

static enum status put_shards(struct buffer *out, const struct reader *reader)
{
    struct arena *arena = &reader->work->scope->arena;
    const struct cleave_map *map = &reader->source.rows->map;
    struct shard_list asked = key_plan_cover(arena, &reader->plan, map), all = {0};
    shard_list_cover(arena, &all, map, KEY_RANGE_ALL);
    struct buffer text = {.arena = arena};
    buffer_printf(&text, "%zu of %zu", asked.count, all.count);
    for (size_t i = 0; i < asked.count; i++) {
        struct link *link;
        TRY(link_find(reader->work, asked.ids[i], &link));
        buffer_printf(&text, "%s%s", i == 0 ? ": " : ", ", link->site.name);
    }
    put_line(out, "shards", buffer_text(&text), NULL);
    put_line(out, "why", describe_reason(arena, reader), NULL);
    uint64_t max_fanout = reader->source.table->settings.max_fanout;
    if (max_fanout > 0)
        put_line(out, "max-fanout", arena_printf(arena, "%" PRIu64, max_fanout), NULL);
    return ST_OK;
}

enum status explain_plan(struct buffer *out, const struct statement *statement,
                         const struct ordering *ordering, const struct reader *reader)
{
    struct arena *arena = &reader->work->scope->arena;
    put_line(out, "table", describe_source(arena, &reader->source), NULL);
    put_line(out, "scheme", describe_scheme(arena, reader->source.rows), NULL);
    put_line(out, "access", describe_access(arena, reader, ordering), NULL);
    if (reader->fetches)
        put_line(out, "fetch", "each item is read from the table too, for what the index lacks",
                 NULL);
    if (statement->plan.filtered)
        put_line(out, "filter", "the router checks each item that is read against WHERE", NULL);
    put_line(out, "order", describe_order(arena, statement, ordering), NULL);
    return put_shards(out, reader);
}

void explain_run(struct buffer *out, const struct reader *reader, uint64_t returned,
                 uint64_t time_us)
{
    const struct trace *trace = reader->trace;
    struct shard_trace total = {.time_us = time_us};
    const struct shard_trace *slowest = trace->shards;
    for (size_t i = 0; i < trace->count; i++) {
        const struct shard_trace *shard = &trace->shards[i];
        put_line(out, "shard", link_known(reader->work->router, shard->shard)->site.name, shard);
        total.calls += shard->calls;
        total.rows_read += shard->rows_read;
        slowest = shard->time_us > slowest->time_us ? shard : slowest;
    }
    if (slowest)
        put_line(out, "slowest", link_known(reader->work->router, slowest->shard)->site.name, NULL);
    put_line(out, "total",
             arena_printf(&reader->work->scope->arena, "%" PRIu64 " item%s returned", returned,
                          plural(returned)),
             &total);
}
