#include "router/catalog/map_record.h"

#include "base/base64.h"
#include "router/catalog/fingerprint.h"
#include "router/maps.h"

static const char *const hashed_names[] = {
    [CLEAVE_HASHED_NOTHING] = "nothing",
    [CLEAVE_HASHED_PARTITION_KEY] = "partition key",
    [CLEAVE_HASHED_WHOLE_KEY] = "whole key",
};

static size_t layout_number(struct arena *arena, struct layout_list *list,
                            const struct cleave_layout *layout)
{
    for (size_t i = 0; i < list->count; i++) {
        if (layout_equal(list->layouts[i], layout))
            return i;
    }
    *ARENA_PUSH(arena, list->layouts, list->count) = layout;
    return list->count - 1;
}

void map_put(struct buffer *out, const char *name, const struct cleave_map *map,
             struct layout_list *list)
{
    json_put_open(out, name, '[');
    for (size_t i = 0; i < map->span_count; i++) {
        json_write_base64(out, map->spans[i].start);
        json_write_unsigned(out, layout_number(out->arena, list, map->spans[i].layout));
    }
    json_close(out, ']');
}

void layouts_put(struct buffer *out, const struct layout_list *list)
{
    json_put_open(out, "layouts", '[');
    for (size_t i = 0; i < list->count; i++) {
        const struct cleave_layout *layout = list->layouts[i];
        json_open(out, '{');
        json_put_text(out, "hashed", hashed_names[layout->hashed]);
        if (layout->function) {
            json_put_text(out, "function", layout->function->name);
            json_put_unsigned(out, "fingerprint", fingerprint_of(layout->function));
        }
        json_put_open(out, "slices", '[');
        for (size_t slice = 0; slice < layout->slice_count; slice++) {
            json_write_unsigned(out, layout->slices[slice].first);
            json_write_unsigned(out, layout->slices[slice].shard);
        }
        json_close(out, ']');
        json_close(out, '}');
    }
    json_close(out, ']');
}

void range_put(struct buffer *out, const char *name, struct cleave_key_range range)
{
    json_put_open(out, name, '[');
    json_write_base64(out, range.start);
    json_write_base64(out, range.end);
    json_close(out, ']');
}

void record_expect(struct record_reader *reader, bool condition)
{
    if (!condition && !reader->fault)
        reader->fault = "it is damaged";
}

static bytes_t key_read(struct record_reader *reader, const struct json *json)
{
    struct buffer key = {.arena = reader->arena};
    record_expect(reader, base64_decode(&key, json_text(json)));
    return buffer_bytes(&key);
}

static const struct cleave_layout *layout_read(struct record_reader *reader,
                                               const struct json *json)
{
    const struct json *numbers = json_get(json, "slices"), *function = json_get(json, "function");
    size_t count = json_count(numbers) / 2;
    struct cleave_slice *slices = ARENA_NEW(reader->arena, struct cleave_slice, count);
    for (size_t i = 0; i < count; i++)
        slices[i] = (struct cleave_slice){json_unsigned(&numbers->children[2 * i]),
                                          (uint32_t)json_unsigned(&numbers->children[2 * i + 1])};
    int hashed =
        bytes_index(json_text(json_get(json, "hashed")), hashed_names, COUNT_OF(hashed_names));
    record_expect(reader, hashed >= 0);
    struct cleave_layout *layout = ARENA_NEW(reader->arena, struct cleave_layout, 1);
    *layout = (struct cleave_layout){(enum cleave_hashed)GREATEST(hashed, 0),
                                     cleave_hash_find(json_text(function)), slices, count};
    if (function && (!layout->function || fingerprint_of(layout->function) !=
                                              json_unsigned(json_get(json, "fingerprint"))))
        reader->fault = "this build lacks its hash function, or computes it differently";
    return layout;
}

void layouts_read(struct record_reader *reader, const struct json *record)
{
    const struct json *layouts = json_get(record, "layouts");
    for (size_t i = 0; i < json_count(layouts); i++)
        *ARENA_PUSH(reader->arena, reader->list.layouts, reader->list.count) =
            layout_read(reader, &layouts->children[i]);
}

struct cleave_map map_read(struct record_reader *reader, const struct json *json,
                           size_t partition_parts)
{
    struct map_builder builder = {.arena = reader->arena};
    for (size_t i = 0; i + 1 < json_count(json); i += 2) {
        uint64_t layout = json_unsigned(&json->children[i + 1]);
        record_expect(reader, layout < reader->list.count);
        if (layout < reader->list.count)
            map_add_span(&builder, key_read(reader, &json->children[i]),
                         reader->list.layouts[layout]);
    }
    struct cleave_map map = map_finish(&builder, partition_parts);
    record_expect(reader, cleave_map_valid(&map));
    return map;
}

struct cleave_key_range range_read(struct record_reader *reader, const struct json *json)
{
    record_expect(reader, json_count(json) == 2);
    if (json_count(json) != 2)
        return (struct cleave_key_range){0};
    return (struct cleave_key_range){key_read(reader, &json->children[0]),
                                     key_read(reader, &json->children[1])};
}
