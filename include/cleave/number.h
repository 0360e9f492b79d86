/* number.h - DynamoDB's decimal numbers: their text, and an encoding whose bytes sort as they do.
 *
 *   zero       0x11
 *   positive   0x12, exponent + 130, each pair of digits + 1, 0x00
 *   negative   0x10, then the same bytes inverted
 *
 * Equal numbers have equal encodings, and no encoding is a prefix of another.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cleave/bytes.h"

CLEAVE_BEGIN

enum {
    CLEAVE_DIGITS_MAX = 38,
    CLEAVE_EXPONENT_MIN = -130,
    CLEAVE_EXPONENT_MAX = 125,
    CLEAVE_NUMBER_SIZE_MAX = 22,
    CLEAVE_NUMBER_TEXT_MAX = 172,
};

/* digits[0].digits[1]... times ten to the `exponent`. The first and last digits are not 0. Zero
 * has no digits and is not negative. */
struct cleave_decimal {
    bool negative;
    int exponent;
    size_t digit_count;
    uint8_t digits[CLEAVE_DIGITS_MAX];
};

enum cleave_number_error {
    CLEAVE_NUMBER_OK,
    CLEAVE_NUMBER_SYNTAX,
    CLEAVE_NUMBER_PRECISION,
    CLEAVE_NUMBER_OVERFLOW,
    CLEAVE_NUMBER_UNDERFLOW,
};

/* Reads an optional sign, digits with an optional point, and an optional exponent. */
enum cleave_number_error cleave_decimal_parse(struct cleave_bytes text, struct cleave_decimal *out);

/* Writes the number with no exponent and no needless zeros. Returns the length; adds no NUL. */
size_t cleave_decimal_format(const struct cleave_decimal *number, char out[CLEAVE_NUMBER_TEXT_MAX]);

/* Returns the size of the encoding. */
size_t cleave_number_encode(const struct cleave_decimal *number, char out[CLEAVE_NUMBER_SIZE_MAX]);

/* Reads the number that `encoded` starts with. Returns its size, or 0 if there is none. */
size_t cleave_number_decode(struct cleave_bytes encoded, struct cleave_decimal *out);

CLEAVE_END
