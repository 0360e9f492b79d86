#include "cli/rows/spelling.h"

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
    char room[NUMERAL_TEXT_MAX];
    bytes_t number;
    struct date date;
    return !numeral_parse(text, DECIMAL_POINT, room, &number) &&
           !numeral_parse(text, DECIMAL_COMMA, room, &number) &&
           (!date_parse_either(text, &date) || date.iso);
}

static bool is_guessed_as_number(bytes_t encoded)
{
    struct cleave_decimal number;
    char text[CLEAVE_NUMBER_TEXT_MAX];
    return cleave_number_decode(encoded, &number) &&
           numeral_plain_decimals((bytes_t){text, cleave_decimal_format(&number, text)}) >= 0;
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

unsigned spellings_for_value(unsigned spellings, bytes_t name, struct value value)
{
    /* A row that repeats the header is passed over. */
    if (bytes_equal(value.payload, name))
        spellings &= ~GUESSED;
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
