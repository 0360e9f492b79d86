#include "support.h"

#include <inttypes.h>

#include "item/number.h"

#define OVERFLOW "Number overflow. ..."
#define UNDERFLOW "Number underflow. ..."
#define TOO_PRECISE "Attempting to store more than 38 significant digits in a Number"
#define NO_NUMBER "The parameter cannot be converted to a numeric value"

static bytes_t number(bytes_t text)
{
    struct value value;
    assert_ok(value_from_text(scope, VALUE_N, text, &value));
    return value.payload;
}

static const char *normalise(const char *text)
{
    struct value value;
    enum status status = value_from_text(scope, VALUE_N, bytes_of(text), &value);
    return status ? outcome(status) : show(value);
}

/* "A + B" or "A - B" */
static const char *calculate(const char *text)
{
    const char *space = strchr(text, ' ');
    struct value result = {.type = VALUE_N};
    enum status status = (space[1] == '+' ? number_add : number_subtract)(
        scope, number((bytes_t){text, (size_t)(space - text)}), number(bytes_of(space + 3)),
        &result.payload);
    return status ? outcome(status) : show(result);
}

static const char *measure(const char *text)
{
    return text_of("%zu", number_size(number(bytes_of(text))));
}

static void numbers_are_normalised_and_bounded(UNUSED_STATE)
{
    CHECK_EXAMPLES(normalise, {"0075", "75"}, {"6.0", "6"}, {"-0", "0"}, {"2.5E3", "2500"},
                   {"+.5", "0.5"}, {"0e125", "0"}, {"0e-130", "0"},
                   {repeated("9", 38), repeated("9", 38)}, {repeated("9", 39), TOO_PRECISE},
                   {"1E126", OVERFLOW}, {"1e-131", UNDERFLOW}, {"0e126", OVERFLOW},
                   {"0e-131", UNDERFLOW}, {"1e99999999999", OVERFLOW},
                   {"1e9223372036854775808", NO_NUMBER ": 1e9223372036854775808"}, {"", NO_NUMBER},
                   {" 1", NO_NUMBER ":  1"}, {"1e", NO_NUMBER ": 1e"}, {"NaN", NO_NUMBER ": NaN"});
}

static void arithmetic_is_exact_or_refused(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        calculate, {"250 + -237.9", "12.1"}, {"0.7 - 0.4", "0.3"},
        {"50000000000000000000.00000003 - 2", "49999999999999999998.00000003"}, {"5 - 5", "0"},
        {"0 - 0", "0"}, {"0 - 3", "-3"}, {"1e-130 + 0", normalise("1e-130")},
        {text_of("%s + 1", repeated("9", 38)), normalise("1e38")}, {"1e38 - 1", repeated("9", 38)},
        {"1e38 + 1", TOO_PRECISE}, {"9e125 + 1e-130", TOO_PRECISE}, {"9e125 + 1e125", OVERFLOW},
        {"-9e125 - 1e125", OVERFLOW}, {"1.1e-130 - 1e-130", UNDERFLOW});
}

static void sums_agree_with_integers(UNUSED_STATE)
{
    struct random random = {1};
    for (int round = 0; round < 5000; round++) {
        int64_t a = (int64_t)random_next(&random) >> (2 + random_below(&random, 62));
        int64_t b = (int64_t)random_next(&random) >> (2 + random_below(&random, 62));
        int power = (int)random_below(&random, 230) - 130;
        bool add = round % 2;
        assert_string_equal(calculate(text_of("%" PRId64 "e%d %c %" PRId64 "e%d", a, power,
                                              add ? '+' : '-', b, power)),
                            normalise(text_of("%" PRId64 "e%d", add ? a + b : a - b, power)));
    }
}

static void sizes_count_pairs_of_digits(UNUSED_STATE)
{
    CHECK_EXAMPLES(measure, {"0", "1"}, {"7", "2"}, {"42", "2"}, {"123", "3"}, {"1.5", "3"},
                   {"1000000", "2"}, {"-7", "3"}, {repeated("9", 38), "20"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCOPED(numbers_are_normalised_and_bounded),
        SCOPED(arithmetic_is_exact_or_refused),
        SCOPED(sums_agree_with_integers),
        SCOPED(sizes_count_pairs_of_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
