#include "placement/fixture.h"

enum {
    ROWS = 100000
};

/* The fraction of real keys whose shard the latest change altered. They must all go to `taker`. */
static double rows_moved(const struct cluster *cluster, uint32_t taker)
{
    uint32_t moved = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        uint64_t hash = user_hash(row);
        uint32_t owner = cleave_slices_route(cluster->slices, cluster->slice_count, hash);
        if (owner != cleave_slices_route(cluster->previous, cluster->previous_count, hash)) {
            assert_int_equal(owner, taker);
            moved++;
        }
    }
    return (double)moved / ROWS;
}

static void an_eleventh_shard_takes_an_eleventh(UNUSED_STATE)
{
    static const struct {
        struct cleave_placement placement;
        double expected, tolerance;
    } cases[] = {
        {{CLEAVE_FIXED, 4096}, 1.0 / 11, 0.005},
        {{CLEAVE_RING, 16}, 0.09, 0.01},
        {{CLEAVE_RANDOM_RING, 256}, 1.0 / 11, 0.015},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        /* Both a cluster that began with ten shards, and one that grew to ten. */
        for (size_t first = 1; first <= 10; first += 9) {
            struct cluster *cluster =
                cluster_new(cases[i].placement.kind, cases[i].placement.count, first);
            while (cluster->member_count < 11)
                cluster_add(cluster, 100);
            double moved = rows_moved(cluster, 11);
            print_message("count %u, from %zu: %.2f%% of rows move\n", cases[i].placement.count,
                          first, 100 * moved);
            assert_near(moved, cases[i].expected, cases[i].tolerance);
            cluster_free(cluster);
        }
    }
}

static double fullest_of_a_hundred(enum cleave_placement_kind kind, uint32_t count)
{
    struct cluster *cluster = cluster_new(kind, count, 1);
    while (cluster->member_count < 100) {
        double moved = cluster_add(cluster, 100);
        assert_near(moved, cluster_share(cluster, cluster->member_count - 1), 1e-7);
    }
    double fullest = cluster_fullest(cluster);
    print_message("count %u: the fullest of 100 is %.2f%% above the mean, in %zu slices\n", count,
                  100 * (fullest - 1), cluster->slice_count);
    cluster_free(cluster);
    return fullest;
}

static void grown_one_at_a_time_to_a_hundred_shards(UNUSED_STATE)
{
    assert_true(fullest_of_a_hundred(CLEAVE_FIXED, 4096) <= 1.005);
    assert_true(fullest_of_a_hundred(CLEAVE_RING, 16) <= 1.03);
    assert_true(fullest_of_a_hundred(CLEAVE_RANDOM_RING, 16) > 1.3);
}

static void one_token_is_uneven_and_relieves_one_neighbour(UNUSED_STATE)
{
    struct cluster *cluster = cluster_new(CLEAVE_RANDOM_RING, 1, 10);
    assert_true(cluster_fullest(cluster) > 2);
    cluster_add(cluster, 100);
    size_t relieved = 0;
    for (size_t i = 0; i < 10; i++)
        relieved +=
            cleave_slices_share(cluster->previous, cluster->previous_count,
                                cluster->members[i].shard) > cluster_share(cluster, i) + 1e-12;
    assert_int_equal(relieved, 1);
    cluster_free(cluster);
}

static void a_random_ring_follows_from_the_names_alone(UNUSED_STATE)
{
    struct cluster *grown = cluster_new(CLEAVE_RANDOM_RING, 8, 2);
    while (grown->member_count < 7)
        cluster_add(grown, 100);
    /* Another client numbers the same shards backwards. */
    struct cluster *fresh = cluster_new(CLEAVE_RANDOM_RING, 8, 7);
    for (uint32_t i = 0; i < 7; i++)
        fresh->members[i].name = grown->members[6 - i].name;
    cluster_place(fresh);
    assert_int_equal(fresh->slice_count, grown->slice_count);
    for (size_t i = 0; i < fresh->slice_count; i++) {
        assert_int_equal(fresh->slices[i].first, grown->slices[i].first);
        assert_int_equal(fresh->slices[i].shard, 8 - grown->slices[i].shard);
    }
    cluster_free(grown);
    cluster_free(fresh);
}

static void assert_fair(const struct cluster *cluster)
{
    double total = 0, owned = 0, count = cluster->placement.count;
    for (size_t i = 0; i < cluster->member_count; i++)
        total += cluster->members[i].weight;
    for (size_t i = 0; i < cluster->member_count; i++) {
        double share = cluster_share(cluster, i), fair = cluster->members[i].weight / total;
        owned += share;
        if (cluster->placement.kind == CLEAVE_FIXED)
            assert_near(share, fair, 1 / count);
        if (cluster->placement.kind == CLEAVE_RING)
            assert_true(share <= fair * (1.0001 + 1 / count) &&
                        fair <= share * (1.0001 + 1 / count));
    }
    assert_near(owned, 1, 1e-6);
}

static void shards_of_any_weight_come_and_go(UNUSED_STATE)
{
    static const uint32_t counts[] = {1, 3, 16, 271};
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct random random = {seed};
        struct cluster *cluster = cluster_new(seed % 3, counts[seed / 3 % 4], 1 + seed % 5);
        for (int step = 0; step < 40; step++) {
            if (cluster->member_count > 1 && random_below(&random, 5) < 2)
                cluster_remove(cluster, random_below(&random, cluster->member_count));
            else
                cluster_add(cluster, seed < 12 ? 100 : 25 + (uint32_t)random_below(&random, 300));
            assert_fair(cluster);
            assert_true(cluster_place(cluster) == 0);
        }
        cluster_free(cluster);
    }
}

static void a_drain_moves_only_what_the_leaver_held(UNUSED_STATE)
{
    for (enum cleave_placement_kind kind = CLEAVE_FIXED; kind <= CLEAVE_RANDOM_RING; kind++) {
        struct cluster *cluster = cluster_new(kind, kind == CLEAVE_FIXED ? 4096 : 16, 30);
        while (cluster->member_count > 1) {
            size_t leaver = 7 % cluster->member_count;
            double held = cluster_share(cluster, leaver);
            assert_near(cluster_remove(cluster, leaver), held, 1e-7);
        }
        cluster_free(cluster);
    }
}

static void ranges_are_cut_by_weight_and_never_inside_a_key(UNUSED_STATE)
{
    const struct cleave_weighted_key keys[] = {{{"a", 1}, 1}, {{"b", 1}, 1}, {{"b", 1}, 1},
                                               {{"c", 1}, 3}, {{"d", 1}, 2}, {{"e", 1}, 1}};
    struct cleave_slice slices[3];
    cleave_fixed_slices(3, (const uint32_t[]){7, 8, 9}, 3, slices);
    struct cleave_range ranges[3];
    assert_int_equal(cleave_cut_ranges(keys, 6, slices, 3, ranges), 3);
    struct cleave_range_layout layouts[3];
    struct cleave_span spans[3];
    cleave_ranges_to_spans(ranges, 3, layouts, spans);
    struct cleave_map map = {1, spans, 3};
    assert_true(cleave_map_valid(&map));
    const uint32_t owners[] = {7, 7, 7, 8, 9, 9};
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(cleave_map_route(&map, keys[i].key), owners[i]);
    assert_int_equal(cleave_cut_ranges(keys + 1, 2, slices, 3, ranges), 1);
    assert_int_equal(cleave_cut_ranges(keys, 0, slices, 3, ranges), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_eleventh_shard_takes_an_eleventh),
        cmocka_unit_test(grown_one_at_a_time_to_a_hundred_shards),
        cmocka_unit_test(one_token_is_uneven_and_relieves_one_neighbour),
        cmocka_unit_test(a_random_ring_follows_from_the_names_alone),
        cmocka_unit_test(shards_of_any_weight_come_and_go),
        cmocka_unit_test(a_drain_moves_only_what_the_leaver_held),
        cmocka_unit_test(ranges_are_cut_by_weight_and_never_inside_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
