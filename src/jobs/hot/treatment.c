#include "jobs/hot/treatment.h"

#include "jobs/move/planner.h"

/* No split comes sooner than this after another remedy, so that the window shows that one's effect.
 */
#define SPLIT_REST_US ((TICKS + 1) * TICK_US)

/* While the oldest tick has less than this part of the mean, the load has only just begun. Few cuts
 * then seem to last, and the best of those may be a poor one. */
#define FULL_WINDOW 0.7

enum {
    /* More than TICKS: by then, the samples from before the cheap remedy are gone. */
    STUBBORN_TICKS = TICKS + 1,
    /* Traffic that keeps turning to new keys is dealt afresh in every window, and one deal in a
     * hundred is uneven beyond the allowance for chance. Two whole windows running are not. */
    SLICE_TICKS = 2 * TICKS + 1
};

/* Counts another tick of trouble at `landmark`, and gives how many there have been. */
static unsigned persist(struct watch *watch, bytes_t landmark)
{
    uint64_t signature = range_signature((struct cleave_key_range){landmark, landmark});
    watch->stubborn_ticks = signature == watch->stubborn_signature ? watch->stubborn_ticks + 1 : 1;
    watch->stubborn_signature = signature;
    return watch->stubborn_ticks;
}

/* Leaves `out` empty while the key's earlier salt has yet to show whether it is enough. */
static enum status salt_for_key(struct work *work, struct watch *watch, const struct load *load,
                                const struct diagnosis *diagnosis, struct cleave_key_range *out)
{
    struct cleave_key_range key = diagnosis->range;
    if (remedies_salt_in(&load->table->remedies, key)) {
        if (persist(watch, key.start) >= STUBBORN_TICKS)
            *out = key;
        return ST_OK;
    }
    *out = key;
    if (diagnosis->trend.direction == TREND_NONE)
        return ST_OK;
    return planner_beyond(work, load->table, key, diagnosis->trend.direction == TREND_RISING, out);
}

/* A front that has rows ahead of it may only be passing over them. It gets the rest of its span
 * once it has stayed there for a while. */
static enum status salt_for_tail(struct work *work, struct watch *watch, const struct load *load,
                                 const struct diagnosis *diagnosis, struct cleave_key_range *out)
{
    bool rising = diagnosis->trend.direction == TREND_RISING;
    struct cleave_key_range span = diagnosis->range;
    if (rising ? bytes_equal(span.end, CLEAVE_KEY_END) : span.start.size == 0)
        return planner_beyond(work, load->table, span, rising, out);
    if (persist(watch, rising ? span.end : span.start) >= STUBBORN_TICKS) {
        *out = span;
        *(rising ? &out->start : &out->end) =
            cleave_key_prefix(diagnosis->trend.front, load->map.partition_parts);
    }
    return ST_OK;
}

static bool split_is_due(struct work *work, struct watch *watch, const struct load *load,
                         const struct diagnosis *diagnosis)
{
    struct usage all = load_usage(load, KEY_RANGE_ALL);
    bool full = all.of_age[TICKS - 1] >= FULL_WINDOW * all.rate / TICKS;
    bytes_t busy = load->members.list[diagnosis->member].name;
    return (!diagnosis->shift.hashed || persist(watch, busy) >= SLICE_TICKS) && full &&
           !load->table->move && work_now_us(work) >= watch->splits_from_us;
}

enum status treat(struct work *work, struct watch *watch, const struct load *load,
                  const struct diagnosis *diagnosis, struct remedies *remedies, const char **done)
{
    struct salt salt = {0};
    if (diagnosis->ailment == AILMENT_KEY && remedies->salt_count < SALTS_MAX)
        TRY(salt_for_key(work, watch, load, diagnosis, &salt.range));
    if (diagnosis->ailment == AILMENT_TAIL && remedies->salt_count < SALTS_MAX)
        TRY(salt_for_tail(work, watch, load, diagnosis, &salt.range));
    if (diagnosis->ailment == AILMENT_NONE || diagnosis->ailment == AILMENT_UNTREATED)
        watch->stubborn_ticks -= watch->stubborn_ticks > 0;
    if (!range_empty(salt.range)) {
        remedies_salt(load->arena, remedies, salt);
        *done = diagnosis->ailment == AILMENT_KEY ? "salting a hot partition key"
                                                  : "salting a hot tail";
    }
    if (diagnosis->ailment == AILMENT_SPREAD && split_is_due(work, watch, load, diagnosis)) {
        remedies_shift(load->arena, remedies, diagnosis->shift);
        *done = diagnosis->shift.hashed ? "splitting a hot slice" : "splitting a hot range";
    }
    if (*done)
        watch->splits_from_us = work_now_us(work) + SPLIT_REST_US;
    return ST_OK;
}
