/* json_rows.c - rows that are JSON objects: plain ones, or DynamoDB's {"Item": {typed values}}. */
#include "cli/rows/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/json_write.h"
#include "cleave/number.h"
#include "cli/text.h"
#include "item/value_json.h"

static bool is_typed(const struct json *value)
{
    return value->type == JSON_OBJECT && value->count == 1 &&
           value_type_named(value->children->name) != VALUE_NONE;
}

static size_t count_typed(const struct json *object)
{
    size_t count = 0;
    for (size_t i = 0; object && object->type == JSON_OBJECT && i < object->count; i++)
        count += is_typed(&object->children[i]);
    return count;
}

static size_t measure(const struct json *value, bool typed)
{
    if (typed && value->type == JSON_OBJECT && value->count == 1)
        value = value->children;
    if (value->type == JSON_STRING)
        return value->string.size;
    if (value->type != JSON_OBJECT && value->type != JSON_ARRAY)
        return value->type == JSON_NULL || value->type == JSON_BOOLEAN ? 1 : 8;
    size_t size = 0;
    for (size_t i = 0; i < value->count; i++)
        size += value->children[i].name.size + measure(&value->children[i], typed);
    return size;
}

static size_t skip_string(bytes_t text, size_t at)
{
    for (at++; at < text.size && text.data[at] != '"';)
        at += text.data[at] == '\\' ? 2 : 1;
    return at + 1;
}

/* Lists the line's numbers in `rows->numbers`, and gives it back with 0 in their place. */
static bytes_t lift_numbers(struct rows *rows, bytes_t line)
{
    struct arena *arena = &rows->row_scope->arena;
    char *copy = (char *)arena_copy(arena, line).data;
    size_t count = 0;
    for (size_t at = 0; at < line.size;) {
        bool starts = text_is_digit(copy[at]) || copy[at] == '-';
        bytes_t number = {line.data + at, starts ? strspn(copy + at, "0123456789+-.eE") : 0};
        if (starts) {
            *ARENA_PUSH(arena, rows->numbers, count) = number;
            struct cleave_decimal decimal;
            if (cleave_decimal_parse(number, &decimal) != CLEAVE_NUMBER_SYNTAX)
                *(char *)memset(copy + at, ' ', number.size) = '0';
        }
        at = copy[at] == '"' ? skip_string(line, at) : at + GREATEST(number.size, 1);
    }
    return (bytes_t){copy, line.size};
}

/* Gives each number its index in `rows->numbers`. Returns the next index. */
static int64_t number_leaves(struct json *value, int64_t next)
{
    if (value->type == JSON_INTEGER)
        value->integer = next++;
    for (size_t i = 0; i < value->count; i++)
        next = number_leaves((struct json *)&value->children[i], next);
    return next;
}

static bool has_real(const struct json *value)
{
    bool found = value->type == JSON_REAL;
    for (size_t i = 0; i < value->count && !found; i++)
        found = has_real(&value->children[i]);
    return found;
}

/* The parser rounds to a double, and refuses integers past 64 bits; DynamoDB keeps 38 digits. */
static enum status parse_line(struct rows *rows, bytes_t line, const struct json **out)
{
    rows->numbers = NULL;
    enum status status = json_parse(rows->row_scope, line, out);
    if (status == ST_OK && !(rows->exact && rows->format != ROWS_DYNAMODB && has_real(*out)))
        return ST_OK;
    TRY(json_parse(rows->row_scope, lift_numbers(rows, line), out));
    number_leaves((struct json *)*out, 0);
    return ST_OK;
}

enum status reader_next_json(struct rows *rows)
{
    struct line line;
    do {
        TRY(lines_next(rows->lines, &line));
        if (!line.text.data)
            return ST_OK;
    } while (bytes_trim(line.text).size == 0);
    rows->row.line = line.number;
    const struct json *root;
    if (parse_line(rows, line.text, &root) != ST_OK)
        return reader_locate(rows, ST_MALFORMED);
    rows->object = rows->wrapped ? json_get(root, "Item") : root;
    if (!rows->object || rows->object->type != JSON_OBJECT)
        return reader_locate(
            rows, fail(rows->row_scope, ST_MALFORMED, "this is not %s",
                       rows->wrapped ? "an exported item, as the first line is" : "a JSON object"));
    for (size_t i = 0; i < rows->object->count; i++) {
        const struct json *member = &rows->object->children[i];
        rows->row.size += member->name.size + measure(member, rows->format == ROWS_DYNAMODB);
    }
    return ST_OK;
}

enum status reader_open_json(struct rows *rows)
{
    rows->format = ROWS_JSON_LINES;
    TRY(reader_rewind(rows));
    if (reader_next_json(rows) != ST_OK)
        return fail(rows->scope, ST_INVALID,
                    "%s (each row must be one object on a line of its own)", rows->scope->error);
    if (count_typed(json_get(rows->object, "Keys")) > 0 && json_get(rows->object, "Metadata"))
        return fail(rows->scope, ST_UNSUPPORTED, "this is an incremental export; make a full one");
    rows->wrapped = count_typed(json_get(rows->object, "Item")) > 0;
    /* Plain JSON never has only typed values, since a key is a scalar. */
    if (rows->wrapped ||
        (rows->object->count > 0 && count_typed(rows->object) == rows->object->count))
        rows->format = ROWS_DYNAMODB;
    return ST_OK;
}

enum status reader_list_json_columns(struct rows *rows)
{
    if (rows->columns)
        return ST_OK;
    struct arena *arena = &rows->scope->arena;
    TRY(reader_rewind(rows));
    struct hash_table seen = {0};
    while (reader_next_early(rows)) {
        for (size_t i = 0; i < rows->object->count && seen.count < RECORD_FIELDS_MAX; i++) {
            if (hash_table_find(&seen, rows->object->children[i].name))
                continue;
            bytes_t name = arena_copy(arena, rows->object->children[i].name);
            hash_table_add(&seen, ARENA_NEW(arena, struct hash_entry, 1), name);
            *ARENA_PUSH(arena, rows->columns, rows->column_count) =
                (struct column){.name = name, .type = VALUE_S};
        }
    }
    hash_table_clear(&seen, NULL);
    return ST_OK;
}

static bytes_t number_text(struct rows *rows, const struct json *value)
{
    struct arena *arena = &rows->row_scope->arena;
    if (rows->numbers)
        return rows->numbers[value->integer];
    if (value->type == JSON_REAL) {
        /* The fewest digits that give the same double back. */
        for (int digits = 15;; digits++) {
            const char *text = arena_printf(arena, "%.*g", digits, value->real);
            if (digits == 17 || strtod(text, NULL) == value->real)
                return bytes_of(text);
        }
    }
    if (value->type == JSON_INTEGER && value->integer < 0)
        return bytes_of(arena_printf(arena, "%" PRId64, value->integer));
    return bytes_of_number((uint64_t)value->integer, arena_alloc(arena, DECIMAL_DIGITS_MAX));
}

static struct cell plain_cell(struct rows *rows, const struct json *value)
{
    switch (value->type) {
    case JSON_STRING:
        return (struct cell){VALUE_S, value->string};
    case JSON_NULL:
        return (struct cell){VALUE_NULL, BYTES("null")};
    case JSON_BOOLEAN:
        return (struct cell){VALUE_BOOL, value->boolean ? BYTES("true") : BYTES("false")};
    case JSON_ARRAY:
        return (struct cell){VALUE_L, BYTES("[…]")};
    case JSON_OBJECT:
        return (struct cell){VALUE_M, BYTES("{…}")};
    default:
        return (struct cell){VALUE_N, number_text(rows, value)};
    }
}

struct cell reader_json_cell(struct rows *rows, bytes_t name)
{
    const struct json *value = json_find(rows->object, name);
    /* Rows may spell a name differently. */
    for (size_t i = 0; !value && i < rows->object->count; i++) {
        if (text_names_match(rows->object->children[i].name, name))
            value = &rows->object->children[i];
    }
    if (!value)
        return (struct cell){VALUE_NONE, BYTES("")};
    bool typed = rows->format == ROWS_DYNAMODB && is_typed(value);
    struct cell cell = plain_cell(rows, typed ? value->children : value);
    if (typed)
        cell.type = value_type_named(value->children->name);
    if (cell.type == VALUE_NULL || cell.text.size == 0)
        cell.type = VALUE_NONE;
    return cell;
}

static void write_typed(struct rows *rows, struct buffer *out, const struct json *value);

static void write_parts(struct rows *rows, struct buffer *out, const struct json *whole)
{
    bool named = whole->type == JSON_OBJECT;
    json_open(out, named ? '{' : '[');
    for (size_t i = 0; i < whole->count; i++) {
        if (named)
            json_write_name(out, whole->children[i].name);
        write_typed(rows, out, &whole->children[i]);
    }
    json_close(out, named ? '}' : ']');
}

/* Plain JSON as DynamoDB's, so that one reader applies an item's rules to both. */
static void write_typed(struct rows *rows, struct buffer *out, const struct json *value)
{
    struct cell cell = plain_cell(rows, value);
    json_open(out, '{');
    json_write_name(out, bytes_of(value_type_name(cell.type)));
    if (cell.type == VALUE_L || cell.type == VALUE_M)
        write_parts(rows, out, value);
    else if (cell.type == VALUE_NULL || cell.type == VALUE_BOOL)
        json_write_boolean(out, cell.type == VALUE_NULL || value->boolean);
    else
        json_write_string(out, cell.text);
    json_close(out, '}');
}

enum status reader_json_value(struct rows *rows, bytes_t text, bool typed, struct value *out)
{
    const struct json *value;
    TRY(parse_line(rows, text, &value));
    if (!typed) {
        struct buffer typed_text = {.arena = &rows->row_scope->arena};
        write_typed(rows, &typed_text, value);
        TRY(json_parse(rows->row_scope, buffer_bytes(&typed_text), &value));
    }
    return value_from_json(rows->row_scope, value, out);
}

enum status reader_json_item(struct rows *rows, struct item *out)
{
    const struct json *typed = rows->object;
    if (rows->format == ROWS_JSON_LINES) {
        struct buffer text = {.arena = &rows->row_scope->arena};
        write_parts(rows, &text, rows->object);
        TRY(reader_locate(rows, json_parse(rows->row_scope, buffer_bytes(&text), &typed)));
    }
    return reader_locate(rows, item_from_json(rows->row_scope, typed, out));
}
