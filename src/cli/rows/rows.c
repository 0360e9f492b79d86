#include "cli/rows/reader.h"

#include <inttypes.h>

#include "cli/text.h"

enum {
    EARLY_LINES = 20000,
    EARLY_SIZE_MAX = 8 << 20
};

const char *rows_options_fault(const struct rows_options *options)
{
    const char *dates = options->dates, *decimal = options->decimal;
    if (dates && strcmp(dates, "dmy") != 0 && strcmp(dates, "mdy") != 0)
        return "--dates takes dmy or mdy";
    if (decimal && strcmp(decimal, "point") != 0 && strcmp(decimal, "comma") != 0)
        return "--decimal takes point or comma";
    return NULL;
}

/* Columns that have no name are left out. */
static enum status read_header(struct rows *rows, char delimiter)
{
    struct arena *arena = &rows->scope->arena;
    struct records *records = rows->records = records_open(rows->scope, rows->lines);
    records->delimiter = delimiter;
    TRY(records_find_header(records, rows->options.wanted));
    rows->header_line = records->line;
    rows->header_width = records->count;
    rows->columns = ARENA_NEW(arena, struct column, records->filled);
    for (size_t i = 0; i < records->count; i++) {
        if (records->fields[i].size == 0)
            continue;
        bytes_t heading = arena_copy(arena, records->fields[i]), name = text_unguarded(heading);
        enum spelling spelling = spelling_take(&name);
        struct column *column = &rows->columns[rows->column_count++];
        name = arena_copy(arena, name);
        *column = (struct column){name, VALUE_S, .attribute = name, .heading = heading, .index = i};
        if (spelling != SPELLING_GUESSED_TEXT)
            rows_declare(column, spelling);
    }
    return ST_OK;
}

static bool starts_json_list(bytes_t line)
{
    if (!bytes_has_prefix(line, BYTES("[")))
        return false;
    line = bytes_trim(bytes_skip(line, 1));
    return line.size == 0 || line.data[0] == '{';
}

enum status rows_open(struct scope *scope, const struct rows_options *options, struct rows **out)
{
    struct rows *rows = *out = ARENA_NEW(&scope->arena, struct rows, 1);
    rows->scope = scope;
    rows->row_scope = scope_child(scope);
    rows->options = *options;
    TRY(lines_open(scope, options->path, &rows->lines));
    struct line line;
    do {
        TRY(lines_next(rows->lines, &line));
        if (!line.text.data || lines_kept(rows->lines) > 2 * (size_t)LINE_SIZE_MAX)
            return fail(scope, ST_CONDITION_FAILED, "there are no rows");
        line.text = bytes_trim(line.text);
    } while (line.text.size == 0);

    if (starts_json_list(line.text))
        return fail(scope, ST_MALFORMED,
                    "this is a JSON list; give one object a line, as `jq -c '.[]'` does");
    if (line.text.data[0] == '{')
        return reader_open_json(rows);
    /* Excel's way to name the delimiter. */
    bool named = line.text.size == 5 && bytes_has_prefix(line.text, BYTES("sep="));
    return read_header(rows, named ? line.text.data[4] : 0);
}

enum rows_format rows_format(const struct rows *rows)
{
    return rows->format;
}

uint64_t rows_nameless_line(const struct rows *rows)
{
    return rows->nameless_line;
}

double rows_progress(const struct rows *rows)
{
    return lines_progress(rows->lines);
}

enum status reader_rewind(struct rows *rows)
{
    lines_rewind(rows->lines);
    if (rows->format != ROWS_DELIMITED)
        return ST_OK;
    do
        TRY(records_next(rows->records));
    while (rows->records->line < rows->header_line);
    return ST_OK;
}

bool reader_next_early(struct rows *rows)
{
    struct row row;
    enum status status = ST_MALFORMED;
    while (status == ST_MALFORMED && lines_kept(rows->lines) < EARLY_SIZE_MAX &&
           lines_number(rows->lines) < EARLY_LINES)
        status = rows_next(rows, &row);
    return status == ST_OK && row.line > 0;
}

enum status rows_start(struct rows *rows)
{
    TRY(reader_rewind(rows));
    lines_stream(rows->lines);
    return ST_OK;
}

/* Empty fields at the end may come and go. Any other difference shifts values between columns. */
static enum status check_width(const struct rows *rows)
{
    const struct records *records = rows->records;
    size_t count = records->count;
    while (count > rows->header_width && records->fields[count - 1].size == 0)
        count--;
    if (count <= rows->header_width && count > rows->columns[rows->column_count - 1].index)
        return ST_OK;
    rows->scope->error = arena_printf(
        &rows->row_scope->arena,
        "line %" PRIu64 " has %zu field%s, but the header on line %" PRIu64 " has %zu",
        records->line, count, count == 1 ? "" : "s", rows->header_line, rows->header_width);
    return ST_MALFORMED;
}

/* Files that were joined together repeat their header. */
static bool repeats_header(const struct rows *rows)
{
    for (size_t i = 0; i < rows->column_count; i++) {
        if (!bytes_equal(rows->records->fields[rows->columns[i].index], rows->columns[i].heading))
            return false;
    }
    return rows->column_count > 1;
}

static enum status next_record(struct rows *rows)
{
    struct records *records = rows->records;
    do {
        TRY(records_next(records));
        if (records->count == 0)
            return ST_OK;
        TRY(check_width(rows));
    } while (repeats_header(rows));
    rows->row = (struct row){records->line, records->size};
    size_t named = 0;
    for (size_t i = 0; i < rows->column_count; i++) {
        if (records->fields[rows->columns[i].index].size > 0) {
            rows->row.size += rows->columns[i].name.size;
            named++;
        }
    }
    if (named < records->filled && !rows->nameless_line)
        rows->nameless_line = records->line;
    return ST_OK;
}

enum status rows_next(struct rows *rows, struct row *out)
{
    if (rows->row_scope->arena.blocks)
        arena_free(&rows->row_scope->arena);
    rows->row = (struct row){0};
    enum status status =
        rows->format == ROWS_DELIMITED ? next_record(rows) : reader_next_json(rows);
    if (status == ST_MALFORMED)
        rows->row.line = lines_number(rows->lines);
    *out = rows->row;
    return status;
}

struct cell reader_cell(struct rows *rows, const struct column *column)
{
    if (rows->format != ROWS_DELIMITED)
        return reader_json_cell(rows, column->name);
    bytes_t text = rows->records->fields[column->index];
    return (struct cell){text.size > 0 ? VALUE_S : VALUE_NONE, text_unguarded(text)};
}

enum status reader_locate(struct rows *rows, enum status status)
{
    if (status == ST_OK)
        return ST_OK;
    rows->scope->error = arena_printf(&rows->row_scope->arena, "line %" PRIu64 ": %s",
                                      rows->row.line, rows->row_scope->error);
    return status;
}

const char *reader_describe(struct rows *rows, struct arena *arena, const struct column *column,
                            bytes_t text, const char *problem)
{
    return arena_printf(arena, "line %" PRIu64 ": \"%s\" is \"%s\", %s", rows->row.line,
                        text_printable(arena, column->name), text_printable(arena, text), problem);
}
