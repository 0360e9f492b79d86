/* model.h - one way of placing rows, Cleave's or another store's, before and after a resize. */
#pragma once

#include "cleave/placement.h"
#include "cli/plan/load.h"
#include "cli/plan/question.h"
#include "router/schema.h"

enum model_kind {
    MODEL_SLICES,
    MODEL_MOD,
    MODEL_RANGES,    /* cut between partition keys */
    MODEL_ROW_RANGES /* cut between any two rows */
};

/* Shards count from 0 here. */
struct arrangement {
    uint32_t shards;
    const struct cleave_slice *slices; /* for ranges: the share of the rows that each should get */
    size_t slice_count;
    struct cleave_map ranges;
};

struct model {
    const char *name;
    const char *description;
    enum model_kind kind;
    /* Another store's hash, in the top `hash_bits` bits; NULL for the question's function. */
    uint64_t (*hash)(const struct model *model, bytes_t partition_key);
    unsigned hash_bits;
    /* Turns that hash into a place among the slices, if it is not one already. */
    uint64_t (*position)(const struct model *model, uint64_t hash);
    uint32_t count; /* of partitions, or tokens */
    bytes_t bucket;
    const struct cleave_hash *function;

    struct arrangement before, after;
    struct load *shards, *grown; /* what each shard holds, before and after */
    double moved_rows;
    bool *relieved; /* which shards the resize takes rows from */
};

static inline bool model_is_ranged(const struct model *model)
{
    return model->kind >= MODEL_RANGES;
}

/* Cleave's schemes, the textbook's, then those of the presets that were asked for. Ranges are still
 * to be cut. */
struct model *models_make(struct arena *arena, const struct question *question,
                          const struct key_schema *key, size_t *count);

/* Fills in the slices. With `one_by_one`, the shards joined one at a time. */
void model_place(struct model *model, struct arena *arena, const struct question *question,
                 struct cleave_placement placement, bool one_by_one);

/* Cuts the key space among the arrangement's shards. `keys` ascend, and are borrowed. */
void arrangement_cut(struct arrangement *arrangement, struct arena *arena,
                     const struct cleave_weighted_key *keys, size_t count);

/* 0 for ranges. */
uint64_t model_hash(const struct model *model, bytes_t partition_key);

/* Ranges go by `key`, and the others by its `hash`. */
uint32_t model_route(const struct model *model, const struct arrangement *arrangement, bytes_t key,
                     uint64_t hash);

/* The shard, before the resize, of a whole key that starts with a partition key of that size. */
uint32_t model_owner(const struct model *model, bytes_t key, size_t partition_size);

/* Adds a key's load to its shards. */
void model_tally(struct model *model, bytes_t key, uint64_t hash, const struct load *load);
