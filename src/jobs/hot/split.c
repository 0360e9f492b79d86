#include "jobs/hot/split.h"

#include <math.h>
#include <stdlib.h>

#include "router/maps.h"

/* A move must lower the busier of its two shards by this part of a fair share. */
#define GAIN_MIN 0.1

/* The load of one partition key, within one range or slice. */
struct atom {
    bytes_t position;
    struct cleave_key_range partition;
    struct usage usage;
};

struct choice {
    double peak; /* the higher of the two shards' ratios afterwards */
    double miss; /* how far its load is from the load that should move */
    struct cleave_key_range range;
};

struct search {
    const struct load *load;
    size_t busy, idle;
    double wanted;
    struct choice best;
};

static struct cleave_key_range slice_around(const struct load *load, bytes_t position)
{
    const struct cleave_layout *layout = load->shifted.spans->layout;
    uint64_t hash = shift_hash_of_bound(position);
    size_t next = 1;
    while (next < layout->slice_count && layout->slices[next].first <= hash)
        next++;
    return (struct cleave_key_range){
        shift_bound_of_hash(load->arena, layout->slices[next - 1].first),
        next < layout->slice_count ? shift_bound_of_hash(load->arena, layout->slices[next].first)
                                   : SHIFT_HASHES_END};
}

static struct atom atom_at(const struct load *load, const struct spot *spot)
{
    if (load_is_hashed(load)) {
        bytes_t position = load_position(load, spot);
        return (struct atom){position, .partition = slice_around(load, position)};
    }
    struct cleave_key_range span =
        map_span_range(&load->shifted, cleave_map_span(&load->shifted, spot->at.key));
    return (struct atom){bytes_less(spot->partition_key, span.start) ? span.start
                                                                     : spot->partition_key,
                         .partition = span};
}

static struct atom *atoms_of(const struct load *load, size_t member, size_t *count)
{
    struct atom *atoms = NULL;
    *count = 0;
    for (const struct spot *spot = load->spots; spot < load->spots + load->count; spot++) {
        if (spot->member != member || spot->salted || spot->combined)
            continue;
        struct atom atom = atom_at(load, spot);
        if (*count == 0 || !bytes_equal(atoms[*count - 1].position, atom.position))
            *ARENA_PUSH(load->arena, atoms, *count) = atom;
        usage_add(&atoms[*count - 1].usage, spot);
    }
    if (*count > 0)
        qsort(atoms, *count, sizeof *atoms, bytes_order);
    return atoms;
}

static void absorb(struct usage *sum, const struct usage *usage)
{
    sum->rate += usage->rate;
    for (unsigned age = 0; age < TICKS; age++)
        sum->of_age[age] += usage->of_age[age];
}

static void consider(struct search *search, const struct usage *moved,
                     struct cleave_key_range range)
{
    const struct load *load = search->load;
    double share = moved->rate / load->uncombined;
    struct choice choice = {fmax(load_ratio(load, search->busy) - share / load->fair[search->busy],
                                 load_ratio(load, search->idle) + share / load->fair[search->idle]),
                            fabs(moved->rate - search->wanted), range};
    if (choice.miss < search->best.miss && usage_lasts(moved) && !range_empty(range) &&
        choice.peak <= load_ratio(load, search->busy) - GAIN_MIN)
        search->best = choice;
}

/* Tries each cut of one partition, and moving either side. */
static void consider_cuts(struct search *search, const struct atom *atoms, size_t count)
{
    struct cleave_key_range whole = atoms->partition;
    struct usage upper = {0}, lower = {0};
    for (size_t i = count; i-- > 0;) {
        absorb(&upper, &atoms[i].usage);
        consider(search, &upper, (struct cleave_key_range){atoms[i].position, whole.end});
    }
    for (size_t i = 0; i + 1 < count; i++) {
        absorb(&lower, &atoms[i].usage);
        /* The upper side is preferred unless one heavy key spoils it. */
        if (search->best.miss > GAIN_MIN * search->wanted)
            consider(search, &lower, (struct cleave_key_range){whole.start, atoms[i + 1].position});
    }
}

bool split_find(const struct load *load, size_t busy, struct shift *out)
{
    size_t idle = load_idlest(load), count;
    double excess = load->rates[busy] - load->fair[busy] * load->uncombined;
    double room = load->fair[idle] * load->uncombined - load->rates[idle];
    struct search search = {load, busy, idle, fmin(excess, room), .best.miss = INFINITY};
    const struct atom *atoms = atoms_of(load, busy, &count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && bytes_equal(atoms[end].partition.start, atoms[first].partition.start))
            end++;
        consider_cuts(&search, atoms + first, end - first);
    }
    *out = (struct shift){load_is_hashed(load), search.best.range, load->members.list[idle].shard};
    return isfinite(search.best.miss);
}

struct usage split_usage(const struct load *load, const struct shift *shift)
{
    struct usage usage = {0};
    for (const struct spot *spot = load->spots; spot < load->spots + load->count; spot++) {
        if (!spot->salted && !spot->combined &&
            range_holds(shift->range, load_position(load, spot)))
            usage_add(&usage, spot);
    }
    return usage;
}
