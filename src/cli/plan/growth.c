/* growth.c - partition keys that never stop growing, and what adding a date to them would do. */
#include "cli/plan/findings.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum {
    GROWING_ROWS_MIN = 10
};

double growth_bytes_per_day(const struct key_total *key)
{
    return key->load.of[MEASURE_BYTES] * DAY_SECONDS / (key->last - key->first);
}

static void rank(struct growth *growth, const struct key_total *key)
{
    for (size_t i = 0; i < growth->fastest_count; i++) {
        if (growth_bytes_per_day(key) > growth_bytes_per_day(growth->fastest[i])) {
            const struct key_total *slower = growth->fastest[i];
            growth->fastest[i] = key;
            key = slower;
        }
    }
    if (growth->fastest_count < GROWING_KEYS_MAX)
        growth->fastest[growth->fastest_count++] = key;
}

struct bucketed_row {
    uint64_t hash;
    double bytes;
};

static int by_hash(const void *a, const void *b)
{
    uint64_t x = ((const struct bucketed_row *)a)->hash, y = ((const struct bucketed_row *)b)->hash;
    return (x > y) - (x < y);
}

/* Of the row's partition key with one more part, such as "2024-01" or "2024-01-31". */
static uint64_t bucketed_hash(const struct study *study, const struct sampled_row *row,
                              enum bucket_kind kind)
{
    char key[CLEAVE_KEY_SIZE_MAX], date[DATE_TEXT_MAX];
    struct tm day;
    gmtime_r(&(time_t){isnan(row->time) ? 0 : (time_t)floor(row->time)}, &day);
    size_t size = strftime(date, sizeof date, kind == BUCKET_DAY ? "%F" : "%Y-%m", &day);
    memcpy(key, row->key.data, row->partition_size);
    size = cleave_key_encode((struct cleave_key_part){CLEAVE_KEY_STRING, {date, size}},
                             key + row->partition_size);
    return model_hash(study->models, (bytes_t){key, row->partition_size + size});
}

static struct bucket_effect try_bucket(const struct study *study, enum bucket_kind kind)
{
    const struct sample *sample = &study->sample;
    const struct model *model = study->models;
    struct arena scratch = {0};
    struct bucketed_row *rows = ARENA_NEW(&scratch, struct bucketed_row, sample->count);
    struct load *shards = ARENA_NEW(&scratch, struct load, model->before.shards);
    for (size_t i = 0; i < sample->count; i++) {
        rows[i] = (struct bucketed_row){bucketed_hash(study, &sample->rows[i], kind),
                                        sample->rows[i].bytes};
        shards[model_route(model, &model->before, BYTES(""), rows[i].hash)].of[MEASURE_ROWS]++;
    }
    qsort(rows, sample->count, sizeof *rows, by_hash);

    struct bucket_effect effect = {
        .max_over_mean = balance_of(shards, model->before.shards, MEASURE_ROWS).max_over_mean};
    double scale = study->total.of[MEASURE_ROWS] / (double)sample->count, count = 0, bytes = 0;
    for (size_t i = 0; i < sample->count; i++) {
        bool continues = i > 0 && rows[i].hash == rows[i - 1].hash;
        count = continues * count + scale;
        bytes = continues * bytes + scale * rows[i].bytes;
        if (bytes >= effect.largest_bytes) {
            effect.largest_rows = count;
            effect.largest_bytes = bytes;
        }
    }
    arena_free(&scratch);
    return effect;
}

void growth_follow(struct findings *findings)
{
    const struct study *study = findings->study;
    struct growth *growth = &findings->growth;
    double span = study->last_time - study->first_time;
    growth->known = span > 0;
    if (!growth->known)
        return;
    growth->days = span / DAY_SECONDS;
    EACH_KEY(key, &study->keys) {
        if (key->load.of[MEASURE_ROWS] < GROWING_ROWS_MIN ||
            key->first > study->first_time + span / 2 || key->last < study->last_time - span / 10)
            continue;
        growth->keys += key->load.of[MEASURE_KEYS];
        growth->rows += key->load.of[MEASURE_KEYS] * key->load.of[MEASURE_ROWS];
        rank(growth, key);
    }
    for (int kind = 0; kind < BUCKET_KINDS && growth->fastest_count > 0; kind++) {
        struct bucket_effect *effect = &growth->buckets[kind];
        *effect = try_bucket(study, kind);
        /* An estimate must not make a part of a key larger than the whole. */
        effect->largest_bytes =
            fmin(effect->largest_bytes, findings->largest->load.of[MEASURE_BYTES]);
    }
}
