#include "cli/plan/study.h"

#include <math.h>
#include <stdlib.h>

enum {
    BATCH_ROWS = 8192,
    BATCH_KEY_SIZE = 512 << 10,
    GROUP_ROWS = 64
};

/* Hashed models need no knowledge of other keys, so their loads stay exact when keys are spilled.
 */
static void tally_hashed(void *argument, const struct key_total *total)
{
    struct study *study = argument;
    bytes_t key = key_total_bytes(total);
    uint64_t common = model_hash(study->models, key);
    for (struct model *model = study->models; model < study->models + study->model_count; model++) {
        if (!model_is_ranged(model))
            model_tally(model, key, model->hash ? model_hash(model, key) : common, &total->load);
    }
}

static void wait_for_counter(void *argument)
{
    struct study *study = argument;
    if (study->counting)
        pthread_join(study->counter, NULL);
    study->counting = false;
}

static struct row_batch new_batch(struct arena *arena)
{
    return (struct row_batch){arena_alloc(arena, BATCH_ROWS * sizeof(struct waiting_row)),
                              .keys.arena = arena};
}

void study_open(struct study *study, struct arena *arena, const struct question *question)
{
    size_t memory = question->memory / question->keys.count;
    study->models = models_make(arena, question, &study->key, &study->model_count);
    study->first_time = INFINITY;
    study->last_time = -INFINITY;
    study->keys = (struct key_totals){&study->total, tally_hashed, .context = study};
    key_totals_open(&study->keys, arena, memory / 8 * 5);
    distinct_open(&study->items, arena, memory / 4);
    sample_open(&study->sample, arena, memory / 16);
    study->filling = new_batch(arena);
    study->full = new_batch(arena);
    arena_on_free(arena, wait_for_counter, study);
}

struct hashed_key {
    bytes_t key;
    uint32_t partition_hash;
    uint64_t whole_hash;
};

static void count_row(struct study *study, const struct waiting_row *row,
                      const struct hashed_key *hashed)
{
    bytes_t key = hashed->key;
    struct row_facts facts = row->facts;
    if (sample_draws(&study->sample))
        sample_add(&study->sample,
                   &(struct sampled_row){key, row->partition_size,
                                         (uint64_t)study->total.of[MEASURE_ROWS], facts.time,
                                         facts.bytes, .requests = facts.requests});
    double items =
        key.size > row->partition_size ? distinct_add(&study->items, hashed->whole_hash) : 0;
    struct load load = {{0, items, 1, facts.bytes, facts.requests}};
    struct key_total *total = key_totals_find(
        &study->keys, (bytes_t){key.data, row->partition_size}, hashed->partition_hash);
    load_add(&total->load, &load, 1);
    load_add(&study->total, &load, 1);
    study->squares.of[MEASURE_BYTES] += facts.bytes * facts.bytes;
    study->squares.of[MEASURE_REQUESTS] += facts.requests * facts.requests;
    /* Comparisons with NAN are false. */
    total->first = LEAST(facts.time, total->first);
    total->last = GREATEST(facts.time, total->last);
    study->first_time = LEAST(facts.time, study->first_time);
    study->last_time = GREATEST(facts.time, study->last_time);
}

/* In steps, so that the rows' cache misses overlap. Returns where the next key starts. */
static const char *count_group(struct study *study, const struct waiting_row *rows, size_t count,
                               const char *key)
{
    struct hashed_key hashed[GROUP_ROWS];
    for (size_t i = 0; i < count; key += rows[i++].size) {
        hashed[i].key = (bytes_t){key, rows[i].size};
        hashed[i].partition_hash =
            (uint32_t)cleave_xxh3.position((bytes_t){key, rows[i].partition_size});
        hashed[i].whole_hash =
            rows[i].size > rows[i].partition_size ? cleave_xxh3.position(hashed[i].key) : 0;
    }
    for (size_t i = 0; i < count; i++) {
        key_totals_prefetch(&study->keys, hashed[i].partition_hash);
        distinct_prefetch(&study->items, hashed[i].whole_hash);
    }
    for (size_t i = 0; i < count; i++)
        key_totals_prefetch_key(&study->keys, hashed[i].partition_hash);
    for (size_t i = 0; i < count; i++)
        count_row(study, &rows[i], &hashed[i]);
    return key;
}

static void *count_batch(void *argument)
{
    struct study *study = argument;
    struct row_batch *batch = &study->full;
    const char *key = batch->keys.data;
    for (size_t i = 0; i < batch->count; i += GROUP_ROWS)
        key = count_group(study, batch->rows + i, LEAST(batch->count - i, GROUP_ROWS), key);
    batch->count = batch->keys.size = 0;
    return NULL;
}

static void hand_over(struct study *study)
{
    wait_for_counter(study);
    struct row_batch emptied = study->full;
    study->full = study->filling;
    study->filling = emptied;
    study->counting = pthread_create(&study->counter, NULL, count_batch, study) == 0;
    if (!study->counting)
        count_batch(study);
}

static void append_parts(struct buffer *out, const struct value *values, size_t count)
{
    for (const struct value *value = values; value < values + count; value++) {
        struct cleave_key_part part = {value->type == VALUE_S   ? CLEAVE_KEY_STRING
                                       : value->type == VALUE_N ? CLEAVE_KEY_NUMBER
                                                                : CLEAVE_KEY_BINARY,
                                       value->payload};
        char *room = buffer_reserve(out, cleave_key_part_bound(part.value.size));
        out->size += cleave_key_encode(part, room);
    }
}

void study_add(struct study *study, const struct value *values, struct row_facts facts)
{
    struct buffer *keys = &study->filling.keys;
    struct waiting_row *row = &study->filling.rows[study->filling.count++];
    size_t start = keys->size, parts = study->key.partition_count;
    row->facts = facts;
    append_parts(keys, values, parts);
    row->partition_size = (uint32_t)(keys->size - start);
    append_parts(keys, values + parts, study->key.count - parts);
    row->size = (uint32_t)(keys->size - start);
    if (study->filling.count == BATCH_ROWS || keys->size >= BATCH_KEY_SIZE)
        hand_over(study);
}

const struct cleave_weighted_key *study_weights(const struct study *study, struct arena *arena,
                                                const struct model *model, size_t arrival,
                                                size_t *count)
{
    const struct sample *sample = &study->sample;
    struct cleave_weighted_key *keys = arena_alloc(arena, sample->count * sizeof *keys);
    *count = 0;
    for (const struct sampled_row *row = sample->rows; row < sample->rows + sample->count; row++) {
        if (row->arrival < arrival)
            keys[(*count)++] = (struct cleave_weighted_key){
                model->kind == MODEL_ROW_RANGES ? row->key : sampled_partition_key(row),
                row->bytes};
    }
    return keys;
}

static bool is_cut_inside(const struct arrangement *arrangement, bytes_t key)
{
    const struct cleave_map *map = &arrangement->ranges;
    size_t next = cleave_map_span(map, key) + 1;
    return next < map->span_count && bytes_has_prefix(map->spans[next].start, key);
}

static void tally_ranged(const struct study *study, struct model *model,
                         const struct key_total *total)
{
    bytes_t key = key_total_bytes(total);
    struct load load = {0};
    load_add(&load, &total->load, total->load.of[MEASURE_KEYS]);
    load.of[MEASURE_KEYS] = total->load.of[MEASURE_KEYS];
    if (model->kind == MODEL_RANGES ||
        (!is_cut_inside(&model->before, key) && !is_cut_inside(&model->after, key))) {
        model_tally(model, key, 0, &load);
        return;
    }
    /* The key's sampled rows share its load. */
    size_t count;
    const struct sampled_row *rows = sample_find(&study->sample, key, &count);
    double bytes = 0, requests = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += rows[i].bytes;
        requests += rows[i].requests;
    }
    for (size_t i = 0; i < count; i++) {
        struct load part = {0};
        load_add(&part, &load, 1 / (double)count);
        if (bytes > 0)
            part.of[MEASURE_BYTES] = load.of[MEASURE_BYTES] * rows[i].bytes / bytes;
        if (requests > 0)
            part.of[MEASURE_REQUESTS] = load.of[MEASURE_REQUESTS] * rows[i].requests / requests;
        model_tally(model, rows[i].key, 0, &part);
    }
}

static const struct cleave_weighted_key *key_weights(const struct study *study, struct arena *arena,
                                                     size_t *count)
{
    struct cleave_weighted_key *keys = arena_alloc(arena, study->keys.count * sizeof *keys);
    *count = 0;
    EACH_KEY(key, &study->keys)
        keys[(*count)++] =
            (struct cleave_weighted_key){key_total_bytes(key), key->load.of[MEASURE_BYTES]};
    qsort(keys, *count, sizeof *keys, bytes_order);
    return keys;
}

static void finish_ranged(const struct study *study, struct arena *arena, struct model *model)
{
    struct arena scratch = {0};
    size_t count;
    const struct cleave_weighted_key *weights =
        study_cuts_by_keys(study, model) ? key_weights(study, &scratch, &count)
                                         : study_weights(study, &scratch, model, SIZE_MAX, &count);
    arrangement_cut(&model->before, arena, weights, count);
    arrangement_cut(&model->after, arena, weights, count);
    arena_free(&scratch);
    EACH_KEY(total, &study->keys)
        tally_ranged(study, model, total);
}

/* Without a sort key, a partition key is one item. */
static void count_keys_as_items(struct study *study)
{
    study->total.of[MEASURE_ITEMS] = study->total.of[MEASURE_KEYS];
    for (struct model *model = study->models; model < study->models + study->model_count; model++) {
        for (struct load *shard = model->shards; shard < model->shards + model->before.shards;
             shard++)
            shard->of[MEASURE_ITEMS] = shard->of[MEASURE_KEYS];
    }
}

void study_finish(struct study *study, struct arena *arena, bool timed)
{
    hand_over(study);
    wait_for_counter(study);
    key_totals_finish(&study->keys);
    sample_finish(&study->sample, timed);
    EACH_KEY(total, &study->keys) {
        study->total.of[MEASURE_KEYS] += total->load.of[MEASURE_KEYS];
        tally_hashed(study, total);
    }
    for (struct model *model = study->models; model < study->models + study->model_count; model++) {
        if (model_is_ranged(model))
            finish_ranged(study, arena, model);
    }
    if (!study_has_sort_key(study))
        count_keys_as_items(study);
    for (int i = MEASURE_KEYS; i <= MEASURE_ROWS; i++) {
        /* An estimate can overshoot what is possible. */
        study->total.of[i] = LEAST(study->total.of[i], study->total.of[MEASURE_ROWS]);
        study->squares.of[i] = study->total.of[i];
    }
}
