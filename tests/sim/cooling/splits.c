/* Splitting a range or a slice by its load. */
#include "jobs/membership.h"
#include "patterns.h"

enum {
    USERS = 500,
    POSTS = 4,
    CLIQUE = 200
};

static void write_posts(uint64_t number, struct use *use)
{
    *use = (struct use){.kind = HEAT_WRITE};
    SET(use->partition, "user" PADDED, number / POSTS % USERS);
    SET(use->sort, "%" PRIu64, number % POSTS);
}

/* Gets, some of absent items, and a few queries. */
static void read_posts(uint64_t number, struct use *use)
{
    write_posts(roll((uint64_t)USERS * POSTS), use);
    use->kind = number % 20 ? HEAT_GET : HEAT_QUERY;
    if (number % 3 == 0)
        SET(use->sort, "absent");
}

static void expect_moves_to_stop(pattern *uses)
{
    struct table before = rig_table();
    rig_drive(uses, RATE, 20);
    EXPECT(rig_table().version == before.version);
}

static void a_hot_range_is_split_between_partition_keys_until_it_is_even(void)
{
    rig_open(4, 2, 2, RANGES);
    rig_fill(write_posts, (uint64_t)USERS * POSTS);
    rig_drive(read_posts, RATE, 25);
    expect_moves_to_stop(read_posts);
    EXPECT(rig_skew() < 1.3);
    EXPECT(finding_says(rig_finding("range", NULL), "remedy", "split"));
    struct table table = rig_table();
    EXPECT(table.remedies.shift_count <= 4 && table.remedies.salt_count == 0);
    for (size_t i = 1; i < table.map.span_count; i++) {
        bytes_t start = table.map.spans[i].start;
        EXPECT(cleave_key_prefix(start, 1).size == start.size);
    }
    EXPECT(rig_audit() == (uint64_t)USERS * POSTS);

    rig_idle(150);
    EXPECT(rig_audit() == (uint64_t)USERS * POSTS && rig_table().map.span_count == 1);
}

static void two_shards_part_a_range_at_its_median(void)
{
    rig_open(2, 1, 2, RANGES);
    rig_fill(write_posts, (uint64_t)USERS * POSTS);
    rig_drive(read_posts, RATE, 8);
    rig_drive(read_posts, RATE, 2);
    EXPECT(rig_table().map.span_count == 2 && rig_skew() < 1.15);
}

/* Users whose keys all hash to the first shard. */
static uint64_t clique[CLIQUE];

static void write_clique(uint64_t number, struct use *use)
{
    (void)number;
    *use = (struct use){HEAT_WRITE, .sort = "profile"};
    SET(use->partition, "user" PADDED, clique[roll(CLIQUE)]);
}

static void open_with_clique(void)
{
    rig_open(4, 2, 2, "");
    struct table table = rig_table();
    for (uint64_t user = 0, found = 0; found < CLIQUE; user++) {
        struct use use;
        SET(use.partition, "user" PADDED, user);
        if (cleave_map_route(&table.map, rig_partition(use.partition).start) == 1)
            clique[found++] = user;
    }
}

static void a_hot_slice_is_split(void)
{
    open_with_clique();
    rig_drive(write_clique, RATE, 35);
    expect_moves_to_stop(write_clique);
    EXPECT(rig_skew() < 1.5 && finding_says(rig_finding("slice", NULL), "remedy", "split"));
    EXPECT(rig_audit() == CLIQUE);
}

static enum status drain(struct work *work, struct cluster *cluster, void *shard)
{
    return membership_without(work, cluster,
                              bytes_of(cluster_site(cluster, *(uint32_t *)shard)->name));
}

static void a_shard_that_is_drained_gives_back_what_it_was_lent(void)
{
    open_with_clique();
    rig_drive(write_clique, RATE, 15);
    rig_idle(0);
    struct table table = rig_table();
    EXPECT(table.remedies.shift_count > 0);
    uint32_t borrower = table.remedies.shifts->shard;
    MUST(rig.work->scope, cluster_alter(rig.work, drain, &borrower));
    rig_idle(10);
    table = rig_table();
    struct cleave_shard_set owners;
    cleave_map_cover(&table.map, KEY_RANGE_ALL, NULL, &owners);
    EXPECT(owners.count == 3 && rig_audit() == CLIQUE);
}

static void steady_zipf_load_on_ranges_ends_in_no_more_moves(void)
{
    rig_open(4, 2, 2, RANGES);
    rig_drive(get_zipf, RATE, 40);
    expect_moves_to_stop(get_zipf);
    EXPECT(rig_skew() < 1.4 && rig_table().remedies.shift_count <= 6);
}

const struct test_case split_cases[] = {
    CASE(a_hot_range_is_split_between_partition_keys_until_it_is_even),
    CASE(two_shards_part_a_range_at_its_median),
    CASE(a_hot_slice_is_split),
    CASE(a_shard_that_is_drained_gives_back_what_it_was_lent),
    CASE(steady_zipf_load_on_ranges_ends_in_no_more_moves),
    {0},
};
