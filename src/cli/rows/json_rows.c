/* json_rows.c - rows that are JSON objects: plain ones, or DynamoDB's {"Item": {typed values}}. */
#include "cli/rows/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/json_write.h"
#include "cli/rows/text.h"
#include "item/value_json.h"

static bool is_typed(const struct json *value)
{
    return value->type == JSON_OBJECT && value->count == 1 &&
           value_type_named(value->children->name) != VALUE_NONE;
}

static const struct json *exported_item(const struct json *root)
{
    const struct json *item = json_get(root, "Item");
    return item && item->type == JSON_OBJECT && item->count > 0 && is_typed(item->children) ? item
                                                                                            : NULL;
}

static size_t measure(const struct json *value, bool typed)
{
    if (typed && is_typed(value))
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

enum status reader_next_json(struct rows *rows)
{
    struct line line;
    do {
        TRY(lines_next(rows->lines, &line));
        if (!line.text.data)
            return ST_OK;
    } while (text_trim(line.text).size == 0);
    rows->row.line = line.number;
    const struct json *root;
    TRY(reader_locate(rows, json_parse(rows->row_scope, line.text, &root)));
    bool typed = rows->format == ROWS_DYNAMODB;
    rows->object = typed ? exported_item(root) : root;
    if (!rows->object || root->type != JSON_OBJECT)
        return fail(rows->scope, ST_MALFORMED, "line %" PRIu64 " is not %s", line.number,
                    typed ? "an exported item, as the first line is" : "a JSON object");
    for (size_t i = 0; i < rows->object->count; i++) {
        const struct json *member = &rows->object->children[i];
        rows->row.size += member->name.size + measure(member, typed);
    }
    return ST_OK;
}

enum status reader_list_json_columns(struct rows *rows)
{
    struct arena *arena = &rows->scope->arena;
    rows->format = ROWS_JSON_LINES;
    TRY(reader_rewind(rows));
    enum status status = reader_next_json(rows);
    if (status != ST_OK)
        return fail(rows->scope, status, "%s (each row must be one object on a line of its own)",
                    rows->scope->error);
    if (exported_item(rows->object))
        rows->format = ROWS_DYNAMODB;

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

static bytes_t number_text(struct arena *arena, const struct json *value)
{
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

static struct cell plain_cell(struct arena *arena, const struct json *value)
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
        return (struct cell){VALUE_N, number_text(arena, value)};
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
    struct cell cell = plain_cell(&rows->row_scope->arena, typed ? value->children : value);
    if (typed)
        cell.type = value_type_named(value->children->name);
    if (cell.type == VALUE_NULL || cell.text.size == 0)
        cell.type = VALUE_NONE;
    return cell;
}

static void write_typed(struct buffer *out, const struct json *value);

static void write_parts(struct buffer *out, const struct json *whole)
{
    bool named = whole->type == JSON_OBJECT;
    json_open(out, named ? '{' : '[');
    for (size_t i = 0; i < whole->count; i++) {
        if (named)
            json_write_name(out, whole->children[i].name);
        write_typed(out, &whole->children[i]);
    }
    json_close(out, named ? '}' : ']');
}

/* Plain JSON as DynamoDB's, so that one reader applies an item's rules to both. */
static void write_typed(struct buffer *out, const struct json *value)
{
    struct cell cell = plain_cell(out->arena, value);
    json_open(out, '{');
    json_write_name(out, bytes_of(value_type_name(cell.type)));
    if (cell.type == VALUE_L || cell.type == VALUE_M)
        write_parts(out, value);
    else if (cell.type == VALUE_NULL || cell.type == VALUE_BOOL)
        json_write_boolean(out, cell.type == VALUE_NULL || value->boolean);
    else
        json_write_string(out, cell.text);
    json_close(out, '}');
}

enum status reader_json_item(struct rows *rows, struct item *out)
{
    const struct json *typed = rows->object;
    if (rows->format == ROWS_JSON_LINES) {
        struct buffer text = {.arena = &rows->row_scope->arena};
        write_parts(&text, rows->object);
        TRY(reader_locate(rows, json_parse(rows->row_scope, buffer_bytes(&text), &typed)));
    }
    return reader_locate(rows, item_from_json(rows->row_scope, typed, out));
}
