#include "jobs/hot/recovery.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/size.h"
#include "jobs/hot/split.h"
#include "jobs/hot/trend.h"
#include "jobs/survey.h"
#include "router/maps.h"
#include "router/plan.h"

/* A remedy is in use while it has this many uses a second, and this part of a shard's due. */
#define WARM_RATE (BUSY_RATE / 10)
#define WARM_SHARE 0.05

/* Shifts are in use only while the base map would be this uneven. */
#define STILL_UNEVEN 1.1

/* How long each must go unused. A key or a shift also waits a quarter of the time that it was in
 * use, up to an hour. */
#define TAIL_COOLS_US (10 * SECOND_US)
#define KEY_COOLS_US (30 * SECOND_US)
#define SHIFT_COOLS_US (120 * SECOND_US)
#define LINGERING_MAX_US (3600 * SECOND_US)
#define LINGERING_DIVISOR 4

/* A hashed table would put all of a partition key on one shard, so a larger one stays salted. */
#define GATHERED_SIZE_MAX (256 * MIB)

struct review {
    struct work *work;
    struct watch *watch;
    const struct load *load;
    const bool *may_continue;
    struct remedies *remedies;
    const char **done;
    uint64_t now_us;
};

bytes_t salt_partition_key(const struct table *table, struct cleave_key_range salt)
{
    char end[CLEAVE_KEY_SIZE_MAX];
    bytes_t key = cleave_key_prefix(salt.start, table->map.partition_parts);
    if (key.size == 0 || bytes_less((bytes_t){end, cleave_key_prefix_end(key, end)}, salt.end))
        return BYTES("");
    return key;
}

/* Gives the watch a warmth for each salt, and then each shift, keeping those that it had. */
static void align_warmths(struct watch *watch, const struct remedies *remedies, uint64_t now_us)
{
    size_t salts = remedies->salt_count, count = salts + remedies->shift_count;
    struct warmth *warmths = must_calloc(count + 1, sizeof *warmths);
    for (size_t i = 0; i < count; i++) {
        uint64_t signature = i < salts ? range_signature(remedies->salts[i].range)
                                       : ~range_signature(remedies->shifts[i - salts].range);
        warmths[i] = (struct warmth){signature, now_us, now_us};
        for (size_t old = 0; old < watch->warmth_count; old++)
            warmths[i] =
                watch->warmths[old].signature == signature ? watch->warmths[old] : warmths[i];
    }
    free(watch->warmths);
    watch->warmths = warmths;
    watch->warmth_count = count;
}

static bool is_warm(const struct load *load, double rate)
{
    return rate >= WARM_RATE && rate >= WARM_SHARE * load->uncombined / (double)load->members.count;
}

static bool has_lingered(const struct warmth *warmth, uint64_t least_us, uint64_t now_us)
{
    uint64_t extra_us = (warmth->warm_us - warmth->since_us) / LINGERING_DIVISOR;
    return now_us >= warmth->warm_us + least_us + LEAST(extra_us, LINGERING_MAX_US);
}

static enum status review_key(struct review *review, struct cleave_key_range salt,
                              struct warmth *warmth)
{
    const struct load *load = review->load;
    struct usage usage = load_usage(load, salt);
    if (is_warm(load, usage_of_items(&usage)))
        warmth->warm_us = review->now_us;
    if (!has_lingered(warmth, KEY_COOLS_US, review->now_us))
        return ST_OK;
    uint64_t size = 0;
    if (load_is_hashed(load))
        TRY(survey_size(review->work, load->table, salt, GATHERED_SIZE_MAX, review->may_continue,
                        &size));
    if (size > GATHERED_SIZE_MAX) {
        warmth->warm_us = review->now_us + LINGERING_MAX_US;
        return ST_OK;
    }
    remedies_unsalt(load->arena, review->remedies, salt);
    *review->done = "unsalting a partition key that has cooled";
    return ST_OK;
}

/* Gathers the whole ranges that the writes have left behind. The base map has already cut those to
 * size and dealt them out, so each row moves once. */
static void gather_behind(struct review *review, struct cleave_key_range salt, struct trend trend)
{
    const struct load *load = review->load;
    struct cleave_key_range rear =
        map_span_range(load->base, cleave_map_span(load->base, trend.rear));
    struct cleave_key_range cold = trend.direction == TREND_RISING
                                       ? (struct cleave_key_range){salt.start, rear.start}
                                       : (struct cleave_key_range){rear.end, salt.end};
    if (range_empty(cold))
        return;
    remedies_unsalt(load->arena, review->remedies, cold);
    *review->done = "";
}

static void review_tail(struct review *review, struct cleave_key_range salt, struct warmth *warmth)
{
    const struct load *load = review->load;
    /* Writes that stay in place are a matter for splits, which cost readers nothing. */
    struct trend trend = trend_in(load, salt, true);
    bool advances = trend.direction != TREND_NONE && is_warm(load, trend.rate);
    if (advances)
        warmth->warm_us = review->now_us;
    if (load_is_hashed(load) || review->now_us >= warmth->warm_us + TAIL_COOLS_US) {
        remedies_unsalt(load->arena, review->remedies, salt);
        *review->done = "gathering a tail that has cooled";
    } else if (advances && review->now_us >= warmth->since_us + TAIL_COOLS_US &&
               !load->table->move) {
        gather_behind(review, salt, trend);
    }
}

static bool is_uneven_without_shifts(const struct load *load)
{
    double *rates = ARENA_NEW(load->arena, double, load->members.count + 1);
    for (const struct spot *spot = load->spots; spot < load->spots + load->count; spot++) {
        uint32_t owner = cleave_map_route(load->base, spot->at.key);
        if (!spot->combined)
            rates[spot->salted ? spot->member : members_index(load->members, owner)] +=
                spot->at.rate;
    }
    for (size_t i = 0; i < load->members.count; i++) {
        if (rates[i] > STILL_UNEVEN * load->fair[i] * load->uncombined)
            return true;
    }
    return false;
}

static void review_shifts(struct review *review, struct warmth *warmths)
{
    const struct load *load = review->load;
    const struct remedies *had = &load->table->remedies;
    bool needed = had->shift_count > 0 && is_uneven_without_shifts(load);
    for (size_t i = had->shift_count; i-- > 0;) {
        bool applies = shift_applies(&had->shifts[i], load->members, load->base);
        if (needed && applies && split_usage(load, &had->shifts[i]).rate >= WARM_RATE / 4)
            warmths[i].warm_us = review->now_us;
        if (!applies || has_lingered(&warmths[i], SHIFT_COOLS_US, review->now_us)) {
            remedies_unshift(load->arena, review->remedies, i);
            *review->done = "undoing a split that has cooled";
        }
    }
}

enum status recovery_review(struct work *work, struct watch *watch, const struct load *load,
                            const bool *may_continue, struct remedies *remedies, const char **done)
{
    const struct remedies *had = &load->table->remedies;
    struct review review = {work, watch, load, may_continue, remedies, done, work_now_us(work)};
    align_warmths(watch, had, review.now_us);
    for (size_t i = 0; i < had->salt_count; i++) {
        struct cleave_key_range salt = had->salts[i].range;
        if (had->salts[i].manual)
            continue;
        if (salt_partition_key(load->table, salt).size > 0)
            TRY(review_key(&review, salt, &watch->warmths[i]));
        else
            review_tail(&review, salt, &watch->warmths[i]);
    }
    review_shifts(&review, watch->warmths + had->salt_count);
    return ST_OK;
}
