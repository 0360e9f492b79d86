#include "cli/bulk/item_text.h"

#include "base/base64.h"
#include "base/json_write.h"
#include "cli/rows/text.h"
#include "item/number.h"
#include "item/value_json.h"

/* Sets become lists, and binary becomes base64. */
static void write_plain(struct buffer *out, struct value value)
{
    if (value.type == VALUE_S) {
        json_write_string(out, value.payload);
    } else if (value.type == VALUE_N) {
        json_separate(out);
        number_to_text(value.payload, out);
    } else if (value.type == VALUE_B) {
        json_write_base64(out, value.payload);
    } else if (value.type == VALUE_BOOL) {
        json_write_boolean(out, value.payload.size > 0 && value.payload.data[0]);
    } else if (value.type == VALUE_NULL) {
        json_write_raw(out, BYTES("null"));
    } else {
        json_open(out, value.type == VALUE_M ? '{' : '[');
        bytes_t name;
        for (struct value part; value_next_part(&value, &name, &part);) {
            if (value.type == VALUE_M)
                json_write_name(out, name);
            write_plain(out, part);
        }
        json_close(out, value.type == VALUE_M ? '}' : ']');
    }
}

/* Semicolons and tabs too, since a spreadsheet may split on them and find a formula after one. */
static bool needs_quotes(bytes_t text)
{
    static const bool special[256] = {
        ['"'] = 1, [','] = 1, [';'] = 1, ['|'] = 1, ['\t'] = 1, ['\r'] = 1, ['\n'] = 1};
    bool found = text_trim(text).size != text.size;
    for (size_t i = 0; i < text.size; i++)
        found |= special[(uint8_t)text.data[i]];
    return found;
}

static void write_text_cell(const struct item_writer *writer, bytes_t text, struct buffer *out)
{
    bool quoted = needs_quotes(text);
    char *start = buffer_reserve(out, 2 * text.size + 3), *at = mempcpy(start, "\"", quoted);
    at = mempcpy(at, "'", !writer->unguarded && text_is_like_formula(text));
    for (size_t i = 0; quoted && i < text.size; i++) {
        if ((*at++ = text.data[i]) == '"')
            *at++ = '"';
    }
    at = quoted ? mempcpy(at, "\"", 1) : mempcpy(at, text.data, text.size);
    out->size += (size_t)(at - start);
}

static void write_cell(const struct item_writer *writer, struct value value, struct buffer *scratch,
                       struct buffer *out)
{
    scratch->size = 0;
    if (value.type == VALUE_N)
        number_to_text(value.payload, out);
    else if (value.type == VALUE_B)
        base64_encode(scratch, value.payload);
    else if (value.type != VALUE_S && value.type != VALUE_NULL && value.type != VALUE_NONE)
        write_plain(scratch, value);
    write_text_cell(writer, value.type == VALUE_S ? value.payload : buffer_bytes(scratch), out);
}

static void end_cell(const struct item_writer *writer, size_t column, struct buffer *out)
{
    buffer_append_byte(out, column + 1 == writer->column_count ? '\n'
                            : writer->format == FORMAT_TSV     ? '\t'
                                                               : ',');
}

void item_write_header(const struct item_writer *writer, struct buffer *out)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        write_text_cell(writer, writer->columns[i], out);
        end_cell(writer, i, out);
    }
}

/* Both columns and attributes mostly ascend, so the search starts where the last one ended. */
static struct value find_from(bytes_t *rest, bytes_t attributes, bytes_t column)
{
    bytes_t after = *rest, name;
    for (struct value value;
         value_next_entry(&after, &name, &value) && !bytes_less(column, name);) {
        if (bytes_equal(name, column)) {
            *rest = after;
            return value;
        }
    }
    return value_find(attributes, column);
}

size_t item_write_line(const struct item_writer *writer, bytes_t attributes, struct buffer *scratch,
                       struct buffer *out)
{
    size_t written = 0;
    bytes_t rest = attributes;
    for (size_t i = 0; i < writer->column_count; i++) {
        struct value value = i < writer->key_count
                                 ? value_find(attributes, writer->columns[i])
                                 : find_from(&rest, attributes, writer->columns[i]);
        written += value.type != VALUE_NONE;
        write_cell(writer, value, scratch, out);
        end_cell(writer, i, out);
    }
    if (item_format_has_columns(writer->format))
        return written;
    /* JSON's commas depend on what the buffer ends in, so each line starts in an empty one. */
    scratch->size = 0;
    if (writer->format == FORMAT_DYNAMODB) {
        buffer_append(scratch, BYTES("{\"Item\":"));
        attributes_to_json(scratch, attributes);
        json_close(scratch, '}');
    } else {
        write_plain(scratch, (struct value){VALUE_M, attributes});
    }
    buffer_append(out, buffer_bytes(scratch));
    buffer_append_byte(out, '\n');
    return SIZE_MAX;
}
