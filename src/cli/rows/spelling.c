#include "cli/rows/spelling.h"

#include <ctype.h>

#include "cleave/number.h"
#include "cli/rows/date.h"
#include "cli/rows/numeral.h"

enum {
    GUESSED = 1 << SPELLING_GUESSED_TEXT | 1 << SPELLING_GUESSED_NUMBER,
    EITHER_JSON = 1 << SPELLING_JSON | 1 << SPELLING_DYNAMODB
};

bytes_t spelling_suffix(enum spelling spelling)
{
    static const char *const suffixes[] = {"", "", ":S", ":N", ":B", ":JSON", ":DYNAMODB"};
    return bytes_of(suffixes[spelling]);
}

enum spelling spelling_take(bytes_t *heading)
{
    for (enum spelling spelling = SPELLING_S; spelling <= SPELLING_DYNAMODB; spelling++) {
        bytes_t suffix = spelling_suffix(spelling);
        if (heading->size > suffix.size &&
            bytes_equal(bytes_skip(*heading, heading->size - suffix.size), suffix)) {
            heading->size -= suffix.size;
            return spelling;
        }
    }
    return SPELLING_GUESSED_TEXT;
}

bool spelling_is_number(bytes_t cell)
{
    return cleave_decimal_parse(cell, &(struct cleave_decimal){0}) != CLEAVE_NUMBER_SYNTAX;
}

bool spelling_is_json(bytes_t cell)
{
    static const char *const words[] = {"true", "false", "null"};
    return (cell.size > 0 && (*cell.data == '{' || *cell.data == '[' || *cell.data == '"')) ||
           bytes_index(cell, words, COUNT_OF(words)) >= 0;
}

unsigned spellings_for_name(unsigned spellings, bytes_t name)
{
    return spelling_take(&name) == SPELLING_GUESSED_TEXT ? spellings : spellings & ~GUESSED;
}

static bool is_guessed_as_text(bytes_t text)
{
    struct date date;
    if (date_parse_either(text, &date))
        return date.iso;
    char room[NUMERAL_TEXT_MAX];
    bytes_t number;
    return isalpha((uint8_t)*text.data) || (!numeral_parse(text, DECIMAL_POINT, room, &number) &&
                                            !numeral_parse(text, DECIMAL_COMMA, room, &number));
}

/* Whether numeral_plain_decimals would take its text, which has no exponent. */
static bool is_guessed_as_number(bytes_t encoded)
{
    struct cleave_decimal number;
    cleave_number_decode(encoded, &number);
    int decimals = (int)number.digit_count - 1 - number.exponent;
    return GREATEST(number.exponent, 0) + 1 + GREATEST(decimals, 0) <= CLEAVE_DIGITS_MAX;
}

static bool fits_plain_json(struct value value)
{
    if (value.type != VALUE_L && value.type != VALUE_M)
        return value.type != VALUE_B && value_type_of_members(value.type) == VALUE_NONE;
    bytes_t name;
    for (struct value part; value_next_part(&value, &name, &part);) {
        if (!fits_plain_json(part))
            return false;
    }
    return true;
}

static unsigned keep_if(unsigned spellings, enum spelling spelling, bool (*fits)(bytes_t),
                        bytes_t payload)
{
    return spellings >> spelling & 1 && fits(payload) ? 1U << spelling : 0;
}

/* Those in which a string's cell would be the heading of its column. */
static unsigned spellings_with_heading(bytes_t name, bytes_t text)
{
    enum spelling spelling = spelling_take(&text);
    if (text.size != name.size || spelling == SPELLING_DYNAMODB)
        return 0;
    return spelling == SPELLING_GUESSED_TEXT ? GUESSED : 1U << spelling;
}

unsigned spellings_for_value(unsigned spellings, bytes_t name, struct value value)
{
    /* A row that repeats the header is passed over. */
    if (value.type == VALUE_S && bytes_has_prefix(value.payload, name))
        spellings &= ~spellings_with_heading(name, value.payload);
    /* An empty cell is no attribute. */
    if (value.type == VALUE_S && value.payload.size > 0)
        return keep_if(spellings, SPELLING_GUESSED_TEXT, is_guessed_as_text, value.payload) |
               (spellings & (1 << SPELLING_S | EITHER_JSON));
    if (value.type == VALUE_N)
        return keep_if(spellings, SPELLING_GUESSED_NUMBER, is_guessed_as_number, value.payload) |
               (spellings & (1 << SPELLING_N | EITHER_JSON));
    if (value.type == VALUE_B && value.payload.size > 0)
        return spellings & (1 << SPELLING_B | 1 << SPELLING_DYNAMODB);
    return spellings & (fits_plain_json(value) ? EITHER_JSON : 1 << SPELLING_DYNAMODB);
}
