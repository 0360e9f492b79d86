#include "cli/sql/plain_json.h"

#include "cli/remote.h"

static void write_scalar(struct buffer *out, bytes_t type, const struct json *value)
{
    if (bytes_equal(type, BYTES("NULL")))
        json_write_raw(out, BYTES("null"));
    else if (bytes_has_prefix(type, BYTES("N")))
        json_write_raw(out, json_text(value));
    else
        json_write_tree(out, value);
}

void plain_value_write(struct buffer *out, const struct json *value)
{
    const struct json *typed = json_count(value) == 1 ? value->children : value;
    if (typed->type == JSON_OBJECT) {
        plain_item_write(out, typed);
    } else if (typed->type == JSON_ARRAY) {
        json_open(out, '[');
        FOR_EACH_JSON(element, typed) {
            if (element->type == JSON_OBJECT)
                plain_value_write(out, element);
            else
                write_scalar(out, typed->name, element);
        }
        json_close(out, ']');
    } else {
        write_scalar(out, typed->name, typed);
    }
}

void plain_item_write(struct buffer *out, const struct json *item)
{
    json_open(out, '{');
    FOR_EACH_JSON(attribute, item) {
        json_write_name(out, attribute->name);
        plain_value_write(out, attribute);
    }
    json_close(out, '}');
}
