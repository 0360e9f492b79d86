#include "router/maps.h"

void map_add_span(struct map_builder *builder, bytes_t start, const struct cleave_layout *layout)
{
    *ARENA_PUSH(builder->arena, builder->spans, builder->count) =
        (struct cleave_span){start, layout};
}

void map_add_part(struct map_builder *builder, const struct cleave_map *map,
                  struct cleave_key_range range)
{
    if (range_empty(range))
        return;
    size_t span = cleave_map_span(map, range.start);
    /* A cut that an earlier patch made inside a span closes up again. */
    bool continues =
        builder->count > 0 && !bytes_equal(map->spans[span].start, range.start) &&
        layout_equal(builder->spans[builder->count - 1].layout, map->spans[span].layout);
    if (!continues)
        map_add_span(builder, range.start, map->spans[span].layout);
    while (++span < map->span_count && bytes_less(map->spans[span].start, range.end))
        map_add_span(builder, map->spans[span].start, map->spans[span].layout);
}

struct cleave_map map_finish(const struct map_builder *builder, size_t partition_parts)
{
    return (struct cleave_map){partition_parts, builder->spans, builder->count};
}

struct cleave_map map_patch(struct arena *arena, const struct cleave_map *map,
                            struct cleave_key_range range, const struct cleave_map *patch)
{
    struct map_builder builder = {.arena = arena};
    map_add_part(&builder, map, (struct cleave_key_range){BYTES(""), range.start});
    map_add_part(&builder, patch, range);
    map_add_part(&builder, map, (struct cleave_key_range){range.end, CLEAVE_KEY_END});
    return map_finish(&builder, map->partition_parts);
}

struct cleave_key_range map_span_range(const struct cleave_map *map, size_t span)
{
    return (struct cleave_key_range){map->spans[span].start, span + 1 < map->span_count
                                                                 ? map->spans[span + 1].start
                                                                 : CLEAVE_KEY_END};
}

bool map_equal(const struct cleave_map *a, const struct cleave_map *b)
{
    bool equal = a->span_count == b->span_count;
    for (size_t i = 0; equal && i < a->span_count; i++)
        equal = bytes_equal(a->spans[i].start, b->spans[i].start) &&
                layout_equal(a->spans[i].layout, b->spans[i].layout);
    return equal;
}

bool map_same_sole_owner(const struct cleave_map *a, const struct cleave_map *b,
                         struct cleave_key_range range)
{
    struct cleave_shard_set from, to;
    cleave_map_cover(a, range, NULL, &from);
    cleave_map_cover(b, range, NULL, &to);
    return from.count == 1 && to.count == 1 && from.shards[0] == to.shards[0];
}

struct cleave_key_range map_first_difference(const struct cleave_map *a, const struct cleave_map *b)
{
    struct cleave_key_range first = {CLEAVE_KEY_END, CLEAVE_KEY_END};
    for (size_t i = 0, j = 0; i < a->span_count;) {
        struct cleave_key_range in_a = map_span_range(a, i), in_b = map_span_range(b, j);
        struct cleave_key_range both = range_overlap(in_a, in_b);
        bool salts = a->spans[i].layout->hashed != CLEAVE_HASHED_WHOLE_KEY &&
                     b->spans[j].layout->hashed == CLEAVE_HASHED_WHOLE_KEY;
        if ((salts || range_empty(first)) &&
            !layout_equal(a->spans[i].layout, b->spans[j].layout) &&
            !map_same_sole_owner(a, b, both)) {
            if (salts)
                return both;
            first = both;
        }
        i += bytes_equal(in_a.end, both.end);
        j += bytes_equal(in_b.end, both.end);
    }
    return first;
}

const struct cleave_layout *layout_of_shard(struct arena *arena, uint32_t shard)
{
    struct cleave_slice *slice = ARENA_NEW(arena, struct cleave_slice, 1);
    struct cleave_layout *layout = ARENA_NEW(arena, struct cleave_layout, 1);
    slice->shard = shard;
    *layout = (struct cleave_layout){CLEAVE_HASHED_NOTHING, NULL, slice, 1};
    return layout;
}

bool layout_equal(const struct cleave_layout *a, const struct cleave_layout *b)
{
    if (a == b)
        return true;
    bool equal =
        a->hashed == b->hashed && a->function == b->function && a->slice_count == b->slice_count;
    for (size_t i = 0; equal && i < a->slice_count; i++)
        equal =
            a->slices[i].first == b->slices[i].first && a->slices[i].shard == b->slices[i].shard;
    return equal;
}

bool shard_list_has(struct shard_list list, uint32_t shard)
{
    for (size_t i = 0; i < list.count; i++) {
        if (list.ids[i] == shard)
            return true;
    }
    return false;
}

void shard_list_add(struct arena *arena, struct shard_list *list, uint32_t shard)
{
    if (!shard_list_has(*list, shard))
        *ARENA_PUSH(arena, list->ids, list->count) = shard;
}

void shard_list_cover(struct arena *arena, struct shard_list *list, const struct cleave_map *map,
                      struct cleave_key_range range)
{
    struct cleave_shard_set set;
    cleave_map_cover(map, range, NULL, &set);
    for (size_t i = 0; i < set.count; i++)
        shard_list_add(arena, list, set.shards[i]);
}
