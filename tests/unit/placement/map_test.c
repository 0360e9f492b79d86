#include <stdio.h>

#include "placement/fixture.h"

/* Ranges on shards 1 and 2 around the key "hot", whose rows are hashed over shards 1 to 4. */
struct salted {
    struct key hot;
    char hot_end[sizeof(struct key)];
    struct cleave_slice slices[4], owners[2];
    struct cleave_layout spread, ranges[2];
    struct cleave_span spans[3];
    struct cleave_map map;
};

static void make_salted(struct salted *it)
{
    it->hot = key_of("hot", NULL);
    cleave_fixed_slices(4096, (const uint32_t[]){1, 2, 3, 4}, 4, it->slices);
    it->spread = (struct cleave_layout){CLEAVE_HASHED_WHOLE_KEY, &cleave_xxh3, it->slices, 4};
    for (uint32_t i = 0; i < 2; i++) {
        it->owners[i] = (struct cleave_slice){0, i + 1};
        it->ranges[i] = (struct cleave_layout){CLEAVE_HASHED_NOTHING, NULL, &it->owners[i], 1};
    }
    it->spans[0] = (struct cleave_span){{"", 0}, &it->ranges[0]};
    it->spans[1] = (struct cleave_span){KEY_BYTES(it->hot), &it->spread};
    it->spans[2] = (struct cleave_span){
        {it->hot_end, cleave_key_prefix_end(KEY_BYTES(it->hot), it->hot_end)}, &it->ranges[1]};
    it->map = (struct cleave_map){1, it->spans, 3};
}

static struct key numbered(const char *partition, unsigned number)
{
    char sort[16];
    snprintf(sort, sizeof sort, "%u", number);
    return key_of(partition, sort);
}

static unsigned owners_of_rows(const struct cleave_map *map, const char *partition)
{
    unsigned owners = 0;
    for (unsigned row = 0; row < 100; row++) {
        struct key key = numbered(partition, row);
        owners |= 1U << cleave_map_route(map, KEY_BYTES(key));
    }
    return owners;
}

static unsigned cover(const struct cleave_map *map, struct cleave_key_range range,
                      const struct cleave_hash_range *segment)
{
    struct cleave_shard_set set;
    cleave_map_cover(map, range, segment, &set);
    unsigned owners = 0;
    for (size_t i = 0; i < set.count; i++)
        owners |= 1U << set.shards[i];
    return owners;
}

static unsigned cover_of_key(const struct cleave_map *map, const char *partition)
{
    struct key key = key_of(partition, NULL), end;
    end.size = cleave_key_prefix_end(KEY_BYTES(key), end.data);
    return cover(map, (struct cleave_key_range){KEY_BYTES(key), KEY_BYTES(end)}, NULL);
}

static void a_salt_spreads_one_key_and_not_its_neighbours(UNUSED_STATE)
{
    struct salted it;
    make_salted(&it);
    assert_true(cleave_map_valid(&it.map));
    const char *const keys[] = {"ho", "hot", "hot!"};
    const unsigned owners[] = {0x02, 0x1e, 0x04};
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(owners_of_rows(&it.map, keys[i]), owners[i]);
        assert_int_equal(cover_of_key(&it.map, keys[i]), owners[i]);
    }
}

static void a_hashed_partition_key_stays_on_one_shard(UNUSED_STATE)
{
    struct salted it;
    make_salted(&it);
    it.spread.hashed = CLEAVE_HASHED_PARTITION_KEY;
    struct cleave_map map = {1, &(struct cleave_span){{"", 0}, &it.spread}, 1};
    unsigned owner = 1U << cleave_slices_route(it.slices, 4, user_hash(7));
    assert_int_equal(owners_of_rows(&map, "user:7"), owner);
    assert_int_equal(cover_of_key(&map, "user:7"), owner);

    struct cleave_key_range all = {{"", 0}, CLEAVE_KEY_END};
    struct cleave_hash_range upper_half = cleave_hash_part(1, 2);
    assert_int_equal(cover(&map, all, NULL), 0x1e);
    assert_int_equal(cover(&map, all, &upper_half), 0x18);
    assert_int_equal(cover(&map, (struct cleave_key_range){all.end, all.start}, NULL), 0);
}

static void maps_with_gaps_or_disorder_are_invalid(UNUSED_STATE)
{
    for (int fault = 0; fault < 5; fault++) {
        struct salted it;
        make_salted(&it);
        it.spans[0].start = fault == 0 ? cleave_text("\1") : it.spans[0].start;
        it.spans[2].start = fault == 1 ? it.spans[1].start : it.spans[2].start;
        it.slices[0].first = fault == 2;
        it.slices[2].first = it.slices[fault == 3 ? 1 : 2].first;
        it.spread.function = fault == 4 ? NULL : &cleave_xxh3;
        assert_false(cleave_map_valid(&it.map));
    }
}

static void parts_tile_the_hash_space(UNUSED_STATE)
{
    for (uint32_t count = 1; count < 1000; count += 37) {
        uint64_t next = 0;
        for (uint32_t i = 0; i < count; i++) {
            struct cleave_hash_range part = cleave_hash_part(i, count);
            assert_int_equal(part.first, next);
            assert_int_equal(cleave_hash_part_index(part.first, count), i);
            assert_int_equal(cleave_hash_part_index(part.last, count), i);
            next = part.last + 1;
        }
        assert_int_equal(next, 0);
    }
}

static void mod_n_moves_almost_everything(UNUSED_STATE)
{
    const uint32_t shards[] = {4, 9, 10, 99};
    const double moved[] = {0.80, 0.90, 0.91, 0.99};
    uint64_t period;
    for (size_t i = 0; i < 4; i++) {
        double moves = (double)cleave_mod_moves(shards[i], shards[i] + 1, &period, NULL, 0);
        assert_near(moves / (double)period, moved[i], 0.001);
    }
    struct cleave_move moves[2];
    assert_int_equal(cleave_mod_moves(2, 4, &period, moves, 2), 2);
    assert_int_equal(period, 4);
    assert_true(moves[1].hashes.first == 3 && moves[1].from == 1 && moves[1].to == 3);
}

static bool holds(struct cleave_hash_range range, uint64_t hash)
{
    return range.first <= hash && hash <= range.last;
}

static void slice_moves_list_exactly_the_hashes_that_move(UNUSED_STATE)
{
    struct cluster *cluster = cluster_new(CLEAVE_RANDOM_RING, 8, 5);
    cluster->members[0].weight = 300;
    cluster_remove(cluster, 2);
    struct cleave_move moves[100];
    size_t count = cleave_slices_moves(cluster->previous, cluster->previous_count, cluster->slices,
                                       cluster->slice_count, moves, 100);
    assert_in_range(count, 1, 100);
    for (uint32_t row = 0; row < 2000; row++) {
        uint64_t hash = user_hash(row);
        uint32_t owner = cleave_slices_route(cluster->previous, cluster->previous_count, hash);
        for (size_t i = 0; i < count; i++) {
            if (holds(moves[i].hashes, hash)) {
                assert_true(moves[i].from == owner && moves[i].to != owner);
                owner = moves[i].to;
            }
        }
        assert_int_equal(owner, cleave_slices_route(cluster->slices, cluster->slice_count, hash));
    }
    cluster_free(cluster);
}

static void map_moves_cross_schemes(UNUSED_STATE)
{
    struct salted it;
    make_salted(&it);
    struct cleave_map plain = {1, it.spans, 1};
    struct cleave_map_move moves[4];
    assert_int_equal(cleave_map_moves(&it.map, &it.map, NULL, 0), 0);
    assert_int_equal(cleave_map_moves(&plain, &it.map, moves, 4), 4);
    for (uint32_t i = 0; i < 3; i++) {
        assert_true(moves[i].from == 1 && moves[i].to == i + 2);
        assert_bytes_equal(moves[i].keys.start, it.spans[1].start);
        assert_bytes_equal(moves[i].keys.end, it.spans[2].start);
        assert_int_equal(moves[i].to_hashes.last, cleave_hash_part(i + 1, 4).last);
    }
    assert_true(moves[3].from == 1 && moves[3].to == 2);
    assert_bytes_equal(moves[3].keys.end, CLEAVE_KEY_END);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_salt_spreads_one_key_and_not_its_neighbours),
        cmocka_unit_test(a_hashed_partition_key_stays_on_one_shard),
        cmocka_unit_test(maps_with_gaps_or_disorder_are_invalid),
        cmocka_unit_test(parts_tile_the_hash_space),
        cmocka_unit_test(mod_n_moves_almost_everything),
        cmocka_unit_test(slice_moves_list_exactly_the_hashes_that_move),
        cmocka_unit_test(map_moves_cross_schemes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
