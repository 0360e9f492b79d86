#include "cli/sql/sheet.h"

#include <csv.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash_table.h"
#include "cli/remote.h"
#include "cli/sql/plain_json.h"
#include "cli/text.h"

enum {
    COLUMNS_MAX = 16384 /* a spreadsheet's */
};

struct cell {
    bytes_t text; /* no data if the item lacks the column */
    bool number;
};

struct column {
    struct hash_entry entry; /* its key is the name */
    size_t width;
    struct cell cell; /* of the row in hand */
};

struct sheet {
    struct scope *scope;
    FILE *rows; /* an item a line */
    size_t row_count;
    struct hash_table names;
    struct column **columns;
    size_t column_count;
    char *line;
    size_t line_capacity;
};

typedef void row_visitor(struct sheet *sheet, struct arena *arena);

static void sheet_close(void *argument)
{
    struct sheet *sheet = argument;
    fclose(sheet->rows);
    free(sheet->line);
    hash_table_clear(&sheet->names, NULL);
}

static enum status file_failed(struct scope *scope)
{
    return fail(scope, ST_UNAVAILABLE,
                "cannot keep the rows in a temporary file: %s (--json needs none)",
                strerror(errno));
}

enum status sheet_open(struct scope *scope, struct sheet **out)
{
    struct sheet *sheet = *out = ARENA_NEW(&scope->arena, struct sheet, 1);
    *sheet = (struct sheet){.scope = scope, .rows = tmpfile()};
    if (!sheet->rows)
        return file_failed(scope);
    arena_on_free(&scope->arena, sheet_close, sheet);
    return ST_OK;
}

enum status sheet_name_column(struct sheet *sheet, bytes_t name)
{
    if (hash_table_find(&sheet->names, name))
        return ST_OK;
    if (sheet->column_count == COLUMNS_MAX)
        return fail(sheet->scope, ST_INVALID,
                    "the items have over %d different attributes: select some, or use --json",
                    COLUMNS_MAX);
    struct arena *arena = &sheet->scope->arena;
    struct column *column = ARENA_NEW(arena, struct column, 1);
    hash_table_add(&sheet->names, &column->entry, arena_copy(arena, name));
    *ARENA_PUSH(arena, sheet->columns, sheet->column_count) = column;
    return ST_OK;
}

enum status sheet_add(struct sheet *sheet, const struct json *item)
{
    FOR_EACH_JSON(attribute, item)
        TRY(sheet_name_column(sheet, attribute->name));
    struct arena arena = {0};
    struct buffer line = {.arena = &arena};
    json_write_tree(&line, item);
    buffer_append_byte(&line, '\n');
    bool written = fwrite(line.data, line.size, 1, sheet->rows) == 1;
    arena_free(&arena);
    sheet->row_count++;
    return written ? ST_OK : file_failed(sheet->scope);
}

static struct cell cell_of(struct arena *arena, const struct json *value)
{
    if (json_count(value) == 1 && value->children->type == JSON_STRING)
        return (struct cell){value->children->string, json_get(value, "N") != NULL};
    struct buffer text = {.arena = arena};
    plain_value_write(&text, value);
    return (struct cell){buffer_bytes(&text), false};
}

static enum status visit_next_row(struct sheet *sheet, struct scope *scope, row_visitor *visit)
{
    const struct json *item;
    ssize_t size = getline(&sheet->line, &sheet->line_capacity, sheet->rows);
    if (size < 0 || json_parse(scope, (bytes_t){sheet->line, (size_t)size}, &item) != ST_OK)
        return file_failed(sheet->scope);
    for (size_t i = 0; i < sheet->column_count; i++)
        sheet->columns[i]->cell = (struct cell){0};
    FOR_EACH_JSON(attribute, item) {
        struct hash_entry *entry = hash_table_find(&sheet->names, attribute->name);
        CONTAINER_OF(entry, struct column, entry)->cell = cell_of(&scope->arena, attribute);
    }
    visit(sheet, &scope->arena);
    return ST_OK;
}

/* The first row is the header. */
static enum status visit_rows(struct sheet *sheet, row_visitor *visit)
{
    if (sheet->column_count == 0)
        return ST_OK;
    if (fflush(sheet->rows) != 0 || fseek(sheet->rows, 0, SEEK_SET) != 0)
        return file_failed(sheet->scope);
    struct scope *scope = scope_child(sheet->scope);
    for (size_t i = 0; i < sheet->column_count; i++)
        sheet->columns[i]->cell = (struct cell){sheet->columns[i]->entry.key, false};
    visit(sheet, &scope->arena);
    for (size_t row = 0; row < sheet->row_count && !ferror(stdout); row++) {
        arena_free(&scope->arena);
        TRY(visit_next_row(sheet, scope, visit));
    }
    return ST_OK;
}

static void measure_row(struct sheet *sheet, struct arena *arena)
{
    for (size_t i = 0; i < sheet->column_count; i++) {
        struct column *column = sheet->columns[i];
        size_t width = text_width(bytes_of(text_printable(arena, column->cell.text)));
        column->width = GREATEST(column->width, width);
    }
}

static void print_aligned_row(struct sheet *sheet, struct arena *arena)
{
    size_t spaces_owed = 0;
    for (size_t i = 0; i < sheet->column_count; i++) {
        const struct column *column = sheet->columns[i];
        const char *text = text_printable(arena, column->cell.text);
        size_t padding = column->width - text_width(bytes_of(text));
        spaces_owed += column->cell.number ? padding : 0;
        if (*text) {
            printf("%*s%s", (int)spaces_owed, "", text);
            spaces_owed = 0;
        }
        spaces_owed += (column->cell.number ? 0 : padding) + 2;
    }
    putchar('\n');
}

enum status sheet_print_table(struct sheet *sheet)
{
    TRY(visit_rows(sheet, measure_row));
    TRY(visit_rows(sheet, print_aligned_row));
    printf("(%zu row%s)\n", sheet->row_count, sheet->row_count == 1 ? "" : "s");
    return ST_OK;
}

static void print_csv_row(struct sheet *sheet, struct arena *arena)
{
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < sheet->column_count; i++) {
        struct cell cell = sheet->columns[i]->cell;
        if (i > 0)
            putchar(',');
        if (cell.number) {
            fwrite(cell.text.data, 1, cell.text.size, stdout);
        } else if (!cell.text.data) {
            /* A blank line would be read as no row at all. */
            fputs(sheet->column_count == 1 ? "\"\"" : "", stdout);
        } else {
            buffer_set(&text, text_is_like_formula(cell.text) ? BYTES("'") : BYTES(""));
            buffer_append(&text, cell.text);
            csv_fwrite(stdout, buffer_bytes(&text).data, text.size);
        }
    }
    fputs("\r\n", stdout);
}

enum status sheet_print_csv(struct sheet *sheet)
{
    return visit_rows(sheet, print_csv_row);
}
