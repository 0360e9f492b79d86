/* traffic.c - where new writes land, and how many shards each kind of read asks. */
#include "cli/plan/findings.h"

#include <math.h>

enum {
    ORDER_ROWS_MIN = 20,
    WINDOWS = 100,
    TOP_K = 10
};

/* Rows that arrived from here on are the newest tenth. */
static size_t first_new(const struct sample *sample)
{
    return sample->count - (sample->count + 9) / 10;
}

/* The partition key that `fraction` of the rows which arrived in [from, to) lie below. */
static bytes_t quantile(const struct sample *sample, size_t from, size_t to, double fraction)
{
    size_t below = (size_t)((double)(to - from - 1) * fraction + 0.5);
    for (const struct sampled_row *row = sample->rows;; row++) {
        if (row->arrival >= from && row->arrival < to && below-- == 0)
            return sampled_partition_key(row);
    }
}

/* Keys are sequential if nine in ten of the newest lie at one end of all the older ones, and the
 * oldest did not lie there too. A little disorder is allowed, as from several writers. */
static enum key_order find_order(const struct sample *sample)
{
    size_t split = first_new(sample), count = sample->count;
    if (count < ORDER_ROWS_MIN)
        return ORDER_NONE;
    int drift =
        bytes_compare(quantile(sample, split, count, 0.5), quantile(sample, 0, count - split, 0.5));
    if (drift > 0 &&
        !bytes_less(quantile(sample, split, count, 0.1), quantile(sample, 0, split, 0.95)))
        return ORDER_RISING;
    if (drift < 0 &&
        !bytes_less(quantile(sample, 0, split, 0.05), quantile(sample, split, count, 0.9)))
        return ORDER_FALLING;
    return ORDER_NONE;
}

static double busiest_share(struct arena *scratch, const struct study *study, struct model model)
{
    const struct sample *sample = &study->sample;
    size_t split = first_new(sample), count;
    if (model_is_ranged(&model)) {
        /* Ranges can only have been cut by the rows that were there already. */
        const struct cleave_weighted_key *older =
            study_weights(study, scratch, &model, split, &count);
        arrangement_cut(&model.before, scratch, older, count);
    }
    size_t *writes = ARENA_NEW(scratch, size_t, model.before.shards), most = 0;
    for (const struct sampled_row *row = sample->rows; row < sample->rows + sample->count; row++) {
        if (row->arrival >= split) {
            count = ++writes[model_owner(&model, row->key, row->partition_size)];
            most = GREATEST(most, count);
        }
    }
    return (double)most / (double)(sample->count - split);
}

static double shards_between(struct arena *scratch, const struct model *model, bytes_t first,
                             bytes_t last)
{
    struct cleave_shard_set set;
    cleave_map_cover(&model->before.ranges,
                     (struct cleave_key_range){first, key_prefix_end(scratch, last)}, NULL, &set);
    return (double)set.count;
}

static void ask_ranges(struct arena *scratch, const struct findings *findings,
                       struct outcome *outcome)
{
    const struct sample *sample = &findings->study->sample;
    const struct sampled_row *rows = sample->rows;
    double *asked = outcome->shards_asked;
    bytes_t largest = key_total_bytes(findings->largest);
    asked[READ_WITHIN_KEY] = shards_between(scratch, outcome->model, largest, largest);
    asked[READ_TOP_K] = shards_between(scratch, outcome->model, rows->key,
                                       rows[LEAST(sample->count, TOP_K) - 1].key);
    /* The ranges start at odd places, or the cuts would fall between them. */
    size_t width = sample->count / WINDOWS;
    struct random random = {0};
    double sum = 0;
    for (int i = 0; i < 10 * WINDOWS; i++) {
        const struct sampled_row *first = rows + random_below(&random, sample->count - width);
        sum += shards_between(scratch, outcome->model, first->key, first[width].key);
    }
    asked[READ_ACROSS_KEYS] = sum / (10 * WINDOWS);
}

/* A hash leaves no way to tell which shards hold a range, so all that own anything are asked. */
static void ask_hashes(struct outcome *outcome)
{
    const struct arrangement *before = &outcome->model->before;
    double owners = 0;
    for (uint32_t shard = 0; shard < before->shards; shard++)
        owners +=
            !before->slices || cleave_slices_share(before->slices, before->slice_count, shard) > 0;
    outcome->shards_asked[READ_WITHIN_KEY] = 1;
    outcome->shards_asked[READ_ACROSS_KEYS] = outcome->shards_asked[READ_TOP_K] = owners;
}

void traffic_follow(struct findings *findings)
{
    const struct study *study = findings->study;
    findings->order = find_order(&study->sample);
    for (size_t i = 0; i < study->model_count; i++) {
        struct outcome *outcome = &findings->outcomes[i];
        struct arena scratch = {0};
        outcome->new_writes = busiest_share(&scratch, study, *outcome->model);
        outcome->shards_asked[READ_POINT] = 1;
        if (model_is_ranged(outcome->model))
            ask_ranges(&scratch, findings, outcome);
        else
            ask_hashes(outcome);
        arena_free(&scratch);
    }
}

const double *traffic_timeline(struct arena *arena, const struct study *study,
                               const struct model *model)
{
    const struct sample *sample = &study->sample;
    size_t cells = (size_t)model->before.shards * PERIODS, rows[PERIODS] = {0};
    double *shares = ARENA_NEW(arena, double, cells);
    for (const struct sampled_row *row = sample->rows; row < sample->rows + sample->count; row++) {
        size_t period = row->arrival * PERIODS / sample->count;
        shares[model_owner(model, row->key, row->partition_size) * PERIODS + period]++;
        rows[period]++;
    }
    for (size_t i = 0; i < cells; i++)
        shares[i] /= (double)GREATEST(rows[i % PERIODS], 1);
    return shares;
}

double traffic_slow_share(double shards_asked)
{
    return 1 - pow(0.99, shards_asked);
}
