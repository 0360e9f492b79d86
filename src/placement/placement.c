#include "cleave/placement.h"

#include <assert.h>
#include <stdlib.h>

#include "placement/byte_order.h"
#include "placement/deal.h"
#include "placement/xxh3.h"

/* A balanced ring's tokens lie on a grid this fine. */
#define RING_UNITS (UINT32_C(1) << 31)

static size_t token_count(uint32_t tokens, uint32_t weight)
{
    size_t count = ((size_t)tokens * weight + 50) / 100;
    return count ? count : 1;
}

/* Shares `units` among the hands by weight. Each gets its share rounded down or up. Rounding up
 * goes first to those that hold that much already, then to those that must take some anyway. */
static void share_out(struct hand **hands, size_t count, uint64_t units)
{
    uint64_t weight = 0, left = units;
    for (size_t i = 0; i < count; i++)
        weight += hands[i]->weight;
    assert(weight > 0);
    for (size_t i = 0; i < count; i++) {
        hands[i]->target = (uint32_t)(units * hands[i]->weight / weight);
        left -= hands[i]->target;
    }
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < count && left > 0; i++) {
            struct hand *hand = hands[i];
            bool below_share = hand->target * weight < units * hand->weight;
            int turn = hand->held > hand->target ? 0 : hand->held < hand->target ? 1 : 2;
            if (below_share && turn == round) {
                hand->target++;
                left--;
            }
        }
    }
}

static int by_load(const void *a, const void *b)
{
    const struct hand *left = *(struct hand *const *)a, *right = *(struct hand *const *)b;
    uint64_t x = (uint64_t)left->held * right->weight, y = (uint64_t)right->held * left->weight;
    return x != y ? (x > y) - (x < y) : (left > right) - (left < right);
}

/* Some hands, and the units that they are to share. */
struct pool {
    struct hand *hands[CLEAVE_SHARDS_MAX];
    size_t count;
    uint64_t units;
    uint64_t weight;
};

static void pool_add(struct pool *pool, struct hand *hand)
{
    pool->hands[pool->count++] = hand;
    pool->units += hand->held;
    pool->weight += hand->weight;
}

static bool above_level(const struct pool *pool, const struct hand *hand)
{
    return hand->held * pool->weight > pool->units * hand->weight;
}

/* Levels newcomers with the fullest shards, one for each token; or pours what leavers held into the
 * emptiest. Everyone else keeps what they have. `hands` ascend by load. */
static void level_ring(struct hand **hands, size_t count, uint32_t tokens)
{
    struct pool pool = {.units = RING_UNITS};
    for (size_t i = 0; i < count; i++) {
        hands[i]->target = hands[i]->held;
        pool.units -= hands[i]->held;
    }
    uint64_t freed = pool.units;
    size_t low = 0, high = count, donors = 0, takers = freed * count * tokens / RING_UNITS + 1;
    for (; low < high && hands[low]->held == 0; low++) {
        donors += token_count(tokens, hands[low]->weight);
        pool_add(&pool, hands[low]);
    }
    for (; freed > 0 && takers > 0 && low < high && !above_level(&pool, hands[low]); takers--)
        pool_add(&pool, hands[low++]);
    for (; donors > 0 && low < high && above_level(&pool, hands[high - 1]); donors--)
        pool_add(&pool, hands[--high]);
    if (pool.count > 0)
        share_out(pool.hands, pool.count, pool.units);
}

static bool ring_balanced(const struct deal *deal, uint32_t tokens)
{
    uint64_t weight = 0;
    for (size_t i = 0; i < deal->hand_count; i++)
        weight += deal->hands[i].weight;
    for (size_t i = 0; i < deal->hand_count; i++) {
        uint64_t has = deal->hands[i].target * weight;
        uint64_t fair = (uint64_t)RING_UNITS * deal->hands[i].weight;
        if (has > fair + fair / tokens || fair > has + has / tokens)
            return false;
    }
    return true;
}

static void set_targets(struct deal *deal, struct cleave_placement placement)
{
    struct hand *hands[CLEAVE_SHARDS_MAX];
    for (size_t i = 0; i < deal->hand_count; i++)
        hands[i] = &deal->hands[i];
    if (placement.kind == CLEAVE_RING) {
        qsort(hands, deal->hand_count, sizeof *hands, by_load);
        level_ring(hands, deal->hand_count, placement.count);
        if (ring_balanced(deal, placement.count))
            return;
    }
    share_out(hands, deal->hand_count, deal->units);
}

static int by_first(const void *a, const void *b)
{
    uint64_t x = ((const struct cleave_slice *)a)->first;
    uint64_t y = ((const struct cleave_slice *)b)->first;
    return (x > y) - (x < y);
}

/* The index is no seed: XXH3 merely XORs one into a short input, so "s1" and "s2" would collide. */
static uint64_t random_token(struct cleave_bytes name, size_t index)
{
    uint8_t input[16];
    put_little_endian(input, XXH3_64bits(name.data, name.size), 8);
    put_little_endian(input + 8, index, 8);
    return XXH3_64bits(input, sizeof input);
}

static size_t place_random_ring(uint32_t tokens_each, const struct cleave_member *members,
                                size_t member_count, struct cleave_slice *out)
{
    /* Tokens, each with its member's index, wait one place ahead of the slices made from them. */
    struct cleave_slice *tokens = out + 1;
    size_t total = 0;
    for (uint32_t m = 0; m < member_count; m++) {
        for (size_t i = 0; i < token_count(tokens_each, members[m].weight); i++)
            tokens[total++] = (struct cleave_slice){random_token(members[m].name, i), m};
    }
    qsort(tokens, total, sizeof *tokens, by_first);

    size_t count = 0;
    uint64_t first = 0;
    for (size_t i = 0; i < total;) {
        uint64_t token = tokens[i].first;
        const struct cleave_member *owner = &members[tokens[i].shard];
        for (; i < total && tokens[i].first == token; i++) {
            if (cleave_bytes_compare(members[tokens[i].shard].name, owner->name) < 0)
                owner = &members[tokens[i].shard];
        }
        if (count == 0 || out[count - 1].shard != owner->shard)
            out[count++] = (struct cleave_slice){first, owner->shard};
        first = token + 1;
    }
    /* Past the last token, the ring wraps round to the first. */
    if (first != 0 && out[count - 1].shard != out[0].shard)
        out[count++] = (struct cleave_slice){first, out[0].shard};
    return count;
}

size_t cleave_place_bound(struct cleave_placement placement, size_t previous_count,
                          const struct cleave_member *members, size_t member_count)
{
    if (placement.kind != CLEAVE_RANDOM_RING)
        return previous_count + 2 * member_count + 1;
    size_t bound = 1;
    for (size_t i = 0; i < member_count; i++)
        bound += token_count(placement.count, members[i].weight);
    return bound;
}

size_t cleave_place(struct cleave_placement placement, const struct cleave_slice *previous,
                    size_t previous_count, const struct cleave_member *members, size_t member_count,
                    struct cleave_slice *out)
{
    assert(placement.count > 0 && member_count > 0 && member_count <= CLEAVE_SHARDS_MAX);
    if (placement.kind == CLEAVE_RANDOM_RING)
        return place_random_ring(placement.count, members, member_count, out);
    struct deal deal;
    cleave_deal_open(&deal, placement.kind == CLEAVE_FIXED ? placement.count : RING_UNITS, previous,
                     previous_count, members, member_count, out);
    set_targets(&deal, placement);
    return cleave_deal_close(&deal);
}
