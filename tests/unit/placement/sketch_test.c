#include <stdlib.h>

#include "placement/fixture.h"

enum {
    KEYS = 2000,
    CAPACITY = 64
};

struct stream {
    struct cleave_sketch *sketch;
    uint64_t weights[KEYS];
    uint64_t total;
};

#define KEY(number) ((struct cleave_bytes){(const char *)&(uint32_t){number}, sizeof(uint32_t)})

static struct cleave_sketch *new_sketch(size_t capacity, size_t key_room)
{
    return cleave_sketch_init(malloc(cleave_sketch_size(capacity, key_room)), capacity, key_room);
}

/* Low numbers are much the commonest. */
static void feed(struct stream *stream, struct cleave_sketch *sketch, uint64_t seed)
{
    struct random random = {seed};
    for (int i = 0; i < 20000; i++) {
        uint32_t key = (uint32_t)(KEYS / (1 + random_below(&random, KEYS)) - 1);
        key = i % 2 ? key : (uint32_t)random_below(&random, KEYS);
        uint64_t weight = 1 + random_below(&random, seed);
        cleave_sketch_add(sketch, KEY(key), weight);
        stream->weights[key] += weight;
        stream->total += weight;
    }
}

static void assert_bounds_hold(const struct stream *stream)
{
    assert_int_equal(cleave_sketch_total(stream->sketch), stream->total);
    for (uint32_t key = 0; key < KEYS; key++) {
        struct cleave_count count = cleave_sketch_count(stream->sketch, KEY(key));
        assert_in_range(stream->weights[key], count.low, count.high);
        assert_true(count.high - count.low <= cleave_sketch_error(stream->sketch));
    }
    struct cleave_count top[3];
    assert_int_equal(cleave_sketch_top(stream->sketch, top, 3), 3);
    for (uint32_t key = 0; key < 3; key++)
        assert_bytes_equal(top[key].key, KEY(key));
}

static void bounds_hold_through_evictions_and_merges(UNUSED_STATE)
{
    for (uint64_t seed = 1; seed <= 8; seed++) {
        struct stream stream = {.sketch = new_sketch(CAPACITY, CAPACITY * sizeof(uint32_t))};
        feed(&stream, stream.sketch, seed);
        assert_bounds_hold(&stream);
        assert_in_range(cleave_sketch_error(stream.sketch), 1, 2 * stream.total / CAPACITY);

        /* This one runs out of room for keys before it runs out of entries. */
        struct cleave_sketch *other = new_sketch(1024, 400);
        feed(&stream, other, seed + 1);
        cleave_sketch_merge(stream.sketch, other);
        assert_bounds_hold(&stream);
        free(other);
        free(stream.sketch);
    }
}

static void it_is_exact_until_full_and_forgets_on_decay(UNUSED_STATE)
{
    struct cleave_sketch *sketch = new_sketch(4, 16);
    cleave_sketch_add(sketch, cleave_text("a"), 100);
    cleave_sketch_add(sketch, cleave_text(""), 1);
    assert_int_equal(cleave_sketch_error(sketch), 0);
    cleave_sketch_decay(sketch, 0.5);
    struct cleave_count top[4];
    assert_int_equal(cleave_sketch_top(sketch, top, 4), 1);
    assert_true(top[0].low == 50 && top[0].high == 50);

    cleave_sketch_add(sketch, cleave_text("a key that is longer than the room"), 7);
    assert_int_equal(cleave_sketch_error(sketch), 7);
    cleave_sketch_decay(sketch, 0);
    assert_int_equal(cleave_sketch_top(sketch, top, 4), 0);
    assert_int_equal(cleave_sketch_total(sketch) + cleave_sketch_error(sketch), 0);
    free(sketch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_hold_through_evictions_and_merges),
        cmocka_unit_test(it_is_exact_until_full_and_forgets_on_decay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
