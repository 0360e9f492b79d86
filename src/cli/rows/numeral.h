/* numeral.h - numbers as spreadsheets write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5. */
#pragma once

#include "base/bytes.h"

enum {
    NUMERAL_TEXT_MAX = 64
};

enum decimal_mark {
    DECIMAL_POINT,
    DECIMAL_COMMA
};

/* Rewrites `text` with a point and no grouping, followed by a NUL; false if it is no number. */
bool numeral_parse(bytes_t text, enum decimal_mark mark, char room[NUMERAL_TEXT_MAX], bytes_t *out);

/* Whether the two marks make different numbers of it. */
bool numeral_is_ambiguous(bytes_t text);

/* How many digits follow the point, if `text` is a number that nobody would mean as a code: at most
 * 38 digits, with no plus, grouping, exponent or leading zero. Otherwise -1. */
int numeral_plain_decimals(bytes_t text);
