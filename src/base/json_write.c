#include "base/json_write.h"

#include <inttypes.h>
#include <math.h>

#include "base/base64.h"

typedef uint8_t byte_vector __attribute__((vector_size(16)));

static bool needs_escape(uint8_t byte)
{
    return byte < 0x20 || byte == '"' || byte == '\\';
}

/* Copies up to the first byte that needs an escape, and returns how many that was. */
static size_t copy_plain(char *out, bytes_t text)
{
    size_t done = 0;
    for (; text.size - done >= sizeof(byte_vector); done += sizeof(byte_vector)) {
        byte_vector chunk;
        memcpy(&chunk, text.data + done, sizeof chunk);
        byte_vector found = (byte_vector)((chunk < 0x20) | (chunk == '"') | (chunk == '\\'));
        uint64_t halves[2];
        memcpy(halves, &found, sizeof halves);
        if (halves[0] | halves[1])
            break;
        memcpy(out + done, &chunk, sizeof chunk);
    }
    for (; done < text.size && !needs_escape((uint8_t)text.data[done]); done++)
        out[done] = text.data[done];
    return done;
}

static void append_escape(struct buffer *out, char byte)
{
    static const char letters[] = {
        ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\',
    };
    static const char hex[] = "0123456789abcdef";
    char letter = letters[(uint8_t)byte];
    if (letter)
        buffer_append(out, (bytes_t){(char[]){'\\', letter}, 2});
    else
        buffer_append(out,
                      (bytes_t){(char[]){'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]}, 6});
}

void json_write_string(struct buffer *out, bytes_t text)
{
    json_separate(out);
    buffer_append_byte(out, '"');
    for (;;) {
        size_t plain = copy_plain(buffer_reserve(out, text.size + 1), text);
        out->size += plain;
        if (plain == text.size)
            break;
        append_escape(out, text.data[plain]);
        text = bytes_skip(text, plain + 1);
    }
    out->data[out->size++] = '"';
}

void json_write_base64(struct buffer *out, bytes_t bytes)
{
    json_separate(out);
    buffer_append_byte(out, '"');
    base64_encode(out, bytes);
    buffer_append_byte(out, '"');
}

void json_write_unsigned(struct buffer *out, uint64_t number)
{
    char digits[DECIMAL_DIGITS_MAX];
    json_write_raw(out, bytes_of_number(number, digits));
}

void json_write_real(struct buffer *out, double number)
{
    json_separate(out);
    if (isfinite(number))
        buffer_printf(out, "%.15g", number);
    else
        buffer_append(out, BYTES("null"));
}

void json_write_boolean(struct buffer *out, bool value)
{
    json_write_raw(out, value ? BYTES("true") : BYTES("false"));
}

void json_write_raw(struct buffer *out, bytes_t text)
{
    json_separate(out);
    buffer_append(out, text);
}

void json_write_name(struct buffer *out, bytes_t name)
{
    json_write_string(out, name);
    buffer_append_byte(out, ':');
}

void json_write_tree(struct buffer *out, const struct json *value)
{
    switch (value->type) {
    case JSON_NULL:
        json_write_raw(out, BYTES("null"));
        break;
    case JSON_BOOLEAN:
        json_write_boolean(out, value->boolean);
        break;
    case JSON_INTEGER:
        json_separate(out);
        buffer_printf(out, "%" PRId64, value->integer);
        break;
    case JSON_UNSIGNED:
        json_write_unsigned(out, (uint64_t)value->integer);
        break;
    case JSON_REAL:
        json_write_real(out, value->real);
        break;
    case JSON_STRING:
        json_write_string(out, value->string);
        break;
    case JSON_ARRAY:
    case JSON_OBJECT:
        json_open(out, value->type == JSON_ARRAY ? '[' : '{');
        for (size_t i = 0; i < value->count; i++) {
            if (value->type == JSON_OBJECT)
                json_write_name(out, value->children[i].name);
            json_write_tree(out, &value->children[i]);
        }
        json_close(out, value->type == JSON_ARRAY ? ']' : '}');
        break;
    }
}

void json_put_open(struct buffer *out, const char *name, char bracket)
{
    json_write_name(out, bytes_of(name));
    buffer_append_byte(out, bracket);
}

void json_put_string(struct buffer *out, const char *name, bytes_t text)
{
    json_write_name(out, bytes_of(name));
    json_write_string(out, text);
}

void json_put_text(struct buffer *out, const char *name, const char *text)
{
    json_put_string(out, name, bytes_of(text));
}

void json_put_unsigned(struct buffer *out, const char *name, uint64_t number)
{
    json_write_name(out, bytes_of(name));
    json_write_unsigned(out, number);
}

void json_put_real(struct buffer *out, const char *name, double number)
{
    json_write_name(out, bytes_of(name));
    json_write_real(out, number);
}

void json_put_boolean(struct buffer *out, const char *name, bool value)
{
    json_write_name(out, bytes_of(name));
    json_write_boolean(out, value);
}

void json_put_copy(struct buffer *out, const char *name, const struct json *object)
{
    const struct json *member = json_get(object, name);
    if (member) {
        json_write_name(out, member->name);
        json_write_tree(out, member);
    }
}
