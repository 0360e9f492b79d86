/* collisions.c - counts the pairs of keys that a hash of 32 or 64 bits cannot tell apart. */
#include "cli/plan/findings.h"

#include <math.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 6
};

/* A radix sort: several times faster than qsort on millions of hashes. DIGITS is even, so the
 * result ends in `hashes`. */
static void sort(uint64_t *hashes, uint64_t *spare, size_t count)
{
    for (int shift = 0; shift < DIGITS * DIGIT_BITS; shift += DIGIT_BITS) {
        size_t next[(1 << DIGIT_BITS) + 1] = {0}, mask = (1 << DIGIT_BITS) - 1;
        for (size_t i = 0; i < count; i++)
            next[(hashes[i] >> shift & mask) + 1]++;
        for (size_t digit = 0; digit < mask; digit++)
            next[digit + 1] += next[digit];
        for (size_t i = 0; i < count; i++)
            spare[next[hashes[i] >> shift & mask]++] = hashes[i];
        uint64_t *sorted = spare;
        spare = hashes;
        hashes = sorted;
    }
}

static double count_pairs(const uint64_t *hashes, size_t count, int bits)
{
    double pairs = 0;
    for (size_t i = 1, run = 0; i < count; i++) {
        run = (hashes[i] ^ hashes[i - 1]) >> (64 - bits) ? 0 : run + 1;
        pairs += (double)run;
    }
    return pairs;
}

static struct collisions collisions_of(const struct study *study, const struct model *model)
{
    struct arena scratch = {0};
    uint64_t *hashes = arena_alloc(&scratch, 2 * study->keys.count * sizeof *hashes);
    size_t count = 0;
    EACH_KEY(key, &study->keys)
        hashes[count++] = model_hash(model, key_total_bytes(key));
    sort(hashes, hashes + count, count);
    double scale = pow(study->total.of[MEASURE_KEYS] / (double)count, 2);
    struct collisions found = {scale * count_pairs(hashes, count, 32),
                               scale * count_pairs(hashes, count, 64)};
    arena_free(&scratch);
    return found;
}

void collisions_count(struct findings *findings)
{
    const struct study *study = findings->study;
    double keys = study->total.of[MEASURE_KEYS], pairs = keys * (keys - 1) / 2;
    findings->expected_collisions = (struct collisions){ldexp(pairs, -32), ldexp(pairs, -64)};
    struct collisions common = collisions_of(study, study->models);
    for (size_t i = 0; i < study->model_count; i++) {
        const struct model *model = &study->models[i];
        bool unhashed = model_is_ranged(model) || (model->kind == MODEL_MOD && model->hash);
        findings->outcomes[i].collisions = unhashed      ? (struct collisions){NAN, NAN}
                                           : model->hash ? collisions_of(study, model)
                                                         : common;
    }
}
