/* rows.h - the rows of CSV, TSV, JSON Lines or a DynamoDB export, from a file or a pipe.
 *
 *   rows_open, then rows_column for each column of interest, then rows_start, then rows_next
 *
 * The format, and what each column holds, are judged from the first rows. Errors go to the scope
 * given to rows_open, and name the line but not the file.
 */
#pragma once

#include "cli/rows/date.h"
#include "cli/rows/numeral.h"
#include "cli/rows/spelling.h"
#include "item/item.h"

struct rows_options {
    const char *path;    /* "-" is standard input */
    bytes_t wanted;      /* the name of one column, which tells a header from a title */
    const char *dates;   /* "dmy", "mdy", or NULL to tell from the values */
    const char *decimal; /* "point", "comma", or NULL likewise */
};

enum rows_format {
    ROWS_DELIMITED,
    ROWS_JSON_LINES,
    ROWS_DYNAMODB
};

struct column {
    bytes_t name; /* as the file spells it, without a type */
    /* S, N or B. A caller may change it before rows_start, and then sets `declared`. */
    enum value_type type;
    bool declared;
    enum spelling spelling; /* as rows_declare was told */
    bytes_t attribute;      /* its name in items; a caller may change that too */
    bool has_dates;
    bool has_serial_days;   /* numbers that a spreadsheet would show as dates */
    bool has_local_numbers; /* such as 1,234.5 or 1.234,5 */
    enum date_order date_order;
    enum decimal_mark decimal_mark;
    /* Set if its dates, or its numbers, can be read two ways. Using them is then this error. */
    const char *date_doubt, *number_doubt;
    /* Nothing settled the order, or the mark. So a later value that depends on it is an error. */
    bool order_unsettled, mark_unsettled;
    /* Set if it holds mostly numbers, but one value made it S. */
    const char *why_text;
    /* Counted by rows_item: cells that are no numbers in a column of N, and the first one's line.
     */
    uint64_t stray_count, stray_line;

    bool dates_respelled; /* rows_item has put one into ISO 8601 */
    bool unseen;          /* it is empty in the first rows, so rows_item judges it by a later one */

    bytes_t heading;
    size_t index;
    bool examined;
};

struct row {
    uint64_t line; /* where it starts; 0 after the last row */
    size_t size;   /* of its names and values, which is near DynamoDB's count */
};

struct rows;

/* NULL, or what is wrong with `dates` or `decimal`, as a command would say it. */
const char *rows_options_fault(const struct rows_options *options);

/* ST_CONDITION_FAILED if the file is blank. */
enum status rows_open(struct scope *scope, const struct rows_options *options, struct rows **out);

enum rows_format rows_format(const struct rows *rows);

/* The fraction that has been read; 0 for a pipe. */
double rows_progress(const struct rows *rows);

/* Every column of delimited text; JSON has none. */
enum status rows_columns(struct rows *rows, struct column **out, size_t *count);

/* Gives a column its type, as a heading's suffix does. */
void rows_declare(struct column *column, enum spelling spelling);

/* The line of the first value that was left out because its column has no name, or 0. */
uint64_t rows_nameless_line(const struct rows *rows);

/* The first column that holds dates, or NULL. Quicker than examining them all. */
enum status rows_date_column(struct rows *rows, struct column **out);

/* Matches exactly or else ignoring case and spacing. ST_NOT_FOUND lists the columns that exist. */
enum status rows_column(struct rows *rows, bytes_t name, struct column **out);

enum status rows_start(struct rows *rows);

/* ST_MALFORMED is for one broken row: `out` has its line, and the next call goes on after it. An
 * error about one row lasts only until the next. */
enum status rows_next(struct rows *rows, struct row *out);

/* The rest read the latest row. What they give is valid until the next, and what is missing, null
 * or empty is VALUE_NONE or NAN. */

/* A value of the column's type. In delimited text, dates become ISO 8601 unless the type is
 * declared. ST_CONFLICT if the value shows that an undeclared N was a wrong guess. */
enum status rows_value(struct rows *rows, const struct column *column, struct value *out);

enum status rows_number(struct rows *rows, const struct column *column, double *out);

/* Seconds since 1970, from a date, a serial day, or a count of seconds or of milli-, micro- or
 * nanoseconds. Text that is no date is an error if `strict`, and otherwise missing. */
enum status rows_time(struct rows *rows, const struct column *column, bool strict, double *out);

/* Call it before rows_start, if rows_item will be. Fails if no row could be an item. */
enum status rows_check_items(struct rows *rows);

/* The whole row. A cell that is no number, in a column that only seemed to hold them, is a string.
 */
enum status rows_item(struct rows *rows, struct item *out);
