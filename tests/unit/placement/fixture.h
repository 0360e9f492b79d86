/* fixture.h - clusters that change, and keys, for the placement tests. */
#pragma once

#include "base/random.h"
#include "cleave/cleave.h"
#include "unit.h"

#define assert_near(actual, expected, tolerance) assert_float_equal(actual, expected, tolerance)

/* Shard n is called "sn". */
struct cluster {
    struct cleave_placement placement;
    struct cleave_member members[CLEAVE_SHARDS_MAX];
    char names[CLEAVE_SHARDS_MAX][8];
    size_t member_count;
    uint32_t last_shard;
    struct cleave_slice *slices, *previous;
    size_t slice_count, previous_count;
};

/* Places `shards` shards at once. */
struct cluster *cluster_new(enum cleave_placement_kind kind, uint32_t count, size_t shards);
void cluster_free(struct cluster *cluster);

/* Each places the members again, and returns the fraction of the hash space that moved. */
double cluster_place(struct cluster *cluster);
double cluster_add(struct cluster *cluster, uint32_t weight);
double cluster_remove(struct cluster *cluster, size_t index);

double cluster_share(const struct cluster *cluster, size_t index);

/* The largest share of the hash space, over the mean. */
double cluster_fullest(const struct cluster *cluster);

/* The hash of the key "user:NUMBER". */
uint64_t user_hash(uint32_t number);

struct key {
    char data[64];
    size_t size;
};

/* Of one string, or of two if `sort` is not NULL. */
struct key key_of(const char *partition, const char *sort);

#define KEY_BYTES(key) ((struct cleave_bytes){(key).data, (key).size})
