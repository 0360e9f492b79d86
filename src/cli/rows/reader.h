/* reader.h - the state that the files behind rows.h share. */
#pragma once

#include "base/hash_table.h"
#include "base/json.h"
#include "cli/rows/records.h"
#include "cli/rows/rows.h"

struct rows {
    struct scope *scope;
    struct rows_options options;
    enum rows_format format;
    struct lines *lines;
    struct column *columns;
    size_t column_count;
    struct column **by_name; /* the columns in the order of an item's attributes */

    struct records *records; /* of delimited text */
    uint64_t header_line;
    size_t header_width;
    uint64_t nameless_line;

    struct row row;
    struct scope *row_scope;
    const struct json *object; /* the row's attributes, in JSON */
    bool wrapped;              /* each is the member "Item" of its line */
    bool exact;                /* numbers must keep every digit */
    bytes_t *numbers;          /* as the line spells them, if that was looked at */
};

#define AMBIGUOUS_DATE \
    "an ambiguous date: give --dates dmy if the day comes first, or --dates mdy if the month does"
#define AMBIGUOUS_NUMBER "an ambiguous number: give --decimal point or --decimal comma"

/* Semicolons come from places where 1.234 is over a thousand. */
static inline bool reader_points_are_decimal(const struct rows *rows)
{
    return !rows->records || rows->records->delimiter != ';';
}

/* A value as the file gives it. Delimited text has no types, so all of it is S. */
struct cell {
    enum value_type type;
    bytes_t text; /* of S, N or B (in base64) */
};

struct cell reader_cell(struct rows *rows, const struct column *column);

/* Goes back to the first row. Only before rows_start. */
enum status reader_rewind(struct rows *rows);

/* Reads on through the first rows, from which columns are judged; false after them. Faults are
 * passed over, since they will be met again. */
bool reader_next_early(struct rows *rows);

enum status reader_next_json(struct rows *rows);
enum status reader_open_json(struct rows *rows);
/* Does nothing if there are columns already. */
enum status reader_list_json_columns(struct rows *rows);
struct cell reader_json_cell(struct rows *rows, bytes_t name);
enum status reader_json_item(struct rows *rows, struct item *out);
/* Reads a cell of plain or `typed` JSON. An error goes to the row's scope. */
enum status reader_json_value(struct rows *rows, bytes_t text, bool typed, struct value *out);

/* Puts the row's line before the error in its scope. */
enum status reader_locate(struct rows *rows, enum status status);

/* "line 7: "Day" is "01/02/2024", " and then `problem`. */
const char *reader_describe(struct rows *rows, struct arena *arena, const struct column *column,
                            bytes_t text, const char *problem);
