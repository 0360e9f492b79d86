#include "cleave/placement.h"

static void add_range(struct cleave_range *out, size_t *count, struct cleave_bytes start,
                      uint32_t shard)
{
    if (*count == 0)
        out[(*count)++] = (struct cleave_range){{start.data, 0}, shard};
    else if (out[*count - 1].shard != shard)
        out[(*count)++] = (struct cleave_range){start, shard};
}

size_t cleave_cut_ranges(const struct cleave_weighted_key *keys, size_t key_count,
                         const struct cleave_slice *slices, size_t slice_count,
                         struct cleave_range *out)
{
    double total = 0, before = 0;
    for (size_t i = 0; i < key_count; i++)
        total += keys[i].weight;
    size_t count = 0, slice = 0;
    for (size_t i = 0; i < key_count;) {
        struct cleave_bytes key = keys[i].key;
        double weight = 0;
        for (; i < key_count && cleave_bytes_compare(keys[i].key, key) == 0; i++)
            weight += keys[i].weight;
        /* A key cannot be cut, so it goes where its middle falls. */
        while (slice + 1 < slice_count &&
               (double)slices[slice + 1].first * 0x1p-64 * total <= before + weight / 2)
            slice++;
        add_range(out, &count, key, slices[slice].shard);
        before += weight;
    }
    if (count == 0)
        add_range(out, &count, cleave_text(""), slices[0].shard);
    return count;
}

void cleave_ranges_to_spans(const struct cleave_range *ranges, size_t count,
                            struct cleave_range_layout *layouts, struct cleave_span *out)
{
    for (size_t i = 0; i < count; i++) {
        layouts[i].slice = (struct cleave_slice){0, ranges[i].shard};
        layouts[i].layout =
            (struct cleave_layout){CLEAVE_HASHED_NOTHING, NULL, &layouts[i].slice, 1};
        out[i] = (struct cleave_span){ranges[i].start, &layouts[i].layout};
    }
}
