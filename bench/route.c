/* route.c - the CPU time that the shared libcleave takes to route a short key. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cleave/cleave.h"

enum {
    KEYS = 4096,
    KEY_ROOM = 32,
    ROUNDS = 200,
    TRIALS = 15,
    SHARDS_MAX = 100
};

static struct cleave_bytes texts[KEYS], encoded[KEYS];
static volatile uint32_t sink;

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void route_texts(const struct cleave_map *map)
{
    const struct cleave_layout *layout = map->spans->layout;
    for (size_t i = 0; i < KEYS; i++)
        sink = cleave_slices_route(layout->slices, layout->slice_count,
                                   layout->function->position(texts[i]));
}

static void route_encoded(const struct cleave_map *map)
{
    for (size_t i = 0; i < KEYS; i++)
        sink = cleave_map_route(map, encoded[i]);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ns(void (*route)(const struct cleave_map *), const struct cleave_map *map)
{
    double trials[TRIALS];
    for (int trial = 0; trial < TRIALS; trial++) {
        double start = cpu_ns();
        for (int round = 0; round < ROUNDS; round++)
            route(map);
        trials[trial] = (cpu_ns() - start) / ROUNDS / KEYS;
    }
    qsort(trials, TRIALS, sizeof *trials, ascending);
    return trials[TRIALS / 2];
}

static void measure(const char *name, struct cleave_placement placement, uint32_t shards)
{
    static char names[SHARDS_MAX][KEY_ROOM];
    struct cleave_member members[SHARDS_MAX];
    for (uint32_t i = 0; i < shards; i++) {
        snprintf(names[i], KEY_ROOM, "s%u", i + 1);
        members[i] = (struct cleave_member){i + 1, cleave_text(names[i]), 100};
    }
    struct cleave_slice *slices =
        calloc(cleave_place_bound(placement, 0, members, shards), sizeof *slices);
    struct cleave_layout layout = {CLEAVE_HASHED_PARTITION_KEY, &cleave_xxh3, slices,
                                   cleave_place(placement, NULL, 0, members, shards, slices)};
    struct cleave_map map = {1, &(struct cleave_span){{"", 0}, &layout}, 1};
    printf("| %s, %u shards | %.1f | %.1f |\n", name, shards, median_ns(route_texts, &map),
           median_ns(route_encoded, &map));
    free(slices);
}

int main(void)
{
    static char rooms[2][KEYS][KEY_ROOM];
    for (unsigned i = 0; i < KEYS; i++) {
        snprintf(rooms[0][i], KEY_ROOM, "user:%u", i * 2654435761U % 1000000);
        texts[i] = cleave_text(rooms[0][i]);
        struct cleave_key_part part = {CLEAVE_KEY_STRING, texts[i]};
        encoded[i] = (struct cleave_bytes){rooms[1][i], cleave_key_encode(part, rooms[1][i])};
    }
    puts("| Placement | Hash and slice, ns | Encoded key through a map, ns |\n| --- | --: | --: |");
    measure("fixed:4096", (struct cleave_placement){CLEAVE_FIXED, 4096}, 4);
    measure("fixed:4096", (struct cleave_placement){CLEAVE_FIXED, 4096}, SHARDS_MAX);
    measure("random-ring:16", (struct cleave_placement){CLEAVE_RANDOM_RING, 16}, SHARDS_MAX);
    return 0;
}
