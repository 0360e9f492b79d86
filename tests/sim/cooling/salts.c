/* Salting a partition key or a tail, and gathering it again. */
#include "patterns.h"
#include "router/heat/salting.h"
#include "world/network.h"

enum {
    OLD_ROWS = 3000,
    PROMISED_S = 10
};

static void expect_even_in_time(pattern *uses)
{
    rig_drive(uses, RATE, 2);
    EXPECT(rig_skew() > 0.99 * (double)rig.shard_count);
    rig_drive(uses, RATE, PROMISED_S - 2);
    rig_drive(uses, RATE, 2);
    EXPECT(rig_skew() <= 1.25);
}

static struct cleave_key_range row_range(struct use use)
{
    return range_of_prefix(&rig.work->scope->arena, rig_key(&rig.work->scope->arena, &use));
}

static void an_appended_key_is_salted_from_its_end_and_gathered_when_cool(void)
{
    rig_open(8, 3, 2, "");
    rig_fill(append_to_star, OLD_ROWS);
    expect_even_in_time(append_to_star);
    EXPECT(rig_table().rows_moved < OLD_ROWS / 4);
    EXPECT(finding_says(rig_finding("partition key", "star"), "remedy", "salted"));
    EXPECT(rig_fanout(row_range((struct use){.partition = "star", .sort = "0000000007"})) == 1);

    uint64_t rows = rig_audit();
    rig_idle(20);
    EXPECT(rig_table().remedies.salt_count == 1);
    rig_idle(30);
    EXPECT(rig_audit() == rows);
    EXPECT(rig_table().map.span_count == 1 && rig_finding_count() == 0);
}

static void prepend_to_star(uint64_t number, struct use *use)
{
    append_to_star(1000000000 - number, use);
}

static void a_key_with_falling_sort_keys_is_salted_from_its_start(void)
{
    rig_open(4, 2, 2, "");
    rig_fill(prepend_to_star, OLD_ROWS);
    expect_even_in_time(prepend_to_star);
    EXPECT(rig_table().rows_moved < OLD_ROWS / 4);
}

static void scatter_in_star(uint64_t number, struct use *use)
{
    append_to_star(roll(OLD_ROWS), use);
    use->kind = number % 2 ? HEAT_GET : HEAT_WRITE;
}

static void a_key_that_is_hot_throughout_is_salted_whole(void)
{
    rig_open(4, 2, 2, one_in(2) ? RANGES : "");
    rig_fill(append_to_star, OLD_ROWS);
    expect_even_in_time(scatter_in_star);
    EXPECT(rig_fanout(rig_partition("star")) == 4);
    EXPECT(rig_audit() == OLD_ROWS);
}

static void write_sentinel(uint64_t number, struct use *use)
{
    (void)number;
    *use = (struct use){HEAT_WRITE, "star", .sort = "summary"};
}

static void a_row_beyond_the_appends_does_not_defeat_the_salt(void)
{
    rig_open(4, 1, 2, "");
    rig_fill(write_sentinel, 1);
    rig_drive(append_to_star, RATE, PROMISED_S + 2);
    rig_drive(append_to_star, RATE, 2);
    EXPECT(rig_skew() <= 1.25);
}

static void append_among_others(uint64_t number, struct use *use)
{
    (number % 3 ? write_anywhere : append_to_star)(number, use);
}

static void a_key_with_a_third_of_the_load_is_salted(void)
{
    rig_open(4, 2, 2, "");
    rig_drive(append_among_others, 2 * RATE, PROMISED_S);
    rig_drive(append_among_others, 2 * RATE, 1);
    EXPECT(rig_skew() <= 1.25 && rig_table().remedies.salt_count == 1);
}

static void a_tail_is_salted_and_only_recent_ranges_fan_out(void)
{
    rig_open(8, 3, 1, RANGES ",cleave:split-bytes=256K");
    rig_fill(write_timestamps, OLD_ROWS);
    rig_drive(write_timestamps, RATE, PROMISED_S);
    rig_drive(write_timestamps, RATE, 2);
    EXPECT(rig_skew() <= 1.25);
    EXPECT(finding_says(rig_finding("range", NULL), "remedy", "salted"));
    /* Written after the salt. */
    struct cleave_key_range narrow = {rig_partition("t0000024000").start,
                                      rig_partition("t0000024010").start};
    EXPECT(rig_fanout(narrow) == 8);

    rig_drive(write_timestamps, RATE, 18);
    EXPECT(rig_skew() <= 1.25 && rig_fanout(narrow) == 1);
    uint64_t rows = rig_audit();
    rig_idle(20);
    EXPECT(rig_audit() == rows);
    struct table table = rig_table();
    EXPECT(table.remedies.salt_count == 0 && table.remedies.shift_count == 0);
    EXPECT(table.rows_moved < rows * 5 / 4);
}

static void write_countdown(uint64_t number, struct use *use)
{
    write_timestamps(1000000000 - number, use);
}

static void a_falling_tail_is_salted(void)
{
    rig_open(4, 2, 1, RANGES);
    expect_even_in_time(write_countdown);
}

static void write_later_tenant(uint64_t number, struct use *use)
{
    *use = (struct use){.kind = HEAT_WRITE};
    SET(use->partition, "u" PADDED, number);
}

static void a_tail_in_the_middle_of_a_table_is_salted(void)
{
    rig_open(4, 2, 1, RANGES);
    rig_fill(write_later_tenant, OLD_ROWS);
    rig_drive(write_timestamps, RATE, PROMISED_S + 4);
    rig_drive(write_timestamps, RATE, 2);
    EXPECT(rig_skew() <= 1.25);
}

static enum status throttle(struct work *work, struct cluster *cluster, void *context)
{
    (void)work, (void)context;
    cluster->throttle = RATE / 8;
    return ST_OK;
}

static void appends_that_outrun_the_mover_are_still_spread(void)
{
    bool tail = one_in(2);
    rig_open(4, 2, 2, tail ? RANGES : "");
    MUST(rig.work->scope, cluster_alter(rig.work, throttle, NULL));
    expect_even_in_time(tail ? write_timestamps : append_to_star);
}

static void rewrite_timestamps(uint64_t number, struct use *use)
{
    write_timestamps(number % 2 ? roll(8 * RATE) : 7 * RATE + roll(RATE), use);
}

static void a_tail_is_gathered_once_its_writes_stop_advancing(void)
{
    rig_open(4, 2, 1, RANGES);
    rig_drive(write_timestamps, RATE, 8);
    EXPECT(rig_table().remedies.salt_count == 1);
    rig_drive(rewrite_timestamps, RATE / 2, 16);
    EXPECT(rig_table().remedies.salt_count == 0);
}

static void a_tail_is_not_salted_past_the_fanout_limit(void)
{
    rig_open(4, 2, 1, RANGES ",cleave:max-fanout=2");
    rig_drive(write_timestamps, RATE, 8);
    EXPECT(rig_table().salt_revision == 0);
    EXPECT(finding_says(rig_finding("shard", NULL), "why", "max-fanout"));
}

static void a_new_lease_holder_gathers_what_the_old_one_salted(void)
{
    rig_open(4, 2, 1, RANGES);
    rig_drive(write_timestamps, RATE, 7);
    rig_idle(0);
    EXPECT(rig_table().remedies.salt_count == 1);
    process_crash(processes->next);
    rig_idle(30);
    EXPECT(rig_table().remedies.salt_count == 0 && rig_audit() > 0);
}

static enum status salt_star(struct work *work, const struct table *table,
                             struct remedies *remedies, void *context)
{
    (void)table, (void)context;
    remedies_salt(&work->scope->arena, remedies, (struct salt){rig_partition("star"), true});
    return ST_OK;
}

static void rewrite_star(uint64_t number, struct use *use)
{
    append_to_star(number * 7919 % 40000, use);
}

static void a_huge_key_moves_in_short_steps_and_a_manual_salt_stays(void)
{
    rig_open(4, 2, 2, "");
    rig_fill(append_to_star, 40000);
    uint64_t start_us = world.now_us, copied = traffic.rows_copied;
    MUST(rig.work->scope, remedies_alter(rig.work, BYTES("subject"), salt_star, NULL, NULL));
    rig_drive(rewrite_star, 500, 0);
    rig_await_settled();
    EXPECT(traffic.rows_copied - copied > 25000);
    EXPECT(rig.longest_us > 0 && rig.longest_us < (world.now_us - start_us) / 8);
    rig_idle(60);
    EXPECT(rig_fanout(rig_partition("star")) == 4 && rig_audit() == 40000);
}

const struct test_case salt_cases[] = {
    CASE(an_appended_key_is_salted_from_its_end_and_gathered_when_cool),
    CASE(a_key_with_falling_sort_keys_is_salted_from_its_start),
    CASE(a_key_that_is_hot_throughout_is_salted_whole),
    CASE(a_row_beyond_the_appends_does_not_defeat_the_salt),
    CASE(a_key_with_a_third_of_the_load_is_salted),
    CASE(a_tail_is_salted_and_only_recent_ranges_fan_out),
    CASE(a_falling_tail_is_salted),
    CASE(a_tail_in_the_middle_of_a_table_is_salted),
    CASE(appends_that_outrun_the_mover_are_still_spread),
    CASE(a_tail_is_gathered_once_its_writes_stop_advancing),
    CASE(a_tail_is_not_salted_past_the_fanout_limit),
    CASE(a_new_lease_holder_gathers_what_the_old_one_salted),
    CASE(a_huge_key_moves_in_short_steps_and_a_manual_salt_stays),
    {0},
};
