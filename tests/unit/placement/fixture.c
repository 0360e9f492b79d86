#include "placement/fixture.h"

#include <stdio.h>
#include <stdlib.h>

static void enlist(struct cluster *cluster, uint32_t weight)
{
    uint32_t shard = ++cluster->last_shard;
    assert_true(shard < CLEAVE_SHARDS_MAX);
    snprintf(cluster->names[shard], sizeof cluster->names[shard], "s%u", shard % 10000);
    cluster->members[cluster->member_count++] =
        (struct cleave_member){shard, cleave_text(cluster->names[shard]), weight};
}

struct cluster *cluster_new(enum cleave_placement_kind kind, uint32_t count, size_t shards)
{
    struct cluster *cluster = calloc(1, sizeof *cluster);
    cluster->placement = (struct cleave_placement){kind, count};
    while (cluster->member_count < shards)
        enlist(cluster, 100);
    cluster_place(cluster);
    return cluster;
}

void cluster_free(struct cluster *cluster)
{
    free(cluster->slices);
    free(cluster->previous);
    free(cluster);
}

double cluster_place(struct cluster *cluster)
{
    free(cluster->previous);
    cluster->previous = cluster->slices;
    cluster->previous_count = cluster->slice_count;
    size_t room = cleave_place_bound(cluster->placement, cluster->previous_count, cluster->members,
                                     cluster->member_count);
    cluster->slices = malloc(room * sizeof *cluster->slices);
    cluster->slice_count =
        cleave_place(cluster->placement, cluster->previous, cluster->previous_count,
                     cluster->members, cluster->member_count, cluster->slices);

    struct cleave_layout layout = {CLEAVE_HASHED_PARTITION_KEY, &cleave_xxh3, cluster->slices,
                                   cluster->slice_count};
    assert_true(
        cleave_map_valid(&(struct cleave_map){1, &(struct cleave_span){{"", 0}, &layout}, 1}));
    return cleave_slices_moved(cluster->previous, cluster->previous_count, cluster->slices,
                               cluster->slice_count);
}

double cluster_add(struct cluster *cluster, uint32_t weight)
{
    enlist(cluster, weight);
    return cluster_place(cluster);
}

double cluster_remove(struct cluster *cluster, size_t index)
{
    cluster->members[index] = cluster->members[--cluster->member_count];
    return cluster_place(cluster);
}

double cluster_share(const struct cluster *cluster, size_t index)
{
    return cleave_slices_share(cluster->slices, cluster->slice_count,
                               cluster->members[index].shard);
}

double cluster_fullest(const struct cluster *cluster)
{
    double fullest = 0;
    for (size_t i = 0; i < cluster->member_count; i++) {
        double share = cluster_share(cluster, i);
        fullest = share > fullest ? share : fullest;
    }
    return fullest * (double)cluster->member_count;
}

uint64_t user_hash(uint32_t number)
{
    char text[16];
    snprintf(text, sizeof text, "user:%u", number);
    return cleave_xxh3.position(cleave_text(text));
}

struct key key_of(const char *partition, const char *sort)
{
    struct key key;
    struct cleave_key_part part = {CLEAVE_KEY_STRING, cleave_text(partition)};
    key.size = cleave_key_encode(part, key.data);
    if (sort) {
        part.value = cleave_text(sort);
        key.size += cleave_key_encode(part, key.data + key.size);
    }
    return key;
}
