/* hot_keys.c - finds the hottest keys, and tries each kind of salt on them. */
#include "cli/plan/findings.h"

#include <math.h>

#include "cleave/salt.h"
#include "cli/plan/key_text.h"

#define HOT_SHARE 0.01

struct trial {
    const struct findings *findings;
    const struct model *model;
    uint32_t suffixes;
    struct arena *scratch;
    struct load *shards;
    bool *asked; /* the shards that the key being salted reaches */
};

static void give(struct trial *trial, uint32_t shard, double requests)
{
    trial->shards[shard].of[MEASURE_REQUESTS] += requests;
    trial->asked[shard] = true;
}

static uint32_t *suffix_owners(struct trial *trial, bytes_t key)
{
    uint32_t *owners = ARENA_NEW(trial->scratch, uint32_t, trial->suffixes);
    for (uint32_t i = 0; i < trial->suffixes; i++) {
        bytes_t salted = key_text_with_suffix(trial->scratch, key, i);
        owners[i] = model_owner(trial->model, salted, salted.size);
        trial->asked[owners[i]] = true;
    }
    return owners;
}

static uint32_t row_owner(const struct trial *trial, const uint32_t *owners,
                          const struct sampled_row *row)
{
    if (owners) {
        struct arena scratch = {0};
        bytes_t sort = key_text_join(&scratch, bytes_skip(row->key, row->partition_size), "#");
        uint32_t owner = owners[cleave_salt_calculated(sort, trial->suffixes)];
        arena_free(&scratch);
        return owner;
    }
    const struct arrangement *even = &trial->findings->hashed->model->before;
    return cleave_slices_route(even->slices, even->slice_count,
                               cleave_hash_key(&cleave_xxh3, row->key));
}

static void salt_key(struct trial *trial, enum salt_kind kind, const struct key_total *total)
{
    bytes_t key = key_total_bytes(total);
    double requests = total->load.of[MEASURE_REQUESTS], sampled = 0;
    const uint32_t *owners = kind == SALT_SERVER ? NULL : suffix_owners(trial, key);
    size_t count;
    const struct sampled_row *rows = sample_find(&trial->findings->study->sample, key, &count);
    for (size_t i = 0; i < count; i++)
        sampled += rows[i].requests;
    if (kind != SALT_RANDOM && sampled <= 0)
        return; /* its requests are in rows that were not drawn, so nothing can be said */
    trial->shards[model_owner(trial->model, key, key.size)].of[MEASURE_REQUESTS] -= requests;
    for (uint32_t i = 0; kind == SALT_RANDOM && i < trial->suffixes; i++)
        give(trial, owners[i], requests / trial->suffixes);
    for (size_t i = 0; kind != SALT_RANDOM && i < count; i++)
        give(trial, row_owner(trial, owners, &rows[i]), requests * rows[i].requests / sampled);
}

static bool is_possible(const struct trial *trial, enum salt_kind kind)
{
    const struct model *model = trial->model;
    if (kind != SALT_RANDOM && !study_has_sort_key(trial->findings->study))
        return false;
    if (kind == SALT_SERVER)
        return model->kind == MODEL_RANGES || (model->kind == MODEL_SLICES && !model->hash);
    /* Under ranges a key's suffixes stay side by side; and a number has no room for one. */
    return !model_is_ranged(model) && !(model->kind == MODEL_MOD && model->hash);
}

static struct salt_effect try_salt(struct trial *trial, enum salt_kind kind)
{
    if (!is_possible(trial, kind))
        return (struct salt_effect){0};
    uint32_t shards = trial->model->before.shards, asked = 0;
    trial->shards = ARENA_NEW(trial->scratch, struct load, shards);
    memcpy(trial->shards, trial->model->shards, shards * sizeof *trial->shards);
    for (size_t i = trial->findings->salted_count; i-- > 0;) {
        trial->asked = ARENA_NEW(trial->scratch, bool, shards);
        salt_key(trial, kind, trial->findings->hot_keys[i].total);
    }
    for (uint32_t i = 0; i < shards; i++)
        asked += kind == SALT_SERVER || trial->asked[i];
    return (struct salt_effect){
        .possible = true,
        .max_over_mean = balance_of(trial->shards, shards, MEASURE_REQUESTS).max_over_mean,
        .point_requests = kind == SALT_RANDOM ? trial->suffixes : 1,
        .point_shards = kind == SALT_RANDOM ? asked : 1,
        .query_requests = kind == SALT_SERVER ? 1 : trial->suffixes,
        .query_shards = asked,
    };
}

static void rank(struct findings *findings, struct hot_key key)
{
    size_t at = findings->hot_key_count;
    findings->hot_key_count = LEAST(at + 1, HOT_KEYS_MAX);
    for (; at > 0 && findings->hot_keys[at - 1].share < key.share; at--) {
        if (at < HOT_KEYS_MAX)
            findings->hot_keys[at] = findings->hot_keys[at - 1];
    }
    if (at < HOT_KEYS_MAX)
        findings->hot_keys[at] = key;
}

void hot_keys_find(struct findings *findings, uint32_t suffixes)
{
    const struct study *study = findings->study;
    double requests = study->total.of[MEASURE_REQUESTS], fair = 1.0 / study->models->before.shards;
    /* In a small file any one row is a large share. */
    double least =
        fmax(requests * fmin(HOT_SHARE, fair / 10), 1.5 * requests / study->total.of[MEASURE_ROWS]);
    EACH_KEY(key, &study->keys) {
        if (requests > 0 && key->load.of[MEASURE_REQUESTS] >= least)
            rank(findings, (struct hot_key){key, key->load.of[MEASURE_REQUESTS] / requests});
    }
    for (size_t i = 0; i < findings->hot_key_count; i++)
        findings->salted_count += i == 0 || findings->hot_keys[i].share > fair / 2;
    for (size_t i = 0; i < study->model_count && findings->salted_count > 0; i++) {
        struct trial trial = {findings, &study->models[i], suffixes, .scratch = &(struct arena){0}};
        for (int kind = 0; kind < SALT_KINDS; kind++)
            findings->outcomes[i].salts[kind] = try_salt(&trial, kind);
        arena_free(trial.scratch);
    }
}
