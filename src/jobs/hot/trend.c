#include "jobs/hot/trend.h"

/* The part of a tick's writes that may stray past its edge. */
#define STRAYS 0.1

/* Of the newest writes, these parts lie past the edges of one and two ticks before. A process's
 * window straddles two ticks, so the nearer test is the weaker. */
#define PAST_PREVIOUS 0.3
#define PAST_EARLIER 0.5

/* The spots from one end of a range inwards. The walk may leave by the other end, because a
 * front can have entered the range only lately. */
struct walk {
    const struct spot *spots;
    ptrdiff_t first;
    ptrdiff_t step;
    size_t inside; /* steps that are in the range */
    size_t length;
    bool salted;
};

static double rate_at(const struct walk *walk, size_t steps, unsigned age)
{
    const struct spot *spot = &walk->spots[walk->first + walk->step * (ptrdiff_t)steps];
    bool counts = spot->at.age == age && spot->at.kind == HEAT_WRITE && !spot->combined &&
                  spot->salted == walk->salted;
    return counts ? spot->at.rate : 0;
}

static double rate_within(const struct walk *walk, size_t steps, unsigned age)
{
    double rate = 0;
    for (size_t i = 0; i < steps && i < walk->inside; i++)
        rate += rate_at(walk, i, age);
    return rate;
}

/* The step at which the writes of that age pass `rate`, or the walk's length. */
static size_t reach(const struct walk *walk, unsigned age, double rate)
{
    size_t steps = 0;
    while (steps < walk->length && (rate -= rate_at(walk, steps, age)) >= 0)
        steps++;
    return steps;
}

static bool advances(const struct walk *walk, double newest)
{
    size_t edges[TICKS];
    for (unsigned age = 1; age < TICKS; age++) {
        if ((edges[age] = reach(walk, age, STRAYS * newest)) == walk->length)
            return false;
    }
    return rate_within(walk, edges[1], 0) >= PAST_PREVIOUS * newest &&
           rate_within(walk, edges[2], 0) >= PAST_EARLIER * newest && edges[1] < edges[TICKS - 1];
}

static bytes_t key_reached(const struct walk *walk, double rate)
{
    return walk->spots[walk->first + walk->step * (ptrdiff_t)reach(walk, 0, rate)].at.key;
}

struct trend trend_in(const struct load *load, struct cleave_key_range range, bool salted)
{
    ptrdiff_t first = load_seek(load, range.start) - load->spots;
    ptrdiff_t end = load_seek(load, range.end) - load->spots;
    size_t inside = (size_t)(end - first);
    struct walk down = {load->spots, end - 1, -1, inside, (size_t)end, salted};
    struct walk up = {load->spots, first, 1, inside, load->count - (size_t)first, salted};
    double newest = rate_within(&up, inside, 0);
    bool rising = newest > 0 && advances(&down, newest);
    if (!rising && !(newest > 0 && advances(&up, newest)))
        return (struct trend){TREND_NONE, .rate = newest * TICKS};
    const struct walk *walk = rising ? &down : &up;
    return (struct trend){rising ? TREND_RISING : TREND_FALLING, key_reached(walk, STRAYS * newest),
                          key_reached(walk, (1 - STRAYS) * newest), newest * TICKS};
}
