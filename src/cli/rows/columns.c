/* columns.c - finds a column by name, and judges what it holds from the first rows. */
#include "cli/rows/reader.h"

#include "cli/text.h"

enum {
    NAMES_LISTED_MAX = 100,
    GLANCED_ROWS = 10,
    GLANCED_COLUMNS = 256,
    /* The years 1954 to 2119. As Unix times, these would all lie in the first day of 1970. */
    SERIAL_DAY_MIN = 20000,
    SERIAL_DAY_MAX = 80000
};

/* Evidence on a column that can be read in two ways: by date_order, or by decimal_mark. */
struct vote {
    size_t fits[2];
    const char *doubt; /* about the first value that fits both, with different results */
};

struct evidence {
    size_t values;
    size_t of_type[VALUE_M + 1];
    struct vote dates, numbers;
    size_t plain_numbers, serial_days;
    size_t local_numbers[2]; /* that are plain once a decimal_mark has been applied */
    int decimals;
    bool decimals_vary, trailing_zero;
    bool has_comma;
    const char *odd_value; /* about the first that is no plain number */
};

static void weigh_date(struct rows *rows, const struct column *column, bytes_t text,
                       struct vote *vote)
{
    struct date date;
    bool as_day = date_parse(text, DATE_DAY_FIRST, &date);
    vote->fits[DATE_DAY_FIRST] += as_day;
    vote->fits[DATE_MONTH_FIRST] += date_parse(text, DATE_MONTH_FIRST, &date);
    if (as_day && !vote->doubt && date_is_ambiguous(text))
        vote->doubt = reader_describe(rows, &rows->scope->arena, column, text, AMBIGUOUS_DATE);
}

static bool is_serial_day(bytes_t text)
{
    uint64_t day;
    size_t digits = 0;
    while (digits < text.size && text_is_digit(text.data[digits]))
        digits++;
    return bytes_to_number((bytes_t){text.data, digits}, SERIAL_DAY_MAX, &day) &&
           day >= SERIAL_DAY_MIN;
}

static void weigh_number(struct rows *rows, const struct column *column, bytes_t text,
                         struct evidence *evidence)
{
    struct vote *vote = &evidence->numbers;
    char rooms[2][NUMERAL_TEXT_MAX];
    bytes_t point, comma;
    bool as_point = numeral_parse(text, DECIMAL_POINT, rooms[0], &point);
    bool as_comma = numeral_parse(text, DECIMAL_COMMA, rooms[1], &comma);
    vote->fits[DECIMAL_POINT] += as_point;
    vote->fits[DECIMAL_COMMA] += as_comma;
    if (as_point && as_comma && !vote->doubt && numeral_is_ambiguous(text))
        vote->doubt = reader_describe(rows, &rows->scope->arena, column, text, AMBIGUOUS_NUMBER);
    evidence->local_numbers[DECIMAL_POINT] += as_point && numeral_plain_decimals(point) >= 0;
    evidence->local_numbers[DECIMAL_COMMA] += as_comma && numeral_plain_decimals(comma) >= 0;
    evidence->serial_days += is_serial_day(text);
    evidence->has_comma |= memchr(text.data, ',', text.size) != NULL;

    int decimals = numeral_plain_decimals(text);
    if (decimals < 0 && !evidence->odd_value)
        evidence->odd_value =
            reader_describe(rows, &rows->scope->arena, column, text, "which is no plain number");
    if (decimals < 0)
        return;
    evidence->decimals_vary |= evidence->plain_numbers++ > 0 && decimals != evidence->decimals;
    evidence->decimals = decimals;
    /* Not 2.0, which is how many programs write a whole number among fractions. */
    evidence->trailing_zero |= decimals > 1 && text.data[text.size - 1] == '0';
}

static enum value_type type_of(const struct rows *rows, const struct evidence *evidence)
{
    if (evidence->values == 0)
        return VALUE_S;
    if (rows->format == ROWS_DELIMITED) {
        /* Beside 1.1, 1.10 is a version. */
        bool lossless = !(evidence->decimals_vary && evidence->trailing_zero);
        return evidence->plain_numbers == evidence->values && lossless ? VALUE_N : VALUE_S;
    }
    return evidence->of_type[VALUE_N] == evidence->values   ? VALUE_N
           : evidence->of_type[VALUE_B] == evidence->values ? VALUE_B
                                                            : VALUE_S;
}

static bool is_unsettled(const struct vote *vote, const char *given)
{
    return !given && vote->fits[0] == vote->fits[1];
}

/* Picks reading 0 or 1, and leaves a doubt only if nothing decides between them. */
static int decide(struct vote *vote, const char *given, const char *name_of_second)
{
    if (!is_unsettled(vote, given))
        vote->doubt = NULL;
    return given ? strcmp(given, name_of_second) == 0 : vote->fits[1] > vote->fits[0];
}

static void conclude(const struct rows *rows, struct evidence *evidence, struct column *column)
{
    column->examined = true;
    column->unseen = evidence->values == 0;
    column->has_serial_days = !column->unseen && evidence->serial_days == evidence->values;
    column->date_order = decide(&evidence->dates, rows->options.dates, "mdy");
    column->date_doubt = evidence->dates.doubt;
    column->order_unsettled = is_unsettled(&evidence->dates, rows->options.dates);
    size_t dates = evidence->dates.fits[0] > evidence->dates.fits[1] ? evidence->dates.fits[0]
                                                                     : evidence->dates.fits[1];
    column->has_dates = 2 * dates > evidence->values;

    bool points_are_decimal = reader_points_are_decimal(rows);
    column->mark_unsettled = is_unsettled(&evidence->numbers, rows->options.decimal);
    column->decimal_mark = decide(&evidence->numbers, rows->options.decimal, "comma");
    if (evidence->has_comma || !points_are_decimal)
        column->number_doubt = evidence->numbers.doubt;

    /* Elsewhere than among semicolons, 1,5 may as well be a list. */
    bool believable =
        column->decimal_mark == DECIMAL_POINT || !points_are_decimal || rows->options.decimal;
    bool local =
        evidence->has_comma || column->number_doubt || column->decimal_mark == DECIMAL_COMMA;
    column->has_local_numbers = rows->format == ROWS_DELIMITED && local && believable &&
                                evidence->values > 0 &&
                                evidence->local_numbers[column->decimal_mark] == evidence->values;
    if (!column->declared)
        column->type = column->has_local_numbers ? VALUE_N : type_of(rows, evidence);
    if (column->type == VALUE_S &&
        2 * evidence->numbers.fits[column->decimal_mark] > evidence->values)
        column->why_text = evidence->odd_value;
}

static void weigh_row(struct rows *rows, const struct column *columns, size_t count,
                      struct evidence *evidence)
{
    for (size_t i = 0; i < count; i++) {
        struct cell cell = reader_cell(rows, &columns[i]);
        if (cell.type == VALUE_NONE)
            continue;
        evidence[i].values++;
        evidence[i].of_type[cell.type]++;
        weigh_date(rows, &columns[i], cell.text, &evidence[i].dates);
        weigh_number(rows, &columns[i], cell.text, &evidence[i]);
    }
}

/* In one pass over the first rows, however many columns there are. */
static enum status examine(struct rows *rows, struct column *columns, size_t count)
{
    while (count > 0 && columns[count - 1].examined)
        count--;
    if (count == 0)
        return ST_OK;
    struct evidence *evidence = ARENA_NEW(&rows->scope->arena, struct evidence, count);
    TRY(reader_rewind(rows));
    while (reader_next_early(rows))
        weigh_row(rows, columns, count, evidence);
    for (size_t i = 0; i < count; i++) {
        if (!columns[i].examined)
            conclude(rows, &evidence[i], &columns[i]);
    }
    return ST_OK;
}

enum status rows_columns(struct rows *rows, struct column **out, size_t *count)
{
    *out = rows->columns;
    *count = rows->format == ROWS_DELIMITED ? rows->column_count : 0;
    return examine(rows, *out, *count);
}

void rows_declare(struct column *column, enum spelling spelling)
{
    column->spelling = spelling;
    column->declared = true;
    column->type = spelling == SPELLING_N ? VALUE_N : spelling == SPELLING_B ? VALUE_B : VALUE_S;
}

enum status rows_date_column(struct rows *rows, struct column **out)
{
    *out = NULL;
    TRY(reader_list_json_columns(rows));
    TRY(reader_rewind(rows));
    size_t first = rows->column_count;
    for (int row = 0; row < GLANCED_ROWS && reader_next_early(rows); row++) {
        for (size_t i = 0; i < first && i < GLANCED_COLUMNS; i++) {
            if (date_parse_either(reader_cell(rows, &rows->columns[i]).text, &(struct date){0}))
                first = i;
        }
    }
    if (first < rows->column_count)
        TRY(examine(rows, *out = &rows->columns[first], 1));
    if (*out && !(*out)->has_dates)
        *out = NULL;
    return ST_OK;
}

static enum status refuse_unknown(struct rows *rows, bytes_t name)
{
    struct arena *arena = &rows->scope->arena;
    struct buffer names = {.arena = arena};
    for (size_t i = 0; i < rows->column_count && i < NAMES_LISTED_MAX; i++)
        buffer_printf(&names, "%s\"%s\"", i ? ", " : "",
                      text_printable(arena, rows->columns[i].name));
    if (rows->column_count > NAMES_LISTED_MAX)
        buffer_printf(&names, " and %zu more", rows->column_count - NAMES_LISTED_MAX);
    return fail(rows->scope, ST_NOT_FOUND, "there is no column \"%s\"; the columns are %s",
                text_printable(arena, name), names.size ? buffer_text(&names) : "none");
}

enum status rows_column(struct rows *rows, bytes_t name, struct column **out)
{
    TRY(reader_list_json_columns(rows));
    bool (*const matchers[])(bytes_t, bytes_t) = {bytes_equal, text_names_match};
    for (size_t m = 0; m < COUNT_OF(matchers); m++) {
        size_t matches = 0, index = 0;
        for (size_t i = rows->column_count; i-- > 0;) {
            if (matchers[m](rows->columns[i].name, name)) {
                matches++;
                index = i;
            }
        }
        if (matches > 1)
            return fail(rows->scope, ST_INVALID,
                        "%zu columns are called \"%s\"; rename all but one", matches,
                        text_printable(&rows->scope->arena, name));
        if (matches == 1)
            return examine(rows, *out = &rows->columns[index], 1);
    }
    return refuse_unknown(rows, name);
}
