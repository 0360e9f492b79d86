#include "router/sieve.h"

/* Appends the start or the end of what the box allows from part `first` on. */
static void append_edge(struct buffer *out, const struct key_box *box, size_t first, bool end)
{
    size_t i = first;
    for (; i + 1 < box->count && box->parts[i].point; i++)
        buffer_append(out, box->parts[i].range.start);
    buffer_append(out, end ? box->parts[i].range.end : box->parts[i].range.start);
}

struct cleave_key_range key_box_range(struct arena *arena, const struct key_box *box)
{
    if (box->count <= 1)
        return box->count ? box->parts[0].range : KEY_RANGE_ALL;
    struct buffer start = {.arena = arena}, end = {.arena = arena};
    append_edge(&start, box, 0, false);
    append_edge(&end, box, 0, true);
    return (struct cleave_key_range){buffer_bytes(&start), buffer_bytes(&end)};
}

bool key_box_is_range(const struct key_box *box)
{
    for (size_t i = 0; i + 1 < box->count; i++) {
        if (!box->parts[i].point)
            return false;
    }
    return true;
}

size_t key_box_first_miss(const struct key_box *box, bytes_t key)
{
    size_t i = 0;
    for (; i < box->count && range_holds(box->parts[i].range, key); i++)
        key = bytes_skip(key, cleave_key_prefix(key, 1).size);
    return i;
}

static void seek_past(bytes_t prefix, bool reverse, struct buffer *seek)
{
    seek->size = 0;
    if (reverse)
        buffer_append(seek, prefix);
    else
        seek->size = cleave_key_prefix_end(prefix, buffer_reserve(seek, prefix.size + 1));
}

static bool box_holds(const struct key_box *box, bytes_t key, bool reverse, struct buffer *seek)
{
    /* Of the parts so far, and of those up to the last that could have had another value. */
    size_t passed_size = 0, varying_size = 0;
    for (size_t i = 0; i < box->count; i++) {
        const struct part_limits *limits = &box->parts[i];
        bytes_t rest = bytes_skip(key, passed_size);
        if (range_holds(limits->range, rest)) {
            passed_size += cleave_key_prefix(rest, 1).size;
            varying_size = limits->point ? varying_size : passed_size;
            continue;
        }
        bool lies_ahead = bytes_less(rest, limits->range.start) != reverse;
        if (lies_ahead && !range_empty(limits->range)) {
            buffer_set(seek, (bytes_t){key.data, passed_size});
            append_edge(seek, box, i, reverse);
        } else {
            seek_past((bytes_t){key.data, varying_size}, reverse, seek);
        }
        return false;
    }
    return true;
}

static bool segment_holds(const struct sieve *sieve, bytes_t key, struct buffer *seek)
{
    bytes_t partition_key = cleave_key_prefix(key, sieve->partition_parts);
    uint64_t hash = cleave_hash_key(&cleave_xxh3, partition_key);
    if (hash >= sieve->segment->first && hash <= sieve->segment->last)
        return true;
    seek_past(partition_key, sieve->reverse, seek);
    return false;
}

bool sieve_passes(struct sieve *sieve, bytes_t key, struct buffer *seek)
{
    if (sieve->segment && !segment_holds(sieve, key, seek))
        return false;
    for (size_t i = 0; i < sieve->box_count; i++) {
        if (box_holds(&sieve->boxes[i], key, sieve->reverse, i == 0 ? seek : &sieve->scratch))
            return true;
        bytes_t other = buffer_bytes(&sieve->scratch);
        if (i > 0 && bytes_less(other, buffer_bytes(seek)) != sieve->reverse)
            buffer_set(seek, other);
    }
    return sieve->box_count == 0;
}
