#include "placement/deal.h"

#include <assert.h>
#include <stdlib.h>

#define FREE UINT32_MAX

static int by_shard(const void *a, const void *b)
{
    uint32_t left = ((const struct hand *)a)->shard, right = ((const struct hand *)b)->shard;
    return (left > right) - (left < right);
}

static uint32_t run_size(const struct deal *deal, size_t run)
{
    uint64_t end = run + 1 < deal->run_count ? deal->runs[run + 1].first : deal->units;
    return (uint32_t)(end - deal->runs[run].first);
}

/* Drops empty runs, and joins neighbours that have one owner. */
static void tidy(struct deal *deal)
{
    size_t kept = 0;
    for (size_t i = 0; i < deal->run_count; i++) {
        bool continues = kept > 0 && deal->runs[kept - 1].shard == deal->runs[i].shard;
        if (run_size(deal, i) > 0 && !continues)
            deal->runs[kept++] = deal->runs[i];
    }
    deal->run_count = kept;
}

void cleave_deal_open(struct deal *deal, uint32_t units, const struct cleave_slice *previous,
                      size_t previous_count, const struct cleave_member *members,
                      size_t member_count, struct cleave_slice *room)
{
    deal->units = units;
    deal->hand_count = member_count;
    for (size_t i = 0; i < member_count; i++)
        deal->hands[i] = (struct hand){.shard = members[i].shard, .weight = members[i].weight};
    qsort(deal->hands, member_count, sizeof *deal->hands, by_shard);

    deal->runs = room;
    deal->run_count = previous_count ? previous_count : 1;
    room[0] = (struct cleave_slice){0, FREE};
    for (size_t i = 0; i < previous_count; i++) {
        struct hand wanted = {.shard = previous[i].shard};
        struct hand *hand = bsearch(&wanted, deal->hands, member_count, sizeof wanted, by_shard);
        room[i].first = cleave_hash_part_index(previous[i].first, units);
        room[i].shard = hand ? (uint32_t)(hand - deal->hands) : FREE;
    }
    tidy(deal);
    for (size_t i = 0; i < deal->run_count; i++) {
        if (room[i].shard != FREE)
            deal->hands[room[i].shard].held += run_size(deal, i);
    }
}

/* These take any index, so that a caller can look at a neighbour that may not exist. */

static bool is_free(const struct deal *deal, size_t run)
{
    return run < deal->run_count && deal->runs[run].shard == FREE;
}

static int64_t surplus(const struct deal *deal, size_t run)
{
    if (run >= deal->run_count || is_free(deal, run))
        return 0;
    const struct hand *hand = &deal->hands[deal->runs[run].shard];
    return (int64_t)hand->held - hand->target;
}

enum end {
    HEAD,
    TAIL
};

/* Passes up to `amount` units at one end of a run to `owner`. */
static void pass(struct deal *deal, size_t run, enum end end, int64_t amount, uint32_t owner)
{
    uint32_t size = run_size(deal, run);
    if (amount < size) {
        memmove(&deal->runs[run + 1], &deal->runs[run],
                (deal->run_count++ - run) * sizeof *deal->runs);
        deal->runs[run + 1].first += end == HEAD ? amount : size - amount;
        run += end == TAIL;
        size = (uint32_t)amount;
    }
    if (!is_free(deal, run))
        deal->hands[deal->runs[run].shard].held -= size;
    if (owner != FREE)
        deal->hands[owner].held += size;
    deal->runs[run].shard = owner;
}

/* Frees each hand's surplus, making few new boundaries: first whole runs, then ends that touch free
 * or needy neighbours, then ends that touch another hand with a surplus, then any. */
static void release(struct deal *deal)
{
    for (size_t i = 0; i < deal->run_count; i++) {
        if (surplus(deal, i) >= run_size(deal, i))
            pass(deal, i, HEAD, surplus(deal, i), FREE);
    }
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < deal->run_count; i++) {
            if (surplus(deal, i) <= 0)
                continue;
            if (is_free(deal, i - 1) || surplus(deal, i - 1) < 0)
                pass(deal, i, HEAD, surplus(deal, i), FREE);
            else if (is_free(deal, i + 1) || surplus(deal, i + 1) < 0 ||
                     (round == 1 && surplus(deal, i + 1) > 0) || round == 2)
                pass(deal, i, TAIL, surplus(deal, i), FREE);
        }
    }
    tidy(deal);
}

/* Gives free runs to their neighbours where those are short, and the rest to whoever still is. */
static void take_up(struct deal *deal)
{
    for (size_t i = 0; i < deal->run_count; i++) {
        if (is_free(deal, i) && surplus(deal, i - 1) < 0)
            pass(deal, i, HEAD, -surplus(deal, i - 1), deal->runs[i - 1].shard);
        else if (is_free(deal, i) && surplus(deal, i + 1) < 0)
            pass(deal, i, TAIL, -surplus(deal, i + 1), deal->runs[i + 1].shard);
    }
    uint32_t taker = 0;
    for (size_t i = 0; i < deal->run_count; i++) {
        if (!is_free(deal, i))
            continue;
        while (deal->hands[taker].held == deal->hands[taker].target) {
            taker++;
            assert(taker < deal->hand_count);
        }
        pass(deal, i, HEAD, deal->hands[taker].target - deal->hands[taker].held, taker);
    }
    tidy(deal);
}

size_t cleave_deal_close(struct deal *deal)
{
    release(deal);
    take_up(deal);
    for (size_t i = 0; i < deal->run_count; i++) {
        struct cleave_slice *run = &deal->runs[i];
        run->first = cleave_hash_part((uint32_t)run->first, deal->units).first;
        run->shard = deal->hands[run->shard].shard;
    }
    return deal->run_count;
}
