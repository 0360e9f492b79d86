#include "router/census.h"

#include "router/catalog/table_row.h"
#include "router/maps.h"

#define CENSUS_KEY_PREFIX "census/"

/* On each shard. */
#define COUNTED_ROWS_MAX 10000
#define COUNTED_SIZE_MAX (16 << 20)

#define COUNTING_US SECOND_US

static struct table_size *size_on(struct arena *arena, struct census *census, uint32_t shard)
{
    for (size_t i = 0; i < census->count; i++) {
        if (census->shards[i].shard == shard)
            return &census->shards[i].size;
    }
    struct shard_size *entry = ARENA_PUSH(arena, census->shards, census->count);
    entry->shard = shard;
    return &entry->size;
}

void census_add(struct arena *arena, struct census *census, uint32_t shard, struct table_size size)
{
    struct table_size *sum = size_on(arena, census, shard);
    sum->rows += size.rows;
    sum->bytes += size.bytes;
}

struct table_size census_total(const struct census *census)
{
    struct table_size total = {0};
    for (size_t i = 0; i < census->count; i++) {
        total.rows += census->shards[i].size.rows;
        total.bytes += census->shards[i].size.bytes;
    }
    return total;
}

enum status census_read(struct work *work, uint64_t table_id, struct census *out)
{
    struct arena *arena = &work->scope->arena;
    struct row row = {.key = catalog_key(arena, CENSUS_KEY_PREFIX, table_id)};
    const struct json *json;
    TRY(catalog_get(work, &row, 1));
    TRY(catalog_parse(work->scope, &row, &json));
    *out = (struct census){0};
    for (size_t i = 0; i < json_count(json); i++) {
        const struct json *entry = &json->children[i];
        census_add(arena, out, (uint32_t)json_unsigned(json_get(entry, "shard")),
                   (struct table_size){json_unsigned(json_get(entry, "rows")),
                                       json_unsigned(json_get(entry, "bytes"))});
    }
    return ST_OK;
}

enum status census_take(struct work *work, const struct table *table, struct census *out)
{
    struct arena *arena = &work->scope->arena;
    struct shard_list owners = {0};
    shard_list_cover(arena, &owners, &table->map, KEY_RANGE_ALL);
    struct shard_call op = {.kind = SHARD_SCAN, .stamp = table_stamp(table)};
    op.scan = (struct shard_scan){KEY_RANGE_ALL, .detail = SCAN_TOTALS,
                                  .row_limit = COUNTED_ROWS_MAX, .size_limit = COUNTED_SIZE_MAX};
    struct work counting = work_within(work, work->scope);
    counting.deadline_us = LEAST(work->deadline_us, work_now_us(work) + COUNTING_US);
    struct call *calls;
    (void)calls_run_on(&counting, owners.ids, owners.count, &op, &calls);

    struct census counted = {.exact = calls && !table->move};
    for (size_t i = 0; calls && i < owners.count; i++) {
        const struct shard_call *call = &calls[i].op;
        counted.exact &= call->status == ST_OK && !call->scan.more;
        if (call->status == ST_OK)
            census_add(arena, &counted, owners.ids[i],
                       (struct table_size){call->scan.count, call->scan.size});
    }
    if (!counted.exact)
        TRY(census_read(work, table->id, out));
    if (counted.exact || census_total(out).rows < census_total(&counted).rows)
        *out = counted;
    return ST_OK;
}

enum status tables_size(struct work *work, const struct table *table, struct table_size *out)
{
    struct census census;
    TRY(census_take(work, table, &census));
    *out = census_total(&census);
    return ST_OK;
}

struct change census_change(struct work *work, uint64_t table_id, const struct census *census)
{
    struct buffer out = {.arena = &work->scope->arena};
    json_open(&out, '[');
    for (size_t i = 0; i < census->count; i++) {
        json_open(&out, '{');
        json_put_unsigned(&out, "shard", census->shards[i].shard);
        json_put_unsigned(&out, "rows", census->shards[i].size.rows);
        json_put_unsigned(&out, "bytes", census->shards[i].size.bytes);
        json_close(&out, '}');
    }
    json_close(&out, ']');
    return catalog_put(work, catalog_key(out.arena, CENSUS_KEY_PREFIX, table_id),
                       buffer_bytes(&out), VERSION_ANY);
}

struct change census_forget(struct arena *arena, uint64_t table_id)
{
    return catalog_delete(catalog_key(arena, CENSUS_KEY_PREFIX, table_id), VERSION_ANY);
}
