/* values.c - the latest row's cells, as values, numbers, times or a whole item. */
#include "cli/rows/reader.h"

#include <math.h>
#include <stdlib.h>

#include "cli/text.h"
#include "item/value_json.h"

enum {
    SERIAL_DAY_OF_1970 = 25569
};

static enum status refuse(struct rows *rows, enum status status, const struct column *column,
                          bytes_t text, const char *problem)
{
    rows->scope->error = reader_describe(rows, &rows->row_scope->arena, column, text, problem);
    return status;
}

static enum status check_mark(struct rows *rows, const struct column *column, bytes_t text)
{
    if (column->mark_unsettled &&
        (!reader_points_are_decimal(rows) || memchr(text.data, ',', text.size)) &&
        numeral_is_ambiguous(text))
        return refuse(rows, ST_INVALID, column, text, AMBIGUOUS_NUMBER);
    return ST_OK;
}

static enum status read_numeral(struct rows *rows, const struct column *column, struct cell cell,
                                char room[NUMERAL_TEXT_MAX], bytes_t *out)
{
    if (column->number_doubt)
        return fail(rows->scope, ST_INVALID, "%s", column->number_doubt);
    enum decimal_mark mark = cell.type == VALUE_N ? DECIMAL_POINT : column->decimal_mark;
    if (!numeral_parse(bytes_trim(cell.text), mark, room, out))
        return refuse(rows, ST_INVALID, column, cell.text, "which is not a number");
    return ST_OK;
}

/* ST_NOT_FOUND, with no error set, if the text is no date. */
static enum status read_date(struct rows *rows, const struct column *column, bytes_t text,
                             struct date *out)
{
    if (column->date_doubt)
        return fail(rows->scope, ST_INVALID, "%s", column->date_doubt);
    if (date_parse(text, column->date_order, out))
        return column->order_unsettled && !out->iso && date_is_ambiguous(text)
                   ? refuse(rows, ST_INVALID, column, text, AMBIGUOUS_DATE)
                   : ST_OK;
    if (!date_parse(text, !column->date_order, out))
        return ST_NOT_FOUND;
    return refuse(rows, ST_INVALID, column, text,
                  column->date_order == DATE_DAY_FIRST
                      ? "but dates are being read day first (--dates dmy)"
                      : "but dates are being read month first (--dates mdy)");
}

static bool spells_dates(const struct rows *rows, const struct column *column)
{
    return rows->format == ROWS_DELIMITED && column->type == VALUE_S && column->has_dates &&
           !column->declared;
}

static enum status spell_date(struct rows *rows, const struct column *column, bytes_t *text)
{
    struct date date;
    enum status status = read_date(rows, column, *text, &date);
    if (status == ST_OK && !date.iso)
        *text = date_format(&date, arena_alloc(&rows->row_scope->arena, DATE_TEXT_MAX));
    return status == ST_NOT_FOUND ? ST_OK : status;
}

enum status rows_value(struct rows *rows, const struct column *column, struct value *out)
{
    struct cell cell = reader_cell(rows, column);
    *out = (struct value){VALUE_NONE, BYTES("")};
    if (cell.type == VALUE_NONE)
        return ST_OK;
    if (!value_type_ordered(cell.type))
        return refuse(rows, ST_INVALID, column, cell.text, "not a string, a number or binary");
    if (column->type == VALUE_S) {
        if (spells_dates(rows, column))
            TRY(spell_date(rows, column, &cell.text));
        *out = (struct value){VALUE_S, cell.text};
        return ST_OK;
    }
    char room[NUMERAL_TEXT_MAX];
    if (column->type == VALUE_N && cell.type != VALUE_N) {
        /* Only a program writes a number that is too long for `room`. */
        bool local =
            (column->declared || column->has_local_numbers) && cell.text.size < sizeof room;
        if (local || !reader_points_are_decimal(rows))
            TRY(check_mark(rows, column, cell.text));
        if (local && read_numeral(rows, column, cell, room, &cell.text) != ST_OK)
            return column->declared || column->number_doubt ? ST_INVALID : ST_CONFLICT;
        if (!column->declared &&
            (rows->format != ROWS_DELIMITED || numeral_plain_decimals(cell.text) < 0))
            return refuse(rows, ST_CONFLICT, column, cell.text, "but earlier rows hold numbers");
    }
    return reader_locate(rows, value_from_text(rows->row_scope, column->type, cell.text, out));
}

enum status rows_number(struct rows *rows, const struct column *column, double *out)
{
    struct cell cell = reader_cell(rows, column);
    uint64_t whole;
    if (cell.type == VALUE_NONE) {
        *out = NAN;
    } else if (bytes_to_number(cell.text, UINT64_MAX, &whole)) {
        *out = (double)whole;
    } else {
        char room[NUMERAL_TEXT_MAX];
        TRY(check_mark(rows, column, cell.text));
        TRY(read_numeral(rows, column, cell, room, &cell.text));
        *out = strtod(room, NULL);
    }
    return ST_OK;
}

enum status rows_time(struct rows *rows, const struct column *column, bool strict, double *out)
{
    if (column->type == VALUE_N) {
        TRY(rows_number(rows, column, out));
        if (column->has_serial_days)
            *out = round((*out - SERIAL_DAY_OF_1970) * DAY_SECONDS);
        /* As seconds, this would be the year 5138. */
        while (fabs(*out) >= 1e11)
            *out /= 1000;
        return ST_OK;
    }
    struct cell cell = reader_cell(rows, column);
    *out = NAN;
    if (cell.type == VALUE_NONE)
        return ST_OK;
    struct date date;
    enum status status = read_date(rows, column, cell.text, &date);
    if (status == ST_OK)
        *out = date_seconds(&date);
    if (status == ST_NOT_FOUND && strict)
        return refuse(rows, ST_INVALID, column, cell.text, "which is not a date");
    return status == ST_NOT_FOUND ? ST_OK : status;
}

static int by_attribute(const void *a, const void *b)
{
    return bytes_compare((*(struct column *const *)a)->attribute,
                         (*(struct column *const *)b)->attribute);
}

enum status rows_check_items(struct rows *rows)
{
    struct scope *scope = rows->scope;
    rows->exact = true;
    if (rows->format != ROWS_DELIMITED)
        return ST_OK;
    struct column **sorted = rows->by_name =
        ARENA_NEW(&scope->arena, struct column *, rows->column_count);
    for (size_t i = 0; i < rows->column_count; i++)
        sorted[i] = &rows->columns[i];
    qsort(sorted, rows->column_count, sizeof *sorted, by_attribute);
    for (size_t i = 0; i < rows->column_count; i++) {
        const struct column *column = sorted[i];
        const char *doubt = column->type == VALUE_N      ? column->number_doubt
                            : spells_dates(rows, column) ? column->date_doubt
                                                         : NULL;
        if (doubt)
            return fail(scope, ST_INVALID, "%s", doubt);
        if (i > 0 && bytes_equal(column->attribute, sorted[i - 1]->attribute))
            return fail(scope, ST_INVALID, "two columns are called \"%s\"; rename one",
                        text_printable(&scope->arena, column->name));
        TRY(item_check_name(scope, column->attribute));
    }
    return ST_OK;
}

static enum status read_json_cell(struct rows *rows, const struct column *column, struct value *out)
{
    bytes_t text = out->payload;
    bool typed = column->spelling == SPELLING_DYNAMODB;
    enum status status = ST_OK;
    if (typed || spelling_is_json(text))
        status = reader_json_value(rows, text, typed, out);
    else if (spelling_is_number(text))
        status = value_from_text(rows->row_scope, VALUE_N, text, out);
    if (status == ST_OK)
        return ST_OK;
    return refuse(
        rows, ST_INVALID, column, text,
        arena_printf(&rows->row_scope->arena, "which cannot be read: %s", rows->row_scope->error));
}

static enum status read_attribute(struct rows *rows, struct column *column, struct value *out)
{
    struct cell cell = reader_cell(rows, column);
    *out = (struct value){cell.type, cell.text};
    if (cell.type == VALUE_NONE)
        return ST_OK;
    if (column->spelling >= SPELLING_JSON)
        return read_json_cell(rows, column, out);
    if (column->unseen && !column->declared && numeral_plain_decimals(cell.text) >= 0)
        column->type = VALUE_N;
    column->unseen = false;
    enum status status = rows_value(rows, column, out);
    column->dates_respelled |= out->type == VALUE_S && out->payload.data != cell.text.data;
    if (status != ST_CONFLICT)
        return status;
    *out = (struct value){VALUE_S, cell.text};
    column->stray_line = column->stray_count++ ? column->stray_line : rows->row.line;
    return ST_OK;
}

enum status rows_item(struct rows *rows, struct item *out)
{
    if (rows->format != ROWS_DELIMITED)
        return reader_json_item(rows, out);
    struct buffer attributes = {.arena = &rows->row_scope->arena};
    buffer_reserve(&attributes, rows->row.size + 4 * rows->column_count);
    for (size_t i = 0; i < rows->column_count; i++) {
        struct value value;
        TRY(read_attribute(rows, rows->by_name[i], &value));
        if (value.type != VALUE_NONE)
            value_append_entry(&attributes, rows->by_name[i]->attribute, value);
    }
    *out = item_of(buffer_bytes(&attributes));
    return ST_OK;
}
