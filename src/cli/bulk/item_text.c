#include "cli/bulk/item_text.h"

#include "base/base64.h"
#include "base/json_write.h"
#include "cli/text.h"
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
    bool found = bytes_trim(text).size != text.size;
    for (size_t i = 0; i < text.size; i++)
        found |= special[(uint8_t)text.data[i]];
    return found;
}

static void write_text_cell(const struct item_writer *writer, bytes_t text, bool quoted,
                            struct buffer *out)
{
    quoted |= needs_quotes(text);
    char *start = buffer_reserve(out, 2 * text.size + 3), *at = mempcpy(start, "\"", quoted);
    at = mempcpy(at, "'", !writer->unguarded && text_is_like_formula(text));
    for (size_t i = 0; quoted && i < text.size; i++) {
        if ((*at++ = text.data[i]) == '"')
            *at++ = '"';
    }
    at = quoted ? mempcpy(at, "\"", 1) : mempcpy(at, text.data, text.size);
    out->size += (size_t)(at - start);
}

static void write_cell(const struct item_writer *writer, enum spelling spelling, struct value value,
                       struct buffer *scratch, struct buffer *out)
{
    bool json = spelling == SPELLING_JSON;
    bytes_t text = value.payload;
    if (value.type == VALUE_N && spelling != SPELLING_DYNAMODB) {
        number_to_text(value.payload, out);
        return;
    }
    scratch->size = 0;
    if (spelling == SPELLING_DYNAMODB)
        value_to_json(scratch, value);
    else if (value.type == VALUE_B)
        base64_encode(scratch, value.payload);
    else if (value.type == VALUE_S
                 ? json && (text.size == 0 || spelling_is_json(text) || spelling_is_number(text))
                 : json || value.type != VALUE_NULL)
        write_plain(scratch, value);
    write_text_cell(writer, scratch->size > 0 ? buffer_bytes(scratch) : text, false, out);
}

static enum spelling spelling_of(const struct item_writer *writer, const struct text_column *column)
{
    return writer->untyped ? SPELLING_GUESSED_TEXT : spellings_first(column->spellings);
}

static void end_cell(const struct item_writer *writer, size_t column, struct buffer *out)
{
    buffer_append_byte(out, column + 1 == writer->column_count ? '\n'
                            : writer->format == FORMAT_TSV     ? '\t'
                                                               : ',');
}

/* Whether a file that began so might be taken for JSON, or for having a byte-order mark or a line
 * that names its delimiter. */
static bool is_like_opening(bytes_t name)
{
    return bytes_has_prefix(name, BYTES("{")) || bytes_has_prefix(name, BYTES("[")) ||
           bytes_has_prefix(name, BYTES("\ufeff")) || bytes_has_prefix(name, BYTES("sep="));
}

void item_write_header(const struct item_writer *writer, struct buffer *out)
{
    for (size_t i = 0; i < writer->column_count; i++) {
        const struct text_column *column = &writer->columns[i];
        struct buffer heading = {.arena = out->arena};
        buffer_append(&heading, column->name);
        buffer_append(&heading, spelling_suffix(spelling_of(writer, column)));
        write_text_cell(writer, buffer_bytes(&heading), i == 0 && is_like_opening(column->name),
                        out);
        end_cell(writer, i, out);
    }
}

/* Takes attributes off `rest`, up to the one that is called `column`. */
static struct value take_up_to(bytes_t *rest, bytes_t column)
{
    bytes_t after = *rest, name;
    for (struct value value;
         value_next_entry(&after, &name, &value) && !bytes_less(column, name);) {
        *rest = after;
        if (bytes_equal(name, column))
            return value;
    }
    return (struct value){VALUE_NONE, BYTES("")};
}

static bool write_record(const struct item_writer *writer, bytes_t attributes,
                         struct buffer *scratch, struct buffer *out)
{
    size_t written = 0;
    bytes_t rest = attributes;
    for (size_t i = 0; i < writer->column_count; i++) {
        const struct text_column *column = &writer->columns[i];
        struct value value = writer->chosen || i < writer->key_count
                                 ? value_find(attributes, column->name)
                                 : take_up_to(&rest, column->name);
        if (value.type != VALUE_NONE) {
            enum spelling spelling = spelling_of(writer, column);
            if (!writer->untyped && !spellings_for_value(1U << spelling, column->name, value))
                return false;
            write_cell(writer, spelling, value, scratch, out);
            written++;
        }
        end_cell(writer, i, out);
    }
    return writer->chosen || written == value_count((struct value){VALUE_M, attributes});
}

bool item_write_line(const struct item_writer *writer, bytes_t attributes, struct buffer *scratch,
                     struct buffer *out)
{
    if (item_format_has_columns(writer->format))
        return write_record(writer, attributes, scratch, out);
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
    return true;
}
