/* Range tables split and merge by size, and their bytes are evened out. */
#include "base/size.h"
#include "patterns.h"
#include "router/maps.h"
#include "router/table_cache.h"
#include "world/place.h"

#define SPLIT_SIZE (64 * KIB)
#define SMALL_RANGES RANGES ",cleave:split-bytes=64K"

enum {
    ROWS = 12000
};

struct sizes {
    double skew; /* the fullest shard's bytes over the mean */
    uint64_t largest_range;
};

/* Once the table has been measured and its rows have stopped moving. */
static struct sizes measure(void)
{
    rig_idle(8);
    rig_audit();
    struct table table = rig_table();
    uint64_t *ranges = ARENA_NEW(&rig.work->scope->arena, uint64_t, table.map.span_count);
    uint64_t total = 0, fullest = 0, largest = 0;
    for (size_t i = 0; i < places.count; i++) {
        struct shard_scan scan = place_rows(&places.list[i], rig.work->scope, table.id);
        total += scan.size;
        fullest = GREATEST(fullest, scan.size);
        for (const struct row *row = scan.rows; row && row < scan.rows + scan.count; row++) {
            uint64_t *range = &ranges[cleave_map_span(&table.map, row->key)];
            *range += row->key.size + row->value.size;
            largest = GREATEST(largest, *range);
        }
    }
    return (struct sizes){(double)(fullest * places.count) / (double)total, largest};
}

/* Has the table surveyed again, as a write would. */
static void expect_another_survey_to_change_nothing(void)
{
    struct table table = rig_table();
    struct change notice =
        catalog_put(rig.work, catalog_key(&rig.work->scope->arena, WRITTEN_KEY_PREFIX, table.id),
                    BYTES("{}"), VERSION_ANY);
    MUST(rig.work->scope, catalog_commit(rig.work, &notice, 1));
    rig_idle(40);
    EXPECT(rig_table().version == table.version);
    MUST(rig.work->scope, catalog_get(rig.work, &notice.row, 1));
    EXPECT(notice.row.version == VERSION_ABSENT);
}

/* Most keys crowd into a corner of the key space, and most rows into a few of those keys. */
static void write_crowded(uint64_t number, struct use *use)
{
    *use = (struct use){.kind = HEAT_WRITE};
    SET(use->partition, PADDED, roll_scale(64, 1000000000));
    SET(use->sort, PADDED, number);
}

static void boundaries_follow_the_data_and_the_balancer_stops(void)
{
    rig_open(2 + roll(5), 2, 2, SMALL_RANGES);
    rig.item_size = 200;
    rig_fill(write_crowded, ROWS);
    struct sizes sizes = measure();
    EXPECT(sizes.skew < 1.12 && sizes.largest_range <= SPLIT_SIZE * 5 / 4);
    struct table table = rig_table();
    EXPECT(table.rows_moved < ROWS);
    for (size_t i = 1; i < table.map.span_count; i++) {
        bytes_t start = table.map.spans[i].start;
        EXPECT(cleave_key_prefix(start, 1).size == start.size);
    }
    expect_another_survey_to_change_nothing();
}

static void a_partition_key_that_outgrows_a_range_is_cut(void)
{
    rig_open(4, 1, 2, SMALL_RANGES);
    rig.item_size = 200;
    rig_fill(append_to_star, ROWS / 2);
    struct sizes sizes = measure();
    EXPECT(sizes.skew < 1.2 && sizes.largest_range <= SPLIT_SIZE * 5 / 4);
    expect_another_survey_to_change_nothing();
}

static void write_then_delete(uint64_t number, struct use *use)
{
    *use = (struct use){HEAT_WRITE, .deletes = number >= ROWS};
    SET(use->partition, PADDED, number % ROWS);
}

static void emptied_ranges_merge_but_boundaries_that_were_asked_for_stay(void)
{
    rig_open(4, 1, 1, SMALL_RANGES ",cleave:split-at=0000000100");
    rig.item_size = 200;
    rig_fill(write_then_delete, ROWS);
    measure();
    EXPECT(rig_table().map.span_count > 40);
    rig_fill(write_then_delete, ROWS - 20);
    rig_idle(40);
    struct table table = rig_table();
    EXPECT(rig_audit() == 20 && table.map.span_count == 2);
    EXPECT(bytes_equal(table.map.spans[1].start, rig_partition("0000000100").start));
}

static void a_table_that_grows_under_load_stays_even(void)
{
    rig_open(4, 2, 2, SMALL_RANGES);
    rig.item_size = 200;
    rig_drive(write_anywhere, 500, 30);
    rig_idle(40);
    struct sizes sizes = measure();
    EXPECT(sizes.skew < 1.12 && sizes.largest_range <= SPLIT_SIZE * 5 / 4);
    EXPECT(rig_table().rows_moved < rig_audit());
}

const struct test_case size_cases[] = {
    CASE(boundaries_follow_the_data_and_the_balancer_stops),
    CASE(a_partition_key_that_outgrows_a_range_is_cut),
    CASE(emptied_ranges_merge_but_boundaries_that_were_asked_for_stay),
    CASE(a_table_that_grows_under_load_stays_even),
    {0},
};
