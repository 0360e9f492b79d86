#include "jobs/hot/diagnosis.h"

#include "jobs/hot/split.h"
#include "router/heat/salting.h"
#include "router/maps.h"

/* A key that alone overloads no shard is salted only if it has this part of a shard's due, and
 * this many times the traffic of the mean key in the sample. */
#define KEY_SHARE_MIN 0.5
#define KEY_OUTLIER 4.0

/* A salt copies each query to every shard, so gets and writes must be at least this part of them.
 */
#define ITEMS_PER_QUERY_MIN 0.5

static bool is_loose(const struct spot *spot)
{
    return !spot->salted && !spot->combined;
}

/* The key's traffic that no remedy has yet. Sets `member` to where it was sent last. */
static struct usage loose_usage(const struct load *load, const struct spot *first, size_t *member)
{
    struct usage usage = {0};
    *member = first->member;
    for (const struct spot *spot = first, *end = load_next_key(load, first); spot < end; spot++) {
        if (is_loose(spot)) {
            usage_add(&usage, spot);
            *member = spot->member;
        }
    }
    return usage;
}

static size_t key_count(const struct load *load)
{
    size_t count = 0;
    for (const struct spot *spot = load->spots; spot < load->spots + load->count;
         spot = load_next_key(load, spot))
        count++;
    return count;
}

const char *diagnose_key(const struct load *load, const struct spot *first)
{
    size_t member;
    struct usage usage = loose_usage(load, first, &member);
    if (load->members.count == 1)
        return "there is only one shard";
    if (load->uncombined < BUSY_RATE || usage.rate < BUSY_RATE / 2)
        return "its shard can carry so little traffic";
    if (!load_is_excessive(load, member))
        return "its shard is not overloaded";
    double due = load->fair[member] * load->uncombined;
    bool outlier = usage.rate * (double)key_count(load) >= KEY_OUTLIER * load->uncombined;
    if (usage.rate < (outlier ? KEY_SHARE_MIN : UNEVEN) * due)
        return "it is a small part of its shard's load";
    if (!table_groups_rows(load->table))
        return "it is one item, which no hash can divide";
    if (usage_of_items(&usage) < ITEMS_PER_QUERY_MIN * usage.of_kind[HEAT_QUERY])
        return "it is mostly queried, and a salt would send each query to every shard";
    return usage_lasts(&usage) ? NULL : "it has been hot for only a moment";
}

static bool find_key(const struct load *load, struct diagnosis *out)
{
    double heaviest = BUSY_RATE / 2;
    for (const struct spot *first = load->spots; first < load->spots + load->count;
         first = load_next_key(load, first)) {
        size_t member;
        double rate = loose_usage(load, first, &member).rate;
        if (rate < heaviest || diagnose_key(load, first))
            continue;
        heaviest = rate;
        struct cleave_key_range range = range_of_prefix(load->arena, first->partition_key);
        *out =
            (struct diagnosis){AILMENT_KEY, member, range, .trend = trend_in(load, range, false)};
    }
    return out->ailment == AILMENT_KEY;
}

static struct cleave_key_range span_around(const struct load *load, bytes_t key)
{
    return map_span_range(&load->map, cleave_map_span(&load->map, key));
}

/* The span with the most of the newest writes that no remedy has. */
static struct cleave_key_range most_written_span(const struct load *load)
{
    struct cleave_key_range best = KEY_RANGE_ALL;
    double most = 0;
    for (const struct spot *spot = load->spots; spot < load->spots + load->count;) {
        struct cleave_key_range span = span_around(load, spot->at.key);
        double rate = 0;
        const struct spot *end = GREATEST(load_seek(load, span.end), spot + 1);
        for (; spot < end; spot++)
            rate += is_loose(spot) && spot->at.age == 0 && spot->at.kind == HEAT_WRITE
                        ? spot->at.rate
                        : 0;
        if (rate > most) {
            most = rate;
            best = span;
        }
    }
    return best;
}

/* Ranges are cut and dealt out behind a tail, which makes its past load look even. So it is
 * judged by its own rate, all of which is on one shard at any moment. */
static bool find_tail_in(const struct load *load, struct cleave_key_range range,
                         struct diagnosis *out)
{
    struct trend trend = trend_in(load, range, false);
    if (trend.direction == TREND_NONE || trend.rate < BUSY_RATE / 2)
        return false;
    size_t member = load_seek(load, trend.front)->member;
    double due = load->fair[member] * load->uncombined;
    if (trend.rate < (load_is_excessive(load, member) ? KEY_SHARE_MIN : UNEVEN) * due)
        return false;
    *out = (struct diagnosis){AILMENT_TAIL, member, span_around(load, trend.front), .trend = trend};
    return true;
}

static struct diagnosis find_spread(const struct load *load)
{
    struct diagnosis found = {AILMENT_UNTREATED, .member = load_busiest(load)};
    if (!load_is_excessive(load, found.member))
        found.ailment = AILMENT_NONE;
    else if (load_is_hashed(load) &&
             load_ratio(load, found.member) <= load_chance(load, found.member, true))
        found.why = "chance explains it: the traffic goes to few keys";
    else if (load->table->remedies.shift_count >= SHIFTS_MAX)
        found.why = "the table has as many splits by load as it may";
    else if (split_find(load, found.member, &found.shift))
        found.ailment = AILMENT_SPREAD;
    else
        found.why = "no split would help: the load travels, or is on a few keys";
    return found;
}

struct diagnosis diagnose(const struct load *load)
{
    struct diagnosis found = {0};
    if (load->members.count == 1 || load->uncombined < BUSY_RATE || find_key(load, &found))
        return found;
    if (!load_is_hashed(load) && (find_tail_in(load, KEY_RANGE_ALL, &found) ||
                                  find_tail_in(load, most_written_span(load), &found)))
        return found;
    return find_spread(load);
}
