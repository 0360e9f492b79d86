#include "jobs/hot/load.h"

#include <math.h>

#include "router/maps.h"
#include "router/plan.h"

/* An item is combined once it has this part of an ordinary shard's due. */
#define COMBINED_SHARE 0.5

/* Each end of the window has at least this part of the mean. */
#define LASTING 0.35

/* Standard deviations that are allowed beyond the expected greatest of n. */
#define SAMPLING_MARGIN 2.0
#define HASHING_MARGIN 1.0

static void mark_combined(struct load *load)
{
    double least = COMBINED_SHARE * load->total / (double)load->members.count;
    for (size_t first = 0, end; first < load->count; first = end) {
        struct usage usage = {0};
        bytes_t key = load->spots[first].at.key;
        for (end = first; end < load->count && bytes_equal(load->spots[end].at.key, key); end++)
            usage_add(&usage, &load->spots[end]);
        for (size_t i = first; usage_of_items(&usage) > least && i < end; i++)
            load->spots[i].combined = load->spots[i].at.kind != HEAT_QUERY;
    }
}

struct load load_of(struct arena *arena, const struct table *table, struct members members,
                    const struct point *points, size_t count)
{
    struct load load = {arena, table, members,
                        table->move ? &table->move->plan.base : &table->settled.base,
                        .count = count};
    load.shifted = plan_shifted(arena, table, members, load.base);
    load.map = plan_salted(arena, table, members, load.base);
    load.spots = ARENA_NEW(arena, struct spot, count);
    /* The last place is for shards that are no members, and are being drained. */
    load.rates = ARENA_NEW(arena, double, members.count + 1);
    load.fair = ARENA_NEW(arena, double, members.count + 1);
    double weight = 0;
    for (size_t i = 0; i < members.count; i++)
        weight += members.list[i].weight;
    for (size_t i = 0; i < members.count; i++)
        load.fair[i] = members.list[i].weight / weight;

    for (size_t i = 0; i < count; i++) {
        bytes_t key = points[i].key;
        load.spots[i] = (struct spot){points[i], cleave_key_prefix(key, load.map.partition_parts),
                                      members_index(members, cleave_map_route(&load.map, key)),
                                      .salted = map_salts(&load.map, key)};
        load.total += points[i].rate;
    }
    mark_combined(&load);
    for (const struct spot *spot = load.spots; spot < load.spots + count; spot++) {
        load.rates[spot->member] += spot->combined ? 0 : spot->at.rate;
        load.uncombined += spot->combined ? 0 : spot->at.rate;
    }
    return load;
}

void usage_add(struct usage *usage, const struct spot *spot)
{
    usage->rate += spot->at.rate;
    usage->of_kind[spot->at.kind] += spot->at.rate;
    usage->of_age[spot->at.age] += spot->at.rate;
}

bool usage_lasts(const struct usage *usage)
{
    return LEAST(usage->of_age[0], usage->of_age[TICKS - 1]) > LASTING * usage->rate / TICKS;
}

double usage_of_items(const struct usage *usage)
{
    return usage->of_kind[HEAT_GET] + usage->of_kind[HEAT_WRITE];
}

const struct spot *load_seek(const struct load *load, bytes_t key)
{
    size_t low = 0, high = load->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (bytes_less(load->spots[middle].at.key, key))
            low = middle + 1;
        else
            high = middle;
    }
    return load->spots + low;
}

struct usage load_usage(const struct load *load, struct cleave_key_range range)
{
    struct usage usage = {0};
    const struct spot *end = load_seek(load, range.end);
    for (const struct spot *spot = load_seek(load, range.start); spot < end; spot++)
        usage_add(&usage, spot);
    return usage;
}

const struct spot *load_next_key(const struct load *load, const struct spot *spot)
{
    const struct spot *next = spot + 1;
    while (next < load->spots + load->count &&
           bytes_equal(next->partition_key, spot->partition_key))
        next++;
    return next;
}

double load_ratio(const struct load *load, size_t member)
{
    return load->uncombined > 0 ? load->rates[member] / load->uncombined / load->fair[member] : 0;
}

size_t load_busiest(const struct load *load)
{
    size_t best = 0;
    for (size_t i = 1; i < load->members.count; i++)
        best = load_ratio(load, i) > load_ratio(load, best) ? i : best;
    return best;
}

size_t load_idlest(const struct load *load)
{
    size_t best = 0;
    for (size_t i = 1; i < load->members.count; i++)
        best = load_ratio(load, i) < load_ratio(load, best) ? i : best;
    return best;
}

/* The sum of the squares of the shares of whatever is dealt at random. Its inverse is how many
 * equal things would vary as much. */
static double concentration(const struct load *load, bool of_keys)
{
    double sum = 0;
    const struct spot *end = load->spots + load->count;
    for (const struct spot *spot = load->spots, *next; spot < end;) {
        double rate = 0;
        for (next = of_keys ? load_next_key(load, spot) : spot + 1; spot < next; spot++)
            rate += spot->combined || (of_keys && spot->salted) ? 0 : spot->at.rate;
        sum += rate * rate;
    }
    return sum / (load->uncombined * load->uncombined);
}

double load_chance(const struct load *load, size_t member, bool of_hashes)
{
    double fair = load->fair[member];
    double deviations =
        sqrt(2 * log((double)load->members.count)) + (of_hashes ? HASHING_MARGIN : SAMPLING_MARGIN);
    return 1 + deviations * sqrt(concentration(load, of_hashes) * (1 - fair) / fair);
}

bool load_is_excessive(const struct load *load, size_t member)
{
    return member < load->members.count && load->uncombined >= BUSY_RATE &&
           load_ratio(load, member) > UNEVEN &&
           load_ratio(load, member) > load_chance(load, member, false);
}

bool load_is_hashed(const struct load *load)
{
    return load->base->spans->layout->hashed != CLEAVE_HASHED_NOTHING;
}

bytes_t load_position(const struct load *load, const struct spot *spot)
{
    if (!load_is_hashed(load))
        return spot->at.key;
    const struct cleave_hash *function = load->base->spans->layout->function;
    return shift_bound_of_hash(load->arena, cleave_hash_key(function, spot->partition_key));
}
