#include "cleave/map.h"

#include <assert.h>

#include "placement/key_format.h"

static bool layout_valid(const struct cleave_layout *layout)
{
    if (layout->slice_count == 0 || layout->slices[0].first != 0)
        return false;
    if (layout->hashed == CLEAVE_HASHED_NOTHING)
        return layout->slice_count == 1;
    for (size_t i = 1; i < layout->slice_count; i++) {
        if (layout->slices[i - 1].first >= layout->slices[i].first)
            return false;
    }
    return layout->function != NULL;
}

bool cleave_map_valid(const struct cleave_map *map)
{
    if (map->partition_parts < 1 || map->partition_parts > CLEAVE_KEY_PARTS_MAX ||
        map->span_count == 0 || map->spans[0].start.size != 0)
        return false;
    for (size_t i = 0; i < map->span_count; i++) {
        if (i > 0 && cleave_bytes_compare(map->spans[i - 1].start, map->spans[i].start) >= 0)
            return false;
        if (!layout_valid(map->spans[i].layout))
            return false;
    }
    return true;
}

size_t cleave_map_span(const struct cleave_map *map, struct cleave_bytes key)
{
    size_t low = 0, high = map->span_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (cleave_bytes_compare(map->spans[middle].start, key) <= 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Hashes are random, so a branch on one would be mispredicted half of the time. */
static size_t slice_index(const struct cleave_slice *slices, size_t count, uint64_t position)
{
    size_t low = 0;
    for (size_t half; (half = count / 2) > 0; count -= half)
        low = slices[low + half].first <= position ? low + half : low;
    return low;
}

uint32_t cleave_slices_route(const struct cleave_slice *slices, size_t count, uint64_t position)
{
    return slices[slice_index(slices, count, position)].shard;
}

static uint64_t hash_partition_key(const struct cleave_map *map, const struct cleave_hash *function,
                                   struct cleave_bytes key)
{
    struct cleave_bytes plain;
    if (map->partition_parts == 1 && read_plain_part(key, &plain))
        return function->position(plain);
    return cleave_hash_key(function, cleave_key_prefix(key, map->partition_parts));
}

uint32_t cleave_map_route(const struct cleave_map *map, struct cleave_bytes key)
{
    const struct cleave_layout *layout = map->spans[cleave_map_span(map, key)].layout;
    if (layout->slice_count == 1)
        return layout->slices[0].shard;
    uint64_t position = layout->hashed == CLEAVE_HASHED_PARTITION_KEY
                            ? hash_partition_key(map, layout->function, key)
                            : cleave_hash_key(layout->function, key);
    return cleave_slices_route(layout->slices, layout->slice_count, position);
}

static void shard_set_add(struct cleave_shard_set *set, uint32_t shard)
{
    size_t at = set->count;
    while (at > 0 && set->shards[at - 1] > shard)
        at--;
    if (at > 0 && set->shards[at - 1] == shard)
        return;
    assert(set->count < CLEAVE_SHARDS_MAX);
    memmove(&set->shards[at + 1], &set->shards[at], (set->count++ - at) * sizeof *set->shards);
    set->shards[at] = shard;
}

/* The partition key that every key of `range` has, or nothing if they may differ. */
static struct cleave_bytes sole_partition_key(const struct cleave_map *map,
                                              struct cleave_key_range range)
{
    struct cleave_bytes key = cleave_key_prefix(range.start, map->partition_parts);
    assert(key.size <= CLEAVE_KEY_SIZE_MAX);
    char end[CLEAVE_KEY_SIZE_MAX];
    if (cleave_bytes_compare(range.end,
                             (struct cleave_bytes){end, cleave_key_prefix_end(key, end)}) > 0)
        key.size = 0;
    return key;
}

void cleave_map_cover(const struct cleave_map *map, struct cleave_key_range range,
                      const struct cleave_hash_range *segment, struct cleave_shard_set *out)
{
    out->count = 0;
    if (cleave_bytes_compare(range.start, range.end) >= 0)
        return;
    struct cleave_bytes partition_key = sole_partition_key(map, range);
    for (size_t i = cleave_map_span(map, range.start);
         i < map->span_count && cleave_bytes_compare(map->spans[i].start, range.end) < 0; i++) {
        const struct cleave_layout *layout = map->spans[i].layout;
        struct cleave_hash_range hashes = {0, UINT64_MAX};
        if (layout->hashed == CLEAVE_HASHED_PARTITION_KEY) {
            if (partition_key.size > 0)
                hashes.first = hashes.last = cleave_hash_key(layout->function, partition_key);
            else if (segment && layout->function == &cleave_xxh3)
                hashes = *segment;
        }
        for (size_t slice = slice_index(layout->slices, layout->slice_count, hashes.first);
             slice < layout->slice_count && layout->slices[slice].first <= hashes.last; slice++)
            shard_set_add(out, layout->slices[slice].shard);
    }
}

/* Rounds up, so that part `index` holds the hashes whose share of the space rounds down to it. */
static uint64_t part_first(uint32_t index, uint32_t count)
{
    return (uint64_t)((((__uint128_t)index << 64) + count - 1) / count);
}

struct cleave_hash_range cleave_hash_part(uint32_t index, uint32_t count)
{
    assert(index < count);
    /* The end of the last part wraps to 0, and back. */
    return (struct cleave_hash_range){part_first(index, count), part_first(index + 1, count) - 1};
}

uint32_t cleave_hash_part_index(uint64_t position, uint32_t count)
{
    return (uint32_t)((__uint128_t)position * count >> 64);
}

size_t cleave_fixed_slices(uint32_t partitions, const uint32_t *shards, size_t shard_count,
                           struct cleave_slice *out)
{
    size_t count = shard_count < partitions ? shard_count : partitions;
    for (size_t i = 0; i < count; i++) {
        uint32_t partition = (uint32_t)((uint64_t)partitions * i / count);
        out[i] = (struct cleave_slice){part_first(partition, partitions), shards[i]};
    }
    return count;
}
