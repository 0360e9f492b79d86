/* sample.h - rows drawn evenly from a stream of unknown length: all of them, while they fit. */
#pragma once

#include "base/arena.h"
#include "base/random.h"

struct sampled_row {
    bytes_t key; /* whole */
    size_t partition_size;
    uint64_t number; /* among all rows */
    double time;     /* NAN if it has none */
    double bytes, requests;
    size_t arrival; /* its place in the sample, in the order of writing; set by sample_finish */
};

struct sample {
    struct sampled_row *rows; /* ascending by key, once finished */
    size_t count, capacity;
    char *keys;
    size_t key_used, key_room;
    unsigned level; /* one row in 2^level is drawn */
    struct random random;
};

void sample_open(struct sample *sample, struct arena *arena, size_t memory);

/* Whether the next row is drawn. If so, hand it to sample_add. */
static inline bool sample_draws(struct sample *sample)
{
    return random_next(&sample->random) <= UINT64_MAX >> sample->level;
}

/* Copies the key. */
void sample_add(struct sample *sample, const struct sampled_row *row);

/* Rows were written in the order of their times if `timed`, and otherwise in the file's. */
void sample_finish(struct sample *sample, bool timed);

/* The rows of one partition key. */
const struct sampled_row *sample_find(const struct sample *sample, bytes_t key, size_t *count);

static inline bytes_t sampled_partition_key(const struct sampled_row *row)
{
    return (bytes_t){row->key.data, row->partition_size};
}
