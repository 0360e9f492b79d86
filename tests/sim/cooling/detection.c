/* What is reported as hot, and what must be left alone. */
#include <math.h>

#include "patterns.h"

static void expect_no_remedy(pattern *uses, unsigned seconds)
{
    rig_drive(uses, RATE, seconds);
    EXPECT(rig_table().salt_revision == 0);
}

static void every_key_with_one_percent_is_found_across_routers(void)
{
    rig_open(4, 4, 1, "");
    expect_no_remedy(get_zipf, 8);
    for (size_t rank = 0; zipf_share(rank) >= 0.01; rank++) {
        struct use use;
        SET(use.partition, "z%05zu", rank);
        const struct json *finding = rig_finding("item", use.partition);
        EXPECT(finding_says(finding, "remedy", "shared reads"));
        EXPECT(fabs(json_get(finding, "share")->real / zipf_share(rank) - 1) < 0.5);
    }
    EXPECT(rig_finding_count() < 25);
}

static void get_anywhere(uint64_t number, struct use *use)
{
    write_anywhere(number, use);
    use->kind = HEAT_GET;
}

static void uniform_load_triggers_nothing(void)
{
    rig_open(2 + roll(15), 2, 2, "");
    expect_no_remedy(get_anywhere, 20);
    EXPECT(rig_finding_count() == 0);
}

static void get_user_by_user(uint64_t number, struct use *use)
{
    *use = (struct use){.kind = HEAT_GET};
    SET(use->partition, "user%" PRIu64 ".%" PRIu64, world.seed, number / 100);
    SET(use->sort, PADDED, number);
}

static void a_pass_over_a_hashed_table_triggers_nothing(void)
{
    rig_open(4, 1, 2, "");
    expect_no_remedy(get_user_by_user, 100);
}

static void get_few(uint64_t number, struct use *use)
{
    *use = (struct use){.kind = HEAT_GET};
    SET(use->partition, "tenant%" PRIu64, roll(24));
    SET(use->sort, PADDED, number);
}

static void imbalance_that_chance_explains_moves_nothing(void)
{
    rig_open(8, 2, 2, "");
    expect_no_remedy(get_few, 10);
    EXPECT(rig_skew() > 1.5 && finding_says(rig_finding("shard", NULL), "why", "chance"));
}

static void background_work_triggers_nothing(void)
{
    rig_open(4, 2, 2, RANGES);
    rig.background = true;
    expect_no_remedy(append_to_star, 8);
    EXPECT(rig_finding_count() == 0);
}

static void a_burst_triggers_nothing(void)
{
    rig_open(4, 1, 2, one_in(2) ? RANGES : "");
    rig_drive(append_to_star, 4 * RATE, 1);
    rig_idle(8);
    EXPECT(rig_table().salt_revision == 0);
}

static void write_one_item(uint64_t number, struct use *use)
{
    (void)number;
    append_to_star(0, use);
}

static void one_hot_item_is_explained(void)
{
    rig_open(4, 2, 2, one_in(2) ? RANGES : "");
    expect_no_remedy(write_one_item, 8);
    const struct json *finding = rig_finding("item", "star");
    EXPECT(finding_says(finding, "remedy", "combined writes") && rig_finding_count() == 1);
    EXPECT(finding_says(finding, "sort_key", "0000000000"));
}

static void query_star(uint64_t number, struct use *use)
{
    (void)number;
    *use = (struct use){HEAT_QUERY, .partition = "star"};
}

static void a_key_that_is_only_queried_is_explained(void)
{
    rig_open(4, 4, 2, "");
    rig_fill(append_to_star, 10);
    expect_no_remedy(query_star, 7);
    EXPECT(finding_says(rig_finding("partition key", "star"), "why", "mostly queried"));
}

static enum status set_cooling(struct work *work, struct cluster *cluster, void *cooling)
{
    (void)work;
    cluster->cooling = *(bool *)cooling;
    return ST_OK;
}

static void the_switch_stops_remedies_and_their_undoing(void)
{
    rig_open(4, 2, 1, RANGES);
    MUST(rig.work->scope, cluster_alter(rig.work, set_cooling, &(bool){false}));
    expect_no_remedy(write_timestamps, 8);
    EXPECT(finding_says(rig_finding("range", NULL), "why", "remedies are off"));
    MUST(rig.work->scope, cluster_alter(rig.work, set_cooling, &(bool){true}));
    rig_drive(write_timestamps, RATE, 3);
    MUST(rig.work->scope, cluster_alter(rig.work, set_cooling, &(bool){false}));
    rig_idle(30);
    EXPECT(rig_table().remedies.salt_count == 1);
}

const struct test_case detection_cases[] = {
    CASE(every_key_with_one_percent_is_found_across_routers),
    CASE(uniform_load_triggers_nothing),
    CASE(a_pass_over_a_hashed_table_triggers_nothing),
    CASE(imbalance_that_chance_explains_moves_nothing),
    CASE(background_work_triggers_nothing),
    CASE(a_burst_triggers_nothing),
    CASE(one_hot_item_is_explained),
    CASE(a_key_that_is_only_queried_is_explained),
    CASE(the_switch_stops_remedies_and_their_undoing),
    {0},
};
