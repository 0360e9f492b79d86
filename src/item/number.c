#include "item/number.h"

enum {
    NUMBER_COUNTED_SIZE_MAX = 21,
    /* From the last digit of the smallest number to a carry out of the largest. */
    COLUMNS_MAX = CLEAVE_EXPONENT_MAX - CLEAVE_EXPONENT_MIN + CLEAVE_DIGITS_MAX + 1
};

static enum status refuse(struct scope *scope, enum cleave_number_error error)
{
    static const char *const messages[] = {
        [CLEAVE_NUMBER_SYNTAX] = "The parameter cannot be converted to a numeric value",
        [CLEAVE_NUMBER_PRECISION] =
            "Attempting to store more than 38 significant digits in a Number",
        [CLEAVE_NUMBER_OVERFLOW] = "Number overflow. Attempting to store a number with magnitude "
                                   "larger than supported range",
        [CLEAVE_NUMBER_UNDERFLOW] = "Number underflow. Attempting to store a number with magnitude "
                                    "smaller than supported range",
    };
    return fail(scope, ST_INVALID, "%s", messages[error]);
}

/* DynamoDB reads an exponent into 64 bits, and holds even that of zero to the range. */
static enum cleave_number_error check_exponent(bytes_t text, enum cleave_number_error error)
{
    size_t at = 0;
    while (at < text.size && text.data[at] != 'e' && text.data[at] != 'E')
        at++;
    if (at == text.size)
        return error;
    bytes_t digits = bytes_skip(text, at + 1);
    bool negative = digits.data[0] == '-';
    uint64_t size;
    if (!bytes_to_number(bytes_skip(digits, negative || digits.data[0] == '+'), INT64_MAX, &size))
        return CLEAVE_NUMBER_SYNTAX;
    if (error != CLEAVE_NUMBER_OK ||
        size <= (negative ? -CLEAVE_EXPONENT_MIN : CLEAVE_EXPONENT_MAX))
        return error;
    return negative ? CLEAVE_NUMBER_UNDERFLOW : CLEAVE_NUMBER_OVERFLOW;
}

enum status number_from_text(struct scope *scope, bytes_t text, struct buffer *out)
{
    struct cleave_decimal number;
    enum cleave_number_error error = cleave_decimal_parse(text, &number);
    if (error == CLEAVE_NUMBER_OK ? number.digit_count == 0 : error != CLEAVE_NUMBER_SYNTAX)
        error = check_exponent(text, error);
    if (error == CLEAVE_NUMBER_SYNTAX && text.size > 0)
        return fail(scope, ST_INVALID, "The parameter cannot be converted to a numeric value: %.*s",
                    BYTES_ARG(text));
    if (error != CLEAVE_NUMBER_OK)
        return refuse(scope, error);
    out->size += cleave_number_encode(&number, buffer_reserve(out, CLEAVE_NUMBER_SIZE_MAX));
    return ST_OK;
}

void number_to_text(bytes_t payload, struct buffer *out)
{
    struct cleave_decimal number;
    cleave_number_decode(payload, &number);
    out->size += cleave_decimal_format(&number, buffer_reserve(out, CLEAVE_NUMBER_TEXT_MAX));
}

bytes_t number_from_count(uint64_t count, char room[CLEAVE_NUMBER_SIZE_MAX])
{
    char digits[DECIMAL_DIGITS_MAX];
    struct cleave_decimal number;
    cleave_decimal_parse(bytes_of_number(count, digits), &number);
    return (bytes_t){room, cleave_number_encode(&number, room)};
}

/* The power of ten of the last digit. */
static int lowest_power(const struct cleave_decimal *number)
{
    return number->exponent - (int)number->digit_count + 1;
}

/* DynamoDB keeps a byte of exponent, digits in pairs that line up with the point, and a byte that
 * ends a negative number. */
size_t number_size(bytes_t payload)
{
    struct cleave_decimal number;
    cleave_number_decode(payload, &number);
    if (number.digit_count == 0)
        return 1;
    size_t padding = number.exponent % 2 == 0;
    size_t size = 1 + (padding + number.digit_count + 1) / 2 + number.negative;
    return size < NUMBER_COUNTED_SIZE_MAX ? size : NUMBER_COUNTED_SIZE_MAX;
}

static bool smaller_magnitude(const struct cleave_decimal *a, const struct cleave_decimal *b)
{
    if (a->digit_count == 0 || b->digit_count == 0)
        return a->digit_count < b->digit_count;
    if (a->exponent != b->exponent)
        return a->exponent < b->exponent;
    return bytes_compare((bytes_t){(const char *)a->digits, a->digit_count},
                         (bytes_t){(const char *)b->digits, b->digit_count}) < 0;
}

static int digit_at(const struct cleave_decimal *number, int power)
{
    bool inside = power <= number->exponent && power >= lowest_power(number);
    return inside ? number->digits[number->exponent - power] : 0;
}

/* Column by column, as on paper. `large` has the greater magnitude, so it gives the sign. */
static enum cleave_number_error add_decimals(const struct cleave_decimal *large,
                                             const struct cleave_decimal *small,
                                             struct cleave_decimal *out)
{
    int sign = large->negative == small->negative ? 1 : -1;
    int base =
        lowest_power(large) < lowest_power(small) ? lowest_power(large) : lowest_power(small);
    uint8_t columns[COLUMNS_MAX];
    int lowest = -1, highest = -1, carry = 0;
    for (int i = 0; base + i <= large->exponent + 1; i++) {
        int sum = digit_at(large, base + i) + sign * digit_at(small, base + i) + carry;
        carry = (sum > 9) - (sum < 0);
        columns[i] = (uint8_t)(sum - 10 * carry);
        if (columns[i] != 0) {
            lowest = lowest < 0 ? i : lowest;
            highest = i;
        }
    }

    *out = (struct cleave_decimal){0};
    if (highest < 0)
        return CLEAVE_NUMBER_OK;
    out->negative = large->negative;
    out->exponent = base + highest;
    if (out->exponent > CLEAVE_EXPONENT_MAX)
        return CLEAVE_NUMBER_OVERFLOW;
    if (out->exponent < CLEAVE_EXPONENT_MIN)
        return CLEAVE_NUMBER_UNDERFLOW;
    if (highest - lowest >= CLEAVE_DIGITS_MAX)
        return CLEAVE_NUMBER_PRECISION;
    for (int i = highest; i >= lowest; i--)
        out->digits[out->digit_count++] = columns[i];
    return CLEAVE_NUMBER_OK;
}

static enum status combine(struct scope *scope, bytes_t a, bytes_t b, bool subtract, bytes_t *out)
{
    struct cleave_decimal left, right, sum;
    cleave_number_decode(a, &left);
    cleave_number_decode(b, &right);
    right.negative ^= subtract;
    enum cleave_number_error error = smaller_magnitude(&left, &right)
                                         ? add_decimals(&right, &left, &sum)
                                         : add_decimals(&left, &right, &sum);
    if (error != CLEAVE_NUMBER_OK)
        return refuse(scope, error);
    char *encoded = arena_alloc(&scope->arena, CLEAVE_NUMBER_SIZE_MAX);
    *out = (bytes_t){encoded, cleave_number_encode(&sum, encoded)};
    return ST_OK;
}

enum status number_add(struct scope *scope, bytes_t a, bytes_t b, bytes_t *out)
{
    return combine(scope, a, b, false, out);
}

enum status number_subtract(struct scope *scope, bytes_t a, bytes_t b, bytes_t *out)
{
    return combine(scope, a, b, true, out);
}
