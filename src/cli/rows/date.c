#include "cli/rows/date.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "cli/text.h"

static bool take(bytes_t *text, char c)
{
    if (text->size == 0 || text->data[0] != c)
        return false;
    *text = bytes_skip(*text, 1);
    return true;
}

static bool take_word(bytes_t *text, bytes_t word)
{
    if (text->size < word.size || strncasecmp(text->data, word.data, word.size) != 0)
        return false;
    *text = bytes_skip(*text, word.size);
    return true;
}

/* Returns how many it took. */
static int take_digits(bytes_t *text, int max, int *out)
{
    int count = 0;
    for (*out = 0; count < max && text->size > 0 && text_is_digit(text->data[0]); count++) {
        *out = *out * 10 + (text->data[0] - '0');
        *text = bytes_skip(*text, 1);
    }
    return count;
}

/* A third of a date. A month's name has no digits. */
struct part {
    int value, digits;
};

static bool take_part(bytes_t *text, struct part *out)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    out->digits = take_digits(text, 4, &out->value);
    if (out->digits > 0)
        return out->digits != 3;
    size_t size = 0;
    while (size < text->size && isalpha((uint8_t)text->data[size]))
        size++;
    for (int i = 0; size >= 3 && i < 12; i++) {
        if (tolower(text->data[0]) == months[i][0] &&
            strncasecmp(text->data, months[i], size) == 0) {
            out->value = i + 1;
            *text = bytes_skip(*text, size);
            return true;
        }
    }
    return false;
}

/* 0 if there is none. */
static char take_separator(bytes_t *text)
{
    for (const char *separator = "-/., "; *separator; separator++) {
        if (take(text, *separator)) {
            take(text, ' ');
            return *separator;
        }
    }
    return 0;
}

static bool day_exists(const struct date *date)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = date->year % 4 == 0 && (date->year % 100 != 0 || date->year % 400 == 0);
    return date->year >= 1000 && date->month >= 1 && date->month <= 12 && date->day >= 1 &&
           date->day <= days[date->month - 1] + (leap && date->month == 2);
}

/* In `form`, 0 stands for any digit. */
static inline bool has_form(bytes_t text, bytes_t form)
{
    if (text.size != form.size)
        return false;
    bool fits = true;
#pragma GCC unroll 20
    for (size_t i = 0; i < form.size; i++)
        fits &= form.data[i] == '0' ? text_is_digit(text.data[i]) : text.data[i] == form.data[i];
    return fits;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

/* Most dates are written so, and this is several times faster than the general way. */
static bool parse_plain_iso(bytes_t text, struct date *out)
{
    const char *at = text.data;
    bool timed = has_form(text, BYTES("0000-00-00T00:00:00Z"));
    if (!timed && !has_form(text, BYTES("0000-00-00")))
        return false;
    *out = (struct date){two_digits(at) * 100 + two_digits(at + 2), two_digits(at + 5),
                         two_digits(at + 8), -1, .iso = true};
    if (timed) {
        int hour = two_digits(at + 11), minute = two_digits(at + 14), second = two_digits(at + 17);
        if (hour > 23 || minute > 59 || second > 60)
            return false;
        out->second = (hour * 60 + minute) * 60 + second;
        out->zone = BYTES("Z");
    }
    return day_exists(out);
}

static bool take_day(bytes_t *text, enum date_order order, struct date *out)
{
    struct part a, b, c;
    char first, second;
    if (!take_part(text, &a) || !(first = take_separator(text)) || !take_part(text, &b) ||
        !(second = take_separator(text)) || !take_part(text, &c) || c.digits == 0)
        return false;
    bool named = a.digits == 0 || b.digits == 0;
    if (!named && (first != second || first == ',' || first == ' '))
        return false;
    if (a.digits == 4) {
        *out = (struct date){.year = a.value, .month = b.value, .day = c.value};
        out->iso = first == '-' && b.digits == 2 && c.digits == 2;
        return day_exists(out);
    }
    /* With points, the day always comes first, and 1.2.10 is a version. */
    bool points = !named && first == '.';
    bool month_first = named ? a.digits == 0 : order == DATE_MONTH_FIRST && !points;
    struct part month = month_first ? a : b, day = month_first ? b : a;
    *out = (struct date){.year = c.value, .month = month.value, .day = day.value};
    if (c.digits == 2 && !points)
        out->year += c.value < 69 ? 2000 : 1900; /* as POSIX has it */
    return day.digits > 0 && day_exists(out);
}

static bool take_zone(bytes_t *text, struct date *out)
{
    take(text, ' ');
    out->zone = *text;
    int sign = take(text, '+') ? 1 : take(text, '-') ? -1 : 0, hours, minutes;
    if (sign == 0) {
        if (take(text, 'Z') || take_word(text, BYTES("UTC")) || take_word(text, BYTES("GMT")))
            out->zone = BYTES("Z");
        return true;
    }
    bool has_hours = take_digits(text, 2, &hours) == 2;
    take(text, ':');
    take_digits(text, 2, &minutes);
    out->offset_seconds = sign * (hours * 60 + minutes) * 60;
    return has_hours;
}

static bool take_time(bytes_t *text, struct date *out)
{
    int hour, minute, second = 0, ignored;
    take(text, ',');
    if (!take(text, 'T') && !take(text, ' '))
        return false;
    out->iso &= text->size > 1 && text_is_digit(text->data[1]);
    if (!take_digits(text, 2, &hour) || !take(text, ':') || take_digits(text, 2, &minute) != 2 ||
        (take(text, ':') && take_digits(text, 2, &second) != 2))
        return false;
    out->fraction.data = text->data;
    if (take(text, '.'))
        out->fraction.size = 1 + (size_t)take_digits(text, 9, &ignored);
    take(text, ' ');
    bool afternoon = take_word(text, BYTES("PM"));
    if (afternoon || take_word(text, BYTES("AM"))) {
        hour = hour % 12 + 12 * afternoon;
        out->iso = false;
    }
    out->second = (hour * 60 + minute) * 60 + second;
    return hour < 24 && minute < 60 && second <= 60 && take_zone(text, out);
}

bool date_parse(bytes_t text, enum date_order order, struct date *out)
{
    if (parse_plain_iso(text, out))
        return true;
    if (!take_day(&text, order, out))
        return false;
    out->second = -1;
    return text.size == 0 || (take_time(&text, out) && text.size == 0);
}

bool date_parse_either(bytes_t text, struct date *out)
{
    return date_parse(text, DATE_DAY_FIRST, out) || date_parse(text, DATE_MONTH_FIRST, out);
}

bool date_is_ambiguous(bytes_t text)
{
    struct date day_first, month_first;
    return date_parse(text, DATE_DAY_FIRST, &day_first) &&
           date_parse(text, DATE_MONTH_FIRST, &month_first) && day_first.day != month_first.day;
}

double date_seconds(const struct date *date)
{
    /* Years that start in March end with the leap day. timegm would take a lock for every row. */
    int year = date->year - (date->month < 3), month = (date->month + 9) % 12;
    int days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + date->day -
               719469;
    double seconds = (double)days * DAY_SECONDS - date->offset_seconds, unit = 1;
    for (size_t i = 1; i < date->fraction.size; i++)
        seconds += (date->fraction.data[i] - '0') * (unit *= 0.1);
    return seconds + (date->second > 0 ? date->second : 0);
}

bytes_t date_format(const struct date *date, char room[DATE_TEXT_MAX])
{
    int size = snprintf(room, DATE_TEXT_MAX, "%04d-%02d-%02d", date->year, date->month, date->day);
    if (date->second >= 0)
        size += snprintf(room + size, DATE_TEXT_MAX - (size_t)size, "T%02d:%02d:%02d%.*s%.*s",
                         date->second / 3600, date->second / 60 % 60, date->second % 60,
                         BYTES_ARG(date->fraction), BYTES_ARG(date->zone));
    return (bytes_t){room, (size_t)size};
}
