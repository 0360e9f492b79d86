#include "cleave/moves.h"

#include <assert.h>

#include "cleave/placement.h"

static struct cleave_hash_range slice_hashes(const struct cleave_slice *slices, size_t count,
                                             size_t index)
{
    return (struct cleave_hash_range){slices[index].first,
                                      index + 1 < count ? slices[index + 1].first - 1 : UINT64_MAX};
}

static double fraction(struct cleave_hash_range hashes)
{
    return ((double)(hashes.last - hashes.first) + 1) * 0x1p-64;
}

double cleave_slices_share(const struct cleave_slice *slices, size_t count, uint32_t shard)
{
    double share = 0;
    for (size_t i = 0; i < count; i++) {
        if (slices[i].shard == shard)
            share += fraction(slice_hashes(slices, count, i));
    }
    return share;
}

/* What is left of two lists of slices that are read side by side. */
struct walk {
    const struct cleave_slice *a;
    size_t a_count;
    const struct cleave_slice *b;
    size_t b_count;
};

static bool next_move(struct walk *walk, struct cleave_move *out)
{
    while (walk->a_count > 0 && walk->b_count > 0) {
        struct cleave_hash_range a = slice_hashes(walk->a, walk->a_count, 0);
        struct cleave_hash_range b = slice_hashes(walk->b, walk->b_count, 0);
        *out = (struct cleave_move){
            {a.first > b.first ? a.first : b.first, a.last < b.last ? a.last : b.last},
            walk->a->shard,
            walk->b->shard};
        if (a.last == out->hashes.last)
            walk->a++, walk->a_count--;
        if (b.last == out->hashes.last)
            walk->b++, walk->b_count--;
        if (out->from != out->to)
            return true;
    }
    return false;
}

double cleave_slices_moved(const struct cleave_slice *a, size_t a_count,
                           const struct cleave_slice *b, size_t b_count)
{
    struct walk walk = {a, a_count, b, b_count};
    double moved = 0;
    for (struct cleave_move move; next_move(&walk, &move);)
        moved += fraction(move.hashes);
    return moved;
}

size_t cleave_slices_moves(const struct cleave_slice *a, size_t a_count,
                           const struct cleave_slice *b, size_t b_count, struct cleave_move *out,
                           size_t room)
{
    struct walk walk = {a, a_count, b, b_count};
    size_t count = 0;
    for (struct cleave_move move; next_move(&walk, &move); count++) {
        if (count < room)
            out[count] = move;
    }
    return count;
}

size_t cleave_mod_moves(uint32_t a, uint32_t b, uint64_t *period, struct cleave_move *out,
                        size_t room)
{
    assert(a > 0 && b > 0);
    uint32_t divisor = a;
    for (uint32_t rest = b, next; rest > 0; divisor = rest, rest = next)
        next = divisor % rest;
    *period = (uint64_t)a / divisor * b;
    /* Only the remainders below both counts stay. */
    uint64_t first = a < b ? a : b;
    for (uint64_t hash = first; hash < *period && hash - first < room; hash++)
        *out++ = (struct cleave_move){
            {hash, hash}, cleave_mod_route(hash, a), cleave_mod_route(hash, b)};
    return *period - first;
}

struct map_moves {
    struct cleave_map_move *out;
    size_t room, count;
};

static void note(struct map_moves *moves, struct cleave_map_move move)
{
    if (move.from == move.to)
        return;
    if (moves->count < moves->room)
        moves->out[moves->count] = move;
    moves->count++;
}

static void note_layouts(struct map_moves *moves, struct cleave_key_range keys,
                         const struct cleave_layout *a, const struct cleave_layout *b)
{
    if (a->hashed == b->hashed && a->function == b->function) {
        struct walk walk = {a->slices, a->slice_count, b->slices, b->slice_count};
        for (struct cleave_move move; next_move(&walk, &move);)
            note(moves,
                 (struct cleave_map_move){keys, move.hashes, move.hashes, move.from, move.to});
        return;
    }
    for (size_t i = 0; i < a->slice_count; i++) {
        for (size_t j = 0; j < b->slice_count; j++)
            note(moves, (struct cleave_map_move){keys, slice_hashes(a->slices, a->slice_count, i),
                                                 slice_hashes(b->slices, b->slice_count, j),
                                                 a->slices[i].shard, b->slices[j].shard});
    }
}

static struct cleave_bytes span_end(const struct cleave_map *map, size_t span)
{
    return span + 1 < map->span_count ? map->spans[span + 1].start : CLEAVE_KEY_END;
}

size_t cleave_map_moves(const struct cleave_map *a, const struct cleave_map *b,
                        struct cleave_map_move *out, size_t room)
{
    struct map_moves moves = {out, room, 0};
    struct cleave_key_range keys = {.end = a->spans[0].start};
    for (size_t i = 0, j = 0; i < a->span_count && j < b->span_count;) {
        int order = cleave_bytes_compare(span_end(a, i), span_end(b, j));
        keys = (struct cleave_key_range){keys.end, order < 0 ? span_end(a, i) : span_end(b, j)};
        note_layouts(&moves, keys, a->spans[i].layout, b->spans[j].layout);
        i += order <= 0;
        j += order >= 0;
    }
    return moves.count;
}
