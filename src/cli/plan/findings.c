#include "cli/plan/findings.h"

static struct outcome outcome_of(const struct study *study, const struct model *model)
{
    struct outcome outcome = {
        model,
        .estimated = model_is_ranged(model) && !study_cuts_by_keys(study, model) &&
                     (study->keys.spilled || study_is_sampled(study)),
        .grown = balance_of(model->grown, model->after.shards, MEASURE_ROWS),
    };
    for (int i = 0; i < MEASURE_COUNT; i++)
        outcome.balance[i] = balance_of(model->shards, model->before.shards, i);
    double rows = 0;
    for (size_t i = 0; i < model->before.shards; i++) {
        rows += model->shards[i].of[MEASURE_ROWS];
        outcome.relieved += model->relieved[i];
    }
    outcome.moved = model->moved_rows / rows;
    return outcome;
}

struct findings findings_make(struct arena *arena, const struct question *question,
                              const struct study *study)
{
    struct findings findings = {study,
                                .outcomes = ARENA_NEW(arena, struct outcome, study->model_count)};
    findings.hashed = findings.outcomes;
    for (size_t i = 0; i < study->model_count; i++) {
        findings.outcomes[i] = outcome_of(study, &study->models[i]);
        if (study->models[i].kind == MODEL_RANGES)
            findings.ranged = &findings.outcomes[i];
    }
    for (int i = 0; i < MEASURE_COUNT; i++)
        findings.chance[i] = balance_by_chance(study, question->shards, i);
    EACH_KEY(key, &study->keys) {
        if (!findings.largest ||
            key->load.of[MEASURE_BYTES] > findings.largest->load.of[MEASURE_BYTES])
            findings.largest = key;
    }
    collisions_count(&findings);
    hot_keys_find(&findings, (uint32_t)question->suffixes);
    traffic_follow(&findings);
    growth_follow(&findings);
    return findings;
}
