#include "cleave/number.h"

enum {
    TAG_NEGATIVE = 0x10,
    TAG_ZERO,
    TAG_POSITIVE
};

/* Far outside the range, yet more than any input's digits can bring back into it. */
#define EXPONENT_CEILING INT64_C(1000000000000)

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool take_sign(const char **at, const char *end)
{
    if (*at < end && (**at == '-' || **at == '+'))
        return *(*at)++ == '-';
    return false;
}

static bool parse_exponent(const char *at, const char *end, int64_t *out)
{
    *out = 0;
    if (at == end)
        return true;
    if (*at != 'e' && *at != 'E')
        return false;
    at++;
    bool negative = take_sign(&at, end);
    if (at == end)
        return false;
    for (; at < end; at++) {
        if (!is_digit(*at))
            return false;
        if (*out < EXPONENT_CEILING)
            *out = *out * 10 + (*at - '0');
    }
    if (negative)
        *out = -*out;
    return true;
}

enum cleave_number_error cleave_decimal_parse(struct cleave_bytes text, struct cleave_decimal *out)
{
    if (text.size == 0)
        return CLEAVE_NUMBER_SYNTAX;
    const char *at = text.data;
    const char *end = at + text.size;
    bool negative = take_sign(&at, end);

    /* Positions count digits: of the point, and of the first and last digits that are not 0. */
    int64_t seen = 0, point = -1, first = -1, last = -1;
    for (; at < end; at++) {
        if (*at == '.' && point < 0) {
            point = seen;
            continue;
        }
        if (!is_digit(*at))
            break;
        if (*at != '0') {
            first = first < 0 ? seen : first;
            last = seen;
        }
        if (first >= 0 && seen - first < CLEAVE_DIGITS_MAX)
            out->digits[seen - first] = (uint8_t)(*at - '0');
        seen++;
    }
    int64_t exponent;
    if (seen == 0 || !parse_exponent(at, end, &exponent))
        return CLEAVE_NUMBER_SYNTAX;
    if (first < 0) {
        *out = (struct cleave_decimal){0};
        return CLEAVE_NUMBER_OK;
    }

    exponent += (point < 0 ? seen : point) - first - 1;
    if (exponent > CLEAVE_EXPONENT_MAX)
        return CLEAVE_NUMBER_OVERFLOW;
    if (exponent < CLEAVE_EXPONENT_MIN)
        return CLEAVE_NUMBER_UNDERFLOW;
    if (last - first >= CLEAVE_DIGITS_MAX)
        return CLEAVE_NUMBER_PRECISION;
    out->negative = negative;
    out->exponent = (int)exponent;
    out->digit_count = (size_t)(last - first + 1);
    return CLEAVE_NUMBER_OK;
}

size_t cleave_decimal_format(const struct cleave_decimal *number, char out[CLEAVE_NUMBER_TEXT_MAX])
{
    char *at = out;
    if (number->negative)
        *at++ = '-';
    /* From the highest power of ten to the lowest, both stretched to take in the units. */
    int lowest = number->exponent - (int)number->digit_count + 1;
    for (int power = number->exponent > 0 ? number->exponent : 0; power >= 0 || power >= lowest;
         power--) {
        if (power == -1)
            *at++ = '.';
        bool significant = power <= number->exponent && power >= lowest;
        *at++ = (char)('0' + (significant ? number->digits[number->exponent - power] : 0));
    }
    return (size_t)(at - out);
}

size_t cleave_number_encode(const struct cleave_decimal *number, char out[CLEAVE_NUMBER_SIZE_MAX])
{
    size_t size = 0;
    if (number->digit_count == 0) {
        out[size++] = TAG_ZERO;
        return size;
    }
    int invert = number->negative ? 0xff : 0;
    out[size++] = number->negative ? TAG_NEGATIVE : TAG_POSITIVE;
    out[size++] = (char)((number->exponent - CLEAVE_EXPONENT_MIN) ^ invert);
    for (size_t i = 0; i < number->digit_count; i += 2) {
        int low = i + 1 < number->digit_count ? number->digits[i + 1] : 0;
        out[size++] = (char)((number->digits[i] * 10 + low + 1) ^ invert);
    }
    out[size++] = (char)invert;
    return size;
}

size_t cleave_number_decode(struct cleave_bytes encoded, struct cleave_decimal *out)
{
    const uint8_t *in = (const uint8_t *)encoded.data;
    out->negative = false;
    out->exponent = 0;
    out->digit_count = 0;
    if (encoded.size >= 1 && in[0] == TAG_ZERO)
        return 1;
    if (encoded.size < 4 || (in[0] != TAG_NEGATIVE && in[0] != TAG_POSITIVE))
        return 0;

    int invert = in[0] == TAG_NEGATIVE ? 0xff : 0;
    size_t count = 0;
    for (size_t i = 2; i < encoded.size; i++) {
        int pair = (in[i] ^ invert) - 1;
        if (pair < 0 && count > 0) {
            out->negative = invert;
            out->exponent = (in[1] ^ invert) + CLEAVE_EXPONENT_MIN;
            out->digit_count = count - (out->digits[count - 1] == 0);
            return i + 1;
        }
        if (pair < 0 || pair > 99 || count == CLEAVE_DIGITS_MAX)
            break;
        out->digits[count++] = (uint8_t)(pair / 10);
        out->digits[count++] = (uint8_t)(pair % 10);
    }
    return 0;
}
