#include "cli/rows/numeral.h"

#include "cleave/number.h"
#include "cli/text.h"

static size_t count_digits(bytes_t text)
{
    size_t count = 0;
    while (count < text.size && text_is_digit(text.data[count]))
        count++;
    return count;
}

/* The size of the separator that `text` starts with, if a group of three digits follows it. */
static size_t group_separator(bytes_t text, enum decimal_mark mark)
{
    const bytes_t separators[] = {mark == DECIMAL_POINT ? BYTES(",") : BYTES("."),
                                  BYTES(" "),
                                  BYTES("'"),
                                  BYTES("\u00a0"),
                                  BYTES("\u202f"),
                                  BYTES("\u2019")};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (bytes_has_prefix(text, separators[i]) &&
            count_digits(bytes_skip(text, separators[i].size)) == 3)
            return separators[i].size;
    }
    return 0;
}

bool numeral_parse(bytes_t text, enum decimal_mark mark, char room[NUMERAL_TEXT_MAX], bytes_t *out)
{
    if (text.size == 0 || text.size >= NUMERAL_TEXT_MAX)
        return false;
    size_t sign = text.data[0] == '-' || text.data[0] == '+';
    size_t digits = count_digits(bytes_skip(text, sign)), size = sign + digits;
    bool may_group = digits >= 1 && digits <= 3 && text.data[sign] != '0';
    memcpy(room, text.data, size);
    text = bytes_skip(text, size);
    for (size_t gap; may_group && (gap = group_separator(text, mark)) > 0; size += 3) {
        memcpy(room + size, text.data + gap, 3);
        text = bytes_skip(text, gap + 3);
    }
    memcpy(room + size, text.data, text.size);
    room[size + text.size] = 0;
    if (mark == DECIMAL_COMMA && room[size] == '.')
        return false;
    if (mark == DECIMAL_COMMA && room[size] == ',')
        room[size] = '.';
    *out = (bytes_t){room, size + text.size};
    struct cleave_decimal number;
    return cleave_decimal_parse(*out, &number) == CLEAVE_NUMBER_OK;
}

bool numeral_is_ambiguous(bytes_t text)
{
    char rooms[2][NUMERAL_TEXT_MAX];
    bytes_t point, comma;
    return (memchr(text.data, '.', text.size) || memchr(text.data, ',', text.size)) &&
           numeral_parse(text, DECIMAL_COMMA, rooms[1], &comma) &&
           numeral_parse(text, DECIMAL_POINT, rooms[0], &point) && !bytes_equal(point, comma);
}

int numeral_plain_decimals(bytes_t text)
{
    if (text.size > 0 && text.data[0] == '-')
        text = bytes_skip(text, 1);
    size_t whole = count_digits(text);
    if (whole == 0 || (whole > 1 && text.data[0] == '0') ||
        text.size - (whole < text.size) > CLEAVE_DIGITS_MAX)
        return -1;
    if (whole == text.size)
        return 0;
    size_t decimals = count_digits(bytes_skip(text, whole + 1));
    bool plain = text.data[whole] == '.' && decimals > 0 && whole + 1 + decimals == text.size;
    return plain ? (int)decimals : -1;
}
