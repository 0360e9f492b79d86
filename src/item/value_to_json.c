/* Writes the binary form as DynamoDB's JSON. This is the inner loop of every read. */
#include "item/value_json.h"

#include "base/json_write.h"
#include "cleave/number.h"

static void write_value(struct buffer *out, struct value value, size_t depth);

static void write_number(struct buffer *out, bytes_t payload)
{
    struct cleave_decimal number;
    cleave_number_decode(payload, &number);
    json_separate(out);
    char *at = buffer_reserve(out, CLEAVE_NUMBER_TEXT_MAX + 2);
    size_t size = cleave_decimal_format(&number, at + 1);
    at[0] = at[size + 1] = '"';
    out->size += size + 2;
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

/* `depth` is that of the parts. Only damaged bytes pass the limit, and they must not use up the
 * stack. */
static void write_parts(struct buffer *out, struct value whole, size_t depth)
{
    bool is_set = value_type_of_members(whole.type) != VALUE_NONE;
    json_open(out, whole.type == VALUE_M ? '{' : '[');
    bytes_t name;
    for (struct value part;
         (is_set || depth <= ITEM_DEPTH_MAX) && value_next_part(&whole, &name, &part);) {
        if (whole.type == VALUE_M)
            json_write_name(out, name);
        if (is_set)
            write_scalar(out, part);
        else
            write_value(out, part, depth);
    }
    json_close(out, whole.type == VALUE_M ? '}' : ']');
}

static void write_value(struct buffer *out, struct value value, size_t depth)
{
    json_open(out, '{');
    json_write_name(out, bytes_of(value_type_name(value.type)));
    if (value.type < VALUE_SS)
        write_scalar(out, value);
    else
        write_parts(out, value, depth + 1);
    json_close(out, '}');
}

void value_to_json(struct buffer *out, struct value value)
{
    write_value(out, value, 1);
}

void attributes_to_json(struct buffer *out, bytes_t attributes)
{
    write_parts(out, (struct value){VALUE_M, attributes}, 1);
}
