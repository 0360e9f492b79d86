#include "unit.h"

#include "base/random.h"
#include "router/maps.h"
#include "router/plan.h"

enum {
    KEYS = 24,
    ROUNDS = 300,
    STEPS = 8
};

static const struct cleave_member member_list[] = {
    {1, {"s1", 2}, 100}, {2, {"s2", 2}, 100}, {3, {"s3", 2}, 100}};
static const struct members members = {member_list, COUNT_OF(member_list)};

static bytes_t key_at(struct arena *arena, uint64_t index)
{
    struct value value = {VALUE_S, bytes_of(arena_printf(arena, "%02d", (int)index))};
    return key_encode(arena, &value, 1);
}

static void salts_are_what_was_asked_for_last_but_manual_ones_stay(UNUSED_STATE)
{
    enum mark {
        PLAIN,
        AUTOMATIC,
        MANUAL
    };
    struct random random = {1};
    for (size_t round = 0; round < ROUNDS; round++) {
        struct arena arena = {0};
        struct remedies remedies = {0};
        enum mark model[KEYS] = {PLAIN};
        for (size_t step = 0; step < STEPS; step++) {
            uint64_t first = random_below(&random, KEYS), end = random_below(&random, KEYS + 1);
            enum mark mark = (enum mark)random_below(&random, MANUAL + 1);
            struct cleave_key_range range = {key_at(&arena, first), key_at(&arena, end)};
            if (mark == PLAIN)
                remedies_unsalt(&arena, &remedies, range);
            else
                remedies_salt(&arena, &remedies, (struct salt){range, mark == MANUAL});
            for (uint64_t i = first; i < end; i++)
                model[i] = mark == AUTOMATIC && model[i] == MANUAL ? MANUAL : mark;
        }
        for (size_t i = 1; i < remedies.salt_count; i++)
            assert_false(
                bytes_less(remedies.salts[i].range.start, remedies.salts[i - 1].range.end));
        for (size_t i = 0; i < KEYS; i++) {
            const struct salt *salt =
                remedies_salt_in(&remedies, range_of_prefix(&arena, key_at(&arena, i)));
            assert_int_equal(!salt ? PLAIN : salt->manual ? MANUAL : AUTOMATIC, model[i]);
        }
        arena_free(&arena);
    }
}

static struct shift roll_shift(struct arena *arena, struct random *random, bool hashed)
{
    uint64_t first = random_below(random, KEYS);
    uint64_t end = first + 1 + random_below(random, KEYS - first), step = UINT64_MAX / KEYS;
    struct cleave_key_range range = {key_at(arena, first), key_at(arena, end)};
    if (hashed)
        range = (struct cleave_key_range){shift_bound_of_hash(arena, first * step),
                                          end == KEYS ? SHIFT_HASHES_END
                                                      : shift_bound_of_hash(arena, end * step)};
    return (struct shift){hashed, range, 1 + (uint32_t)random_below(random, members.count)};
}

static void a_key_goes_where_the_last_shift_over_it_says(UNUSED_STATE)
{
    struct random random = {2};
    for (size_t round = 0; round < ROUNDS; round++) {
        struct arena arena = {0};
        bool hashed = round % 2;
        struct table table = {.id = 1, .definition.key = {.partition_count = 1, .count = 1}};
        table.settings.scheme = hashed ? (struct scheme){SCHEME_FIXED, &cleave_xxh3, 16}
                                       : (struct scheme){.kind = SCHEME_RANGE};
        struct cleave_map base = plan_first(&arena, &table, members);
        struct shift shifts[STEPS];
        for (size_t i = 0; i < STEPS; i++)
            remedies_shift(&arena, &table.remedies,
                           shifts[i] = roll_shift(&arena, &random, hashed));
        struct cleave_map map = plan_salted(&arena, &table, members, &base);
        assert_true(cleave_map_valid(&map));
        for (size_t i = 0; i < KEYS; i++) {
            bytes_t key = key_at(&arena, i);
            bytes_t position =
                hashed ? shift_bound_of_hash(&arena, cleave_hash_key(&cleave_xxh3, key)) : key;
            uint32_t owner = cleave_map_route(&base, key);
            for (size_t j = 0; j < STEPS; j++)
                owner = range_holds(shifts[j].range, position) ? shifts[j].shard : owner;
            assert_int_equal(cleave_map_route(&map, key), owner);
        }
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(salts_are_what_was_asked_for_last_but_manual_ones_stay),
        cmocka_unit_test(a_key_goes_where_the_last_shift_over_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
