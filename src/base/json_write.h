/* json_write.h - writes JSON text to a buffer.
 *
 * Commas look after themselves: a name or a value adds one unless the buffer is empty or ends in
 * "{", "[" or ":". So a buffer holds one document and nothing else.
 */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

static inline void json_separate(struct buffer *out)
{
    char last = out->size ? out->data[out->size - 1] : ':';
    if (last != '{' && last != '[' && last != ':')
        buffer_append_byte(out, ',');
}

/* `bracket` is '{' or '['. */
static inline void json_open(struct buffer *out, char bracket)
{
    json_separate(out);
    buffer_append_byte(out, bracket);
}

static inline void json_close(struct buffer *out, char bracket)
{
    buffer_append_byte(out, bracket);
}

/* `text` is valid UTF-8. */
void json_write_string(struct buffer *out, bytes_t text);
void json_write_base64(struct buffer *out, bytes_t bytes);
void json_write_unsigned(struct buffer *out, uint64_t number);
void json_write_real(struct buffer *out, double number);
void json_write_boolean(struct buffer *out, bool value);
void json_write_tree(struct buffer *out, const struct json *value);

/* `text` is already JSON. */
void json_write_raw(struct buffer *out, bytes_t text);

void json_write_name(struct buffer *out, bytes_t name);

/* Each writes a member: its name and its value, or the start of its value. */
void json_put_open(struct buffer *out, const char *name, char bracket);
void json_put_string(struct buffer *out, const char *name, bytes_t text);
void json_put_text(struct buffer *out, const char *name, const char *text);
void json_put_unsigned(struct buffer *out, const char *name, uint64_t number);
void json_put_real(struct buffer *out, const char *name, double number);
void json_put_boolean(struct buffer *out, const char *name, bool value);

/* Copies the member `name` of `object`, if it has one. */
void json_put_copy(struct buffer *out, const char *name, const struct json *object);
