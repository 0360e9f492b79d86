#include "cleave/key.h"

#include "cleave/number.h"
#include "placement/key_format.h"

size_t cleave_key_encode(struct cleave_key_part part, char *out)
{
    if (part.type == CLEAVE_KEY_NUMBER) {
        memcpy(out, part.value.data, part.value.size);
        return part.value.size;
    }
    char *at = out;
    *at++ = part.type == CLEAVE_KEY_STRING ? TAG_STRING : TAG_BINARY;
    for (size_t i = 0; i < part.value.size; i++) {
        char byte = part.value.data[i];
        if ((uint8_t)byte <= ESCAPE) {
            *at++ = ESCAPE;
            byte++;
        }
        *at++ = byte;
    }
    *at++ = 0;
    return (size_t)(at - out);
}

/* 0 if `key` does not start with a whole part. */
static size_t part_size(struct cleave_bytes key)
{
    if (starts_with_bytes_tag(key)) {
        const char *end = memchr(key.data, 0, key.size);
        return end ? (size_t)(end - key.data) + 1 : 0;
    }
    struct cleave_decimal number;
    return cleave_number_decode(key, &number);
}

static struct cleave_bytes unescape(struct cleave_bytes escaped, char *scratch)
{
    if (!memchr(escaped.data, ESCAPE, escaped.size))
        return escaped;
    size_t size = 0;
    for (size_t i = 0; i < escaped.size; i++)
        scratch[size++] = escaped.data[i] == ESCAPE ? escaped.data[++i] - 1 : escaped.data[i];
    return (struct cleave_bytes){scratch, size};
}

bool cleave_key_decode(struct cleave_bytes *key, struct cleave_key_part *out, char *scratch)
{
    size_t size = part_size(*key);
    if (size == 0)
        return false;
    if (starts_with_bytes_tag(*key)) {
        out->type = key->data[0] == TAG_STRING ? CLEAVE_KEY_STRING : CLEAVE_KEY_BINARY;
        out->value = unescape((struct cleave_bytes){key->data + 1, size - 2}, scratch);
    } else {
        out->type = CLEAVE_KEY_NUMBER;
        out->value = (struct cleave_bytes){key->data, size};
    }
    key->data += size;
    key->size -= size;
    return true;
}

struct cleave_bytes cleave_key_prefix(struct cleave_bytes key, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size_t next = part_size((struct cleave_bytes){key.data + size, key.size - size});
        if (next == 0)
            return (struct cleave_bytes){key.data, 0};
        size += next;
    }
    return (struct cleave_bytes){key.data, size};
}

size_t cleave_key_prefix_end(struct cleave_bytes prefix, char *out)
{
    while (prefix.size > 0 && (uint8_t)prefix.data[prefix.size - 1] == 0xff)
        prefix.size--;
    if (prefix.size == 0) {
        out[0] = CLEAVE_KEY_END.data[0];
        return 1;
    }
    memmove(out, prefix.data, prefix.size);
    out[prefix.size - 1]++;
    return prefix.size;
}
