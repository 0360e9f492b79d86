/* Writes the binary form as DynamoDB's JSON. This is the inner loop of every read. */
#include "item/value_json.h"

#include "base/json_write.h"
#include "cleave/number.h"
#include "item/plain_text.h"

static void write_value(struct buffer *out, struct value value, size_t depth);

/* `at` has room for CLEAVE_NUMBER_TEXT_MAX. Returns the size written. */
static size_t format_number(char *at, bytes_t payload)
{
    struct cleave_decimal number;
    cleave_number_decode(payload, &number);
    return cleave_decimal_format(&number, at);
}

static void write_number(struct buffer *out, bytes_t payload)
{
    json_separate(out);
    char *at = buffer_reserve(out, CLEAVE_NUMBER_TEXT_MAX + 2);
    size_t size = format_number(at + 1, payload);
    at[0] = at[size + 1] = '"';
    out->size += size + 2;
}

#define PUT(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))

/* Writes a map's entry in one go if it is of the commonest kind: a string or a number, with nothing
 * to escape. Otherwise writes nothing. */
static bool write_plain_entry(struct buffer *out, bytes_t name, struct value value, bool first)
{
    if (value.type != VALUE_S && value.type != VALUE_N)
        return false;
    size_t room =
        sizeof ",\"\":{\"S\":\"\"}" + name.size + value.payload.size + CLEAVE_NUMBER_TEXT_MAX;
    char *at = buffer_reserve(out, room);
    at = first ? PUT(at, "\"") : PUT(at, ",\"");
    if (!plain_text_copy(at, name))
        return false;
    at += name.size;
    if (value.type == VALUE_N) {
        at = PUT(at, "\":{\"N\":\"");
        at += format_number(at, value.payload);
    } else {
        at = PUT(at, "\":{\"S\":\"");
        if (!plain_text_copy(at, value.payload))
            return false;
        at += value.payload.size;
    }
    out->size = (size_t)(PUT(at, "\"}") - out->data);
    return true;
}

static void write_scalar(struct buffer *out, struct value value)
{
    if (value.type == VALUE_S)
        json_write_string(out, value.payload);
    else if (value.type == VALUE_N)
        write_number(out, value.payload);
    else if (value.type == VALUE_B)
        json_write_base64(out, value.payload);
    else
        json_write_boolean(out, value.payload.size == 0 || value.payload.data[0]);
}

/* In both of these, `depth` is that of the parts. Only damaged bytes pass the limit, and they must
 * not use up the stack. */
static void write_map(struct buffer *out, bytes_t entries, size_t depth)
{
    json_open(out, '{');
    bytes_t name;
    struct value part;
    for (bool first = true; depth <= ITEM_DEPTH_MAX && value_next_entry(&entries, &name, &part);
         first = false) {
        if (write_plain_entry(out, name, part, first))
            continue;
        json_write_name(out, name);
        write_value(out, part, depth);
    }
    json_close(out, '}');
}

static void write_list_or_set(struct buffer *out, struct value whole, size_t depth)
{
    bool is_set = whole.type != VALUE_L;
    json_open(out, '[');
    for (struct value part;
         (is_set || depth <= ITEM_DEPTH_MAX) && value_next(&whole.payload, &part);) {
        if (is_set)
            write_scalar(out, part);
        else
            write_value(out, part, depth);
    }
    json_close(out, ']');
}

/* A type's name is short and needs no escape. */
static void open_value(struct buffer *out, enum value_type type)
{
    json_separate(out);
    char *at = PUT(buffer_reserve(out, sizeof "{\"BOOL\":"), "{\"");
    for (const char *letter = value_type_name(type); *letter; letter++)
        *at++ = *letter;
    out->size = (size_t)(PUT(at, "\":") - out->data);
}

static void write_value(struct buffer *out, struct value value, size_t depth)
{
    open_value(out, value.type);
    if (value.type < VALUE_SS)
        write_scalar(out, value);
    else if (value.type == VALUE_M)
        write_map(out, value.payload, depth + 1);
    else
        write_list_or_set(out, value, depth + 1);
    json_close(out, '}');
}

void value_to_json(struct buffer *out, struct value value)
{
    write_value(out, value, 1);
}

void attributes_to_json(struct buffer *out, bytes_t attributes)
{
    write_map(out, attributes, 1);
}
