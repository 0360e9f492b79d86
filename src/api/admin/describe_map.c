/* For the console: a table's map, its heat, and where its rows are moving to. */
#include "api/admin/admin.h"

#include "api/admin/arguments.h"
#include "api/admin/report.h"
#include "jobs/hot/snapshot.h"
#include "jobs/hot/wording.h"
#include "router/catalog/table_row.h"
#include "router/tables.h"

enum {
    /* A place in the hash space is sent as its top bits, which JavaScript's numbers can hold. */
    POSITION_SHIFT = 32,
    HEAT_BANDS = 32
};

/* A boundary may be only the start of a key, or the end of one, so it is `order`, its bytes, that
 * places it among others. */
static void put_boundary(struct buffer *out, const char *name, bytes_t key)
{
    json_put_open(out, name, '{');
    json_put_string(out, "onwards",
                    words_for_range(out->arena, (struct cleave_key_range){key, CLEAVE_KEY_END}));
    json_write_name(out, BYTES("order"));
    json_write_base64(out, key);
    json_close(out, '}');
}

static void write_layout(struct buffer *out, const struct cleave_layout *layout)
{
    static const char *const hashed_names[] = {[CLEAVE_HASHED_NOTHING] = "nothing",
                                               [CLEAVE_HASHED_PARTITION_KEY] = "partition key",
                                               [CLEAVE_HASHED_WHOLE_KEY] = "whole key"};
    json_open(out, '{');
    json_put_text(out, "hashed", hashed_names[layout->hashed]);
    json_put_open(out, "slices", '[');
    for (size_t i = 0; i < layout->slice_count; i++) {
        json_open(out, '[');
        json_write_unsigned(out, layout->slices[i].first >> POSITION_SHIFT);
        json_write_unsigned(out, layout->slices[i].shard);
        json_close(out, ']');
    }
    json_close(out, ']');
    json_close(out, '}');
}

/* Spans share layouts, which can be large, so each is written once. */
static void put_map(struct buffer *out, const char *name, const struct cleave_map *map)
{
    const struct cleave_layout **layouts = NULL;
    size_t layout_count = 0;
    json_put_open(out, name, '{');
    json_put_open(out, "spans", '[');
    for (const struct cleave_span *span = map->spans; span < map->spans + map->span_count; span++) {
        size_t index = 0;
        while (index < layout_count && layouts[index] != span->layout)
            index++;
        if (index == layout_count)
            *ARENA_PUSH(out->arena, layouts, layout_count) = span->layout;
        json_open(out, '{');
        put_boundary(out, "start", span->start);
        json_put_unsigned(out, "layout", index);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_put_open(out, "layouts", '[');
    for (size_t i = 0; i < layout_count; i++)
        write_layout(out, layouts[i]);
    json_close(out, ']');
    json_close(out, '}');
}

static void put_move(struct buffer *out, const struct table_move *move)
{
    put_map(out, "target", &move->target);
    if (range_empty(move->transit))
        return;
    json_put_open(out, "transit", '{');
    put_boundary(out, "start", move->transit.start);
    put_boundary(out, "end", move->transit.end);
    json_close(out, '}');
}

static uint32_t band_of(const struct cleave_map *map, size_t span, bytes_t key)
{
    const struct cleave_layout *layout = map->spans[span].layout;
    if (layout->hashed == CLEAVE_HASHED_NOTHING)
        return 0;
    if (layout->hashed == CLEAVE_HASHED_PARTITION_KEY)
        key = cleave_key_prefix(key, map->partition_parts);
    return cleave_hash_part_index(cleave_hash_key(layout->function, key), HEAT_BANDS);
}

/* Each sample is a span, a band of its hashes, and uses in a second. */
static void put_heat(struct buffer *out, const struct table *table, const struct heat_window *heat)
{
    json_put_open(out, "heat", '{');
    json_put_unsigned(out, "bands", HEAT_BANDS);
    json_put_open(out, "samples", '[');
    for (size_t i = 0; i < heat->sample_count; i++) {
        const struct heat_sample *sample = &heat->samples[i];
        if (sample->table != table->id)
            continue;
        size_t span = cleave_map_span(&table->map, sample->key);
        json_open(out, '[');
        json_write_unsigned(out, span);
        json_write_unsigned(out, band_of(&table->map, span, sample->key));
        json_write_real(out, (double)sample->weight * SECOND_US / (double)heat->duration_us);
        json_close(out, ']');
    }
    json_close(out, ']');
    json_close(out, '}');
}

static void put_names(struct buffer *out, const struct table *table, const struct cluster *cluster)
{
    const struct key_schema *key = &table->definition.key;
    json_put_open(out, "key", '[');
    for (size_t i = 0; i < key->count; i++)
        json_write_string(out, key->attributes[i].name);
    json_close(out, ']');
    json_put_open(out, "shard_names", '{');
    for (size_t i = 0; i < cluster->site_count; i++) {
        char digits[DECIMAL_DIGITS_MAX];
        json_put_text(out, bytes_of_number(cluster->sites[i].id, digits).data,
                      cluster->sites[i].name);
    }
    json_close(out, '}');
}

enum status admin_describe_map(struct api_call *call)
{
    bytes_t name;
    const struct table *table;
    struct cluster cluster;
    struct heat_window heat;
    TRY(argument_text(call, "table", &name));
    TRY(tables_load(call->work, name, &table));
    TRY(cluster_load(call->work, &cluster));
    TRY(snapshot_load(call->work, &heat));
    put_heat(call->reply, table, &heat);
    put_names(call->reply, table, &cluster);
    json_put_unsigned(call->reply, "map_version", table->version);
    put_map(call->reply, "map", &table->map);
    if (table->move)
        put_move(call->reply, table->move);
    return ST_OK;
}
