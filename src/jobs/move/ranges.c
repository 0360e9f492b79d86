#include "jobs/move/ranges.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "base/size.h"
#include "router/maps.h"
#include "router/plan.h"

#define SPLIT_SIZE_MIN MIB
#define SPLIT_SIZE_MAX (64 * MIB)
#define NO_OWNER SIZE_MAX

/* Shards whose loads differ by less than this part of the mean are even enough. Once they differ by
 * more, they are brought to half of it, so that a little growth does not start them off again. */
#define TOLERANCE 0.1

enum {
    RANGES_PER_SHARD = 8,
    RANGES_MAX = 2048, /* roughly: the map is stored again for every chunk that moves */
    MERGE_DIVISOR = 4
};

struct range {
    bytes_t start;
    uint64_t size;
    size_t owner; /* among the members */
    bool pinned;  /* its start was asked for */
};

struct planner {
    struct arena *arena;
    const struct table *table;
    struct members members;
    uint64_t split_size;
    struct range *ranges;
    size_t count;
    double *loads; /* for each member: bytes for each unit of ordinary weight */
};

uint64_t ranges_split_size(const struct settings *settings, uint64_t total, size_t shard_count)
{
    uint64_t size = total / (RANGES_PER_SHARD * shard_count);
    size = GREATEST(LEAST(size, SPLIT_SIZE_MAX), SPLIT_SIZE_MIN);
    return GREATEST(settings->split_bytes ? settings->split_bytes : size, total / RANGES_MAX);
}

static size_t member_owning(const struct planner *planner, const struct cleave_layout *layout)
{
    size_t member = members_index(planner->members, layout->slices[0].shard);
    return layout->hashed == CLEAVE_HASHED_NOTHING && member < planner->members.count ? member
                                                                                      : NO_OWNER;
}

/* The settled ranges, cut at the boundaries that were asked for. */
static struct range *starting_ranges(const struct planner *planner, size_t *count)
{
    const struct cleave_map *base = &planner->table->settled.base;
    const struct settings *settings = &planner->table->settings;
    struct range *ranges = NULL;
    *count = 0;
    for (size_t span = 0, pin = 0; span < base->span_count || pin < settings->split_count;) {
        int order = span == base->span_count ? 1
                    : pin == settings->split_count
                        ? -1
                        : bytes_compare(base->spans[span].start, settings->split_at[pin]);
        span += order <= 0;
        pin += order >= 0;
        *ARENA_PUSH(planner->arena, ranges, *count) =
            (struct range){order <= 0 ? base->spans[span - 1].start : settings->split_at[pin - 1],
                           0, member_owning(planner, base->spans[span - 1].layout), order >= 0};
    }
    return ranges;
}

static struct range *add_range(struct planner *planner, struct range range)
{
    struct range *added = ARENA_PUSH(planner->arena, planner->ranges, planner->count);
    *added = range;
    return added;
}

/* Adds the range, in pieces of about half the split size if it is too large. A cut falls between
 * partition keys, unless one alone is too large. */
static void add_split(struct planner *planner, struct range range, const struct sample *samples,
                      size_t count)
{
    uint64_t left = 0, half = planner->split_size / 2;
    for (size_t i = 0; i < count; i++)
        left += samples[i].size;
    bool splits = left > planner->split_size;
    struct range *piece = add_range(planner, range);
    size_t parts = planner->table->map.partition_parts;
    for (size_t i = 0; i < count; i++) {
        piece->size += samples[i].size;
        left -= samples[i].size;
        if (!splits || piece->size < half || left < half / 2)
            continue;
        bytes_t cut = cleave_key_prefix(samples[i].last_key, parts);
        bool inside = i > 0 && bytes_has_prefix(samples[i - 1].last_key, cut);
        if (inside && piece->size + samples[i + 1].size <= planner->split_size)
            continue;
        cut = inside ? samples[i].last_key : cut;
        if (bytes_less(piece->start, cut))
            piece = add_range(planner, (struct range){.start = cut, .owner = range.owner});
    }
}

static void merge_small(struct planner *planner)
{
    size_t kept = 1;
    for (size_t i = 1; i < planner->count; i++) {
        struct range *last = &planner->ranges[kept - 1], next = planner->ranges[i];
        if (next.pinned || last->size + next.size >= planner->split_size / MERGE_DIVISOR) {
            planner->ranges[kept++] = next;
            continue;
        }
        if (next.owner != NO_OWNER && (last->owner == NO_OWNER || next.size > last->size))
            last->owner = next.owner;
        last->size += next.size;
    }
    planner->count = kept;
}

/* An empty range counts for something, so that empty ones spread too. */
static double load_on(const struct planner *planner, const struct range *range, size_t member)
{
    return (double)(range->size + 1) * WEIGHT_ORDINARY / planner->members.list[member].weight;
}

static void assign(struct planner *planner, struct range *range, size_t member)
{
    range->owner = member;
    planner->loads[member] += load_on(planner, range, member);
}

static size_t best_home(const struct planner *planner, const struct range *range)
{
    size_t best = 0;
    for (size_t i = 1; i < planner->members.count; i++) {
        if (planner->loads[i] + load_on(planner, range, i) <
            planner->loads[best] + load_on(planner, range, best))
            best = i;
    }
    return best;
}

/* Moves the range that best evens out the fullest and the emptiest shard, if one is worth it. */
static bool even_out(struct planner *planner, double tolerance)
{
    double *loads = planner->loads, sum = 0;
    size_t from = 0, to = 0;
    for (size_t i = 0; i < planner->members.count; i++) {
        from = loads[i] > loads[from] ? i : from;
        to = loads[i] < loads[to] ? i : to;
        sum += loads[i];
    }
    double gap = loads[from] - loads[to];
    if (gap <= tolerance * sum / (double)planner->members.count ||
        gap < (double)planner->split_size / 2)
        return false;
    struct range *best = NULL;
    double best_gap = gap - (double)planner->split_size / (2 * MERGE_DIVISOR);
    for (struct range *range = planner->ranges; range < planner->ranges + planner->count; range++) {
        double after = fabs(gap - load_on(planner, range, from) - load_on(planner, range, to));
        if (range->owner == from && after < best_gap &&
            loads[to] + load_on(planner, range, to) < loads[from]) {
            best = range;
            best_gap = after;
        }
    }
    if (!best)
        return false;
    loads[from] -= load_on(planner, best, from);
    assign(planner, best, to);
    return true;
}

/* Such a range's rows are spread whoever owns it, so it can change hands for nothing. */
static bool is_salted(const struct planner *planner, const struct range *range)
{
    bool last = range + 1 == planner->ranges + planner->count;
    struct cleave_key_range keys = {range->start, last ? CLEAVE_KEY_END : range[1].start};
    const struct salt *salt = remedies_salt_in(&planner->table->remedies, keys);
    return salt && !bytes_less(keys.start, salt->range.start) &&
           !bytes_less(salt->range.end, keys.end);
}

static void balance(struct planner *planner)
{
    planner->loads = ARENA_NEW(planner->arena, double, planner->members.count);
    struct range *end = planner->ranges + planner->count;
    for (struct range *range = planner->ranges; range < end; range++) {
        range->owner = is_salted(planner, range) ? NO_OWNER : range->owner;
        if (range->owner != NO_OWNER)
            assign(planner, range, range->owner);
    }
    for (struct range *range = planner->ranges; range < end; range++) {
        if (range->owner == NO_OWNER)
            assign(planner, range, best_home(planner, range));
    }
    for (size_t moves = 0;
         moves < planner->count && even_out(planner, moves ? TOLERANCE / 2 : TOLERANCE); moves++)
        continue;
}

struct cleave_map ranges_plan(struct arena *arena, const struct table *table,
                              struct members members, const struct survey *survey)
{
    uint64_t total = census_total(&survey->census).bytes;
    struct planner planner = {arena, table, members,
                              .split_size =
                                  ranges_split_size(&table->settings, total, members.count)};
    size_t count, sample = 0;
    struct range *ranges = starting_ranges(&planner, &count);
    assert(count > 0);
    for (size_t i = 0; i < count; i++) {
        size_t first = sample;
        while (
            sample < survey->count &&
            (i + 1 == count || bytes_less(survey->samples[sample].last_key, ranges[i + 1].start)))
            sample++;
        add_split(&planner, ranges[i], sample > first ? &survey->samples[first] : NULL,
                  sample - first);
    }
    merge_small(&planner);
    balance(&planner);

    struct map_builder builder = {.arena = arena};
    for (size_t i = 0; i < planner.count; i++)
        map_add_span(&builder, planner.ranges[i].start,
                     layout_of_shard(arena, members.list[planner.ranges[i].owner].shard));
    return map_finish(&builder, table->map.partition_parts);
}
