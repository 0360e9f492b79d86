#include "cleave/placement.h"

static uint64_t slice_last(const struct cleave_slice *slices, size_t count, size_t index)
{
    return index + 1 < count ? slices[index + 1].first - 1 : UINT64_MAX;
}

static double fraction(uint64_t first, uint64_t last)
{
    return ((double)(last - first) + 1) * 0x1p-64;
}

double cleave_slices_share(const struct cleave_slice *slices, size_t count, uint32_t shard)
{
    double share = 0;
    for (size_t i = 0; i < count; i++) {
        if (slices[i].shard == shard)
            share += fraction(slices[i].first, slice_last(slices, count, i));
    }
    return share;
}

double cleave_slices_moved(const struct cleave_slice *a, size_t a_count,
                           const struct cleave_slice *b, size_t b_count)
{
    double moved = 0;
    uint64_t first = 0;
    for (size_t i = 0, j = 0; i < a_count && j < b_count;) {
        uint64_t a_last = slice_last(a, a_count, i), b_last = slice_last(b, b_count, j);
        uint64_t last = a_last < b_last ? a_last : b_last;
        if (a[i].shard != b[j].shard)
            moved += fraction(first, last);
        first = last + 1;
        i += a_last == last;
        j += b_last == last;
    }
    return moved;
}
