#include "cli/plan/model.h"

#include "cli/plan/key_text.h"
#include "cli/plan/presets.h"

enum {
    CLEAVE_MODELS = 6,
    ORDINARY_WEIGHT = 100
};

/* As the server numbers and names its shards, but from 0. */
static const struct cleave_member *make_members(struct arena *arena, size_t count)
{
    struct cleave_member *members = ARENA_NEW(arena, struct cleave_member, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] =
            (struct cleave_member){i, bytes_of(arena_printf(arena, "s%u", i + 1)), ORDINARY_WEIGHT};
    return members;
}

static struct arrangement arrange(struct arena *arena, struct cleave_placement placement,
                                  struct arrangement previous, const struct cleave_member *members,
                                  uint64_t shards)
{
    struct cleave_slice *slices =
        arena_alloc(arena, sizeof *slices * cleave_place_bound(placement, previous.slice_count,
                                                               members, shards));
    size_t count =
        cleave_place(placement, previous.slices, previous.slice_count, members, shards, slices);
    return (struct arrangement){(uint32_t)shards, slices, .slice_count = count};
}

void model_place(struct model *model, struct arena *arena, const struct question *question,
                 struct cleave_placement placement, bool one_by_one)
{
    const struct cleave_member *members =
        make_members(arena, GREATEST(question->shards, question->grow));
    struct arena steps = {0};
    struct arrangement previous = {0};
    for (uint64_t shards = 1; one_by_one && shards < question->shards; shards++)
        previous = arrange(&steps, placement, previous, members, shards);
    model->count = placement.count;
    model->before = arrange(arena, placement, previous, members, question->shards);
    model->after = arrange(arena, placement, model->before, members, question->grow);
    arena_free(&steps);
}

/* The number itself, as when an application picks the database `id % N`. */
static uint64_t identity(const struct model *model, bytes_t key)
{
    (void)model;
    int64_t number = key_text_integer(key);
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static size_t make_own(struct arena *arena, const struct question *question,
                       const struct key_schema *key, struct model *out)
{
    uint32_t partitions = (uint32_t)question->partitions, tokens = (uint32_t)question->tokens;
    const char *plural = tokens == 1 ? "" : "s";
    struct model *model = out;
    *model = (struct model){
        "fixed",
        .description = arena_printf(arena, "%u equal hash partitions, moved whole", partitions)};
    model_place(model++, arena, question, (struct cleave_placement){CLEAVE_FIXED, partitions},
                false);
    *model = (struct model){
        "ring", .description = arena_printf(
                    arena, "a hash ring, %u token%s a shard, chosen for balance", tokens, plural)};
    model_place(model++, arena, question, (struct cleave_placement){CLEAVE_RING, tokens}, false);
    *model = (struct model){
        "random-ring", .description = arena_printf(arena, "a hash ring, %u random token%s a shard",
                                                   tokens, plural)};
    model_place(model++, arena, question, (struct cleave_placement){CLEAVE_RANDOM_RING, tokens},
                false);
    *model = (struct model){"range", "key ranges of equal size, cut between partition keys",
                            .kind = MODEL_RANGES};
    model_place(model++, arena, question,
                (struct cleave_placement){CLEAVE_FIXED, CLEAVE_PARTITIONS_MAX}, false);

    struct model mod = {"mod-n", "the hash modulo the shard count; not in Cleave", MODEL_MOD,
                        .before.shards = (uint32_t)question->shards,
                        .after.shards = (uint32_t)question->grow};
    *model++ = mod;
    if (key->partition_count == 1 && key->attributes[0].type == VALUE_N) {
        mod.name = "identity-mod-n";
        mod.description = "the number itself modulo the count; not in Cleave";
        mod.hash = identity;
        *model++ = mod;
    }
    return (size_t)(model - out);
}

struct model *models_make(struct arena *arena, const struct question *question,
                          const struct key_schema *key, size_t *count)
{
    struct model *models = ARENA_NEW(arena, struct model, CLEAVE_MODELS + PRESET_COUNT);
    *count = make_own(arena, question, key, models);
    for (size_t i = 0; i < PRESET_COUNT; i++) {
        if (question->presets >> i & 1)
            preset_make(&models[(*count)++], arena, question, i);
    }
    for (struct model *model = models; model < models + *count; model++) {
        model->function = question->function;
        model->shards = ARENA_NEW(arena, struct load, question->shards);
        model->grown = ARENA_NEW(arena, struct load, question->grow);
        model->relieved = ARENA_NEW(arena, bool, question->shards);
    }
    return models;
}

void arrangement_cut(struct arrangement *arrangement, struct arena *arena,
                     const struct cleave_weighted_key *keys, size_t count)
{
    struct cleave_range *ranges = ARENA_NEW(arena, struct cleave_range, arrangement->slice_count);
    count = cleave_cut_ranges(keys, count, arrangement->slices, arrangement->slice_count, ranges);
    struct cleave_span *spans = ARENA_NEW(arena, struct cleave_span, count);
    cleave_ranges_to_spans(ranges, count, ARENA_NEW(arena, struct cleave_range_layout, count),
                           spans);
    arrangement->ranges = (struct cleave_map){1, spans, count};
}

uint64_t model_hash(const struct model *model, bytes_t partition_key)
{
    if (model_is_ranged(model))
        return 0;
    return model->hash ? model->hash(model, partition_key)
                       : cleave_hash_key(model->function, partition_key);
}

uint32_t model_route(const struct model *model, const struct arrangement *arrangement, bytes_t key,
                     uint64_t hash)
{
    if (model_is_ranged(model))
        return cleave_map_route(&arrangement->ranges, key);
    if (model->kind == MODEL_MOD)
        return cleave_mod_route(hash, arrangement->shards);
    return cleave_slices_route(arrangement->slices, arrangement->slice_count,
                               model->position ? model->position(model, hash) : hash);
}

uint32_t model_owner(const struct model *model, bytes_t key, size_t partition_size)
{
    return model_route(model, &model->before, key,
                       model_hash(model, (bytes_t){key.data, partition_size}));
}

void model_tally(struct model *model, bytes_t key, uint64_t hash, const struct load *load)
{
    uint32_t from = model_route(model, &model->before, key, hash);
    uint32_t to = model_route(model, &model->after, key, hash);
    load_add(&model->shards[from], load, 1);
    load_add(&model->grown[to], load, 1);
    model->moved_rows += (from != to) * load->of[MEASURE_ROWS];
    model->relieved[from] |= from != to;
}
