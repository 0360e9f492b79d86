/* study.h - everything that one pass over the rows gathers about one candidate key. */
#pragma once

#include <pthread.h>

#include "base/buffer.h"
#include "cli/plan/distinct.h"
#include "cli/plan/key_totals.h"
#include "cli/plan/model.h"
#include "cli/plan/sample.h"

/* What a row gives every candidate. */
struct row_facts {
    double time; /* NAN if it has none */
    double bytes, requests;
};

/* Rows that are counted together, on a second thread, while the next are read. */
struct row_batch {
    struct waiting_row {
        struct row_facts facts;
        uint32_t size, partition_size;
    } * rows;
    size_t count;
    struct buffer keys;
};

struct study {
    struct key_schema key;
    bool key_has_dates;
    uint64_t skipped; /* rows that no table would take */
    const char *first_skipped;
    struct row_batch filling;
    pthread_t counter;
    bool counting;

    /* The rest is the counter's while it runs, and shares no cache line with the above. */
    char gap[64];
    struct row_batch full;
    struct model *models; /* the first is Cleave's default */
    size_t model_count;
    struct load total;
    struct load squares;          /* the sum of each row's weight, squared */
    double first_time, last_time; /* infinite if no row has one */
    struct key_totals keys;
    struct distinct items; /* if there is a sort key */
    struct sample sample;
};

/* `key` is set. */
void study_open(struct study *study, struct arena *arena, const struct question *question);

/* `values` are the key's, and within DynamoDB's limits. */
void study_add(struct study *study, const struct value *values, struct row_facts facts);

/* Cuts the ranges, and gives every model its final loads. See sample_finish for `timed`. */
void study_finish(struct study *study, struct arena *arena, bool timed);

/* The weights by which a ranged model is cut: those of the sampled rows written before `arrival`.
 */
const struct cleave_weighted_key *study_weights(const struct study *study, struct arena *arena,
                                                const struct model *model, size_t arrival,
                                                size_t *count);

static inline bool study_has_sort_key(const struct study *study)
{
    return study->key.count > study->key.partition_count;
}

/* Whether a ranged model is cut by every key, and not by sampled rows. Sorting many is slow. */
static inline bool study_cuts_by_keys(const struct study *study, const struct model *model)
{
    return model->kind == MODEL_RANGES && !study->keys.spilled &&
           study->keys.count <= study->sample.capacity;
}

/* Whether the sample is only some of the rows. */
static inline bool study_is_sampled(const struct study *study)
{
    return study->sample.level > 0;
}
