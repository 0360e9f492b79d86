#include <stdio.h>

#include "placement/fixture.h"

static int sign(int64_t number)
{
    return (number > 0) - (number < 0);
}

static struct key number_key(const char *text)
{
    struct cleave_decimal number;
    assert_int_equal(cleave_decimal_parse(cleave_text(text), &number), CLEAVE_NUMBER_OK);
    struct key key;
    key.size = cleave_number_encode(&number, key.data);
    return key;
}

/* Short, and made of the bytes that the encoding treats specially. */
static struct key awkward_bytes(struct random *random)
{
    struct key value = {.size = random_below(random, 4)};
    for (size_t i = 0; i < value.size; i++)
        value.data[i] = "\0\1\2a\xff"[random_below(random, 5)];
    return value;
}

static void encoded_tuples_sort_and_decode_as_their_parts(UNUSED_STATE)
{
    struct random random = {1};
    for (int round = 0; round < 20000; round++) {
        struct key values[2][2], keys[2] = {0};
        for (int k = 0; k < 2; k++) {
            for (int p = 0; p < 2; p++) {
                values[k][p] = awkward_bytes(&random);
                struct cleave_key_part part = {CLEAVE_KEY_BINARY, KEY_BYTES(values[k][p])};
                keys[k].size += cleave_key_encode(part, keys[k].data + keys[k].size);
            }
        }
        int first = cleave_bytes_compare(KEY_BYTES(values[0][0]), KEY_BYTES(values[1][0]));
        int second = cleave_bytes_compare(KEY_BYTES(values[0][1]), KEY_BYTES(values[1][1]));
        assert_int_equal(sign(cleave_bytes_compare(KEY_BYTES(keys[0]), KEY_BYTES(keys[1]))),
                         sign(first ? first : second));

        struct cleave_bytes rest = KEY_BYTES(keys[0]);
        assert_int_equal(cleave_key_prefix(rest, 2).size, rest.size);
        assert_int_equal(cleave_key_prefix(rest, 3).size, 0);
        struct cleave_key_part part;
        char scratch[sizeof keys];
        for (int p = 0; p < 2; p++) {
            assert_true(cleave_key_decode(&rest, &part, scratch));
            assert_bytes_equal(part.value, KEY_BYTES(values[0][p]));
        }
        assert_false(cleave_key_decode(&rest, &part, scratch));
    }
}

static void numbers_sort_by_value(UNUSED_STATE)
{
    struct random random = {2};
    for (int round = 0; round < 20000; round++) {
        int64_t millionths[2];
        struct key keys[2];
        for (int k = 0; k < 2; k++) {
            int digits = (int)random_below(&random, 2401) - 1200,
                shift = (int)random_below(&random, 10);
            char text[32];
            snprintf(text, sizeof text, "%de%d", digits, shift - 6);
            keys[k] = number_key(text);
            for (millionths[k] = digits; shift > 0; shift--)
                millionths[k] *= 10;
        }
        assert_int_equal(sign(cleave_bytes_compare(KEY_BYTES(keys[0]), KEY_BYTES(keys[1]))),
                         sign(millionths[0] - millionths[1]));
    }
}

static void equal_numbers_have_one_text_and_one_hash(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"-0.0", "0"},
        {"+1.50", "1.5"},
        {"0012e2", "1200"},
        {".5E-2", "0.005"},
        {"-42.", "-42"},
        {"12345678901234567890123456789012345678000", "12345678901234567890123456789012345678000"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct key key = number_key(cases[i][0]);
        struct cleave_decimal number;
        assert_int_equal(cleave_number_decode(KEY_BYTES(key), &number), key.size);

        char room[CLEAVE_NUMBER_TEXT_MAX];
        struct cleave_bytes text = {room, cleave_decimal_format(&number, room)};
        assert_bytes_equal(text, cleave_text(cases[i][1]));
        assert_int_equal(cleave_hash_key(&cleave_xxh3, KEY_BYTES(key)),
                         cleave_xxh3.position(cleave_text(cases[i][1])));
    }
}

static void bad_numbers_say_why(UNUSED_STATE)
{
    static const struct {
        const char *text;
        enum cleave_number_error error;
    } cases[] = {
        {"", CLEAVE_NUMBER_SYNTAX},
        {"1.2.3", CLEAVE_NUMBER_SYNTAX},
        {"1e", CLEAVE_NUMBER_SYNTAX},
        {"9.9e125", CLEAVE_NUMBER_OK},
        {"1e126", CLEAVE_NUMBER_OVERFLOW},
        {"1e99999999999999999999999", CLEAVE_NUMBER_OVERFLOW},
        {"1e-130", CLEAVE_NUMBER_OK},
        {"1e-131", CLEAVE_NUMBER_UNDERFLOW},
        {"123456789012345678901234567890123456789", CLEAVE_NUMBER_PRECISION},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct cleave_decimal number;
        assert_int_equal(cleave_decimal_parse(cleave_text(cases[i].text), &number), cases[i].error);
    }
}

static void readers_find_every_salted_write(UNUSED_STATE)
{
    enum {
        SUFFIXES = 12,
        WRITES = 12000
    };
    struct cleave_bytes key = cleave_text("votes#1"), asked[SUFFIXES], base;
    char room[SUFFIXES * 32], written[32];
    assert_int_equal(cleave_salt_read_keys(key, SUFFIXES, NULL, room, asked), SUFFIXES);
    unsigned writes[SUFFIXES] = {0};
    uint64_t generator = 1;
    for (int i = 0; i < WRITES; i++) {
        uint32_t suffix = cleave_salt_random(&generator, SUFFIXES), found;
        struct cleave_bytes salted = cleave_salt_key(key, suffix, written);
        assert_bytes_equal(salted, asked[suffix]);
        assert_true(cleave_salt_split(salted, &base, &found));
        assert_bytes_equal(base, key);
        writes[found]++;
    }
    for (int i = 0; i < SUFFIXES; i++)
        assert_in_range(writes[i], 880, 1120);

    struct cleave_bytes order = cleave_text("order-17");
    assert_int_equal(cleave_salt_read_keys(key, SUFFIXES, &order, room, asked), 1);
    assert_bytes_equal(asked[0],
                       cleave_salt_key(key, cleave_salt_calculated(order, SUFFIXES), written));

    const char *const unsalted[] = {"", "7", "a#", "a#01", "a#4294967296", "a#1x"};
    uint32_t suffix;
    for (size_t i = 0; i < sizeof unsalted / sizeof *unsalted; i++)
        assert_false(cleave_salt_split(cleave_text(unsalted[i]), &base, &suffix));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encoded_tuples_sort_and_decode_as_their_parts),
        cmocka_unit_test(numbers_sort_by_value),
        cmocka_unit_test(equal_numbers_have_one_text_and_one_hash),
        cmocka_unit_test(bad_numbers_say_why),
        cmocka_unit_test(readers_find_every_salted_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
