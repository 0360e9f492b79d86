/* leb128.h - sizes in the stored form: seven bits a byte, lowest first, in as few bytes as fit. */
#pragma once

#include "base/bytes.h"

enum {
    LEB128_SIZE_MAX = 5
};

/* Returns the size written. */
static inline size_t leb128_write(char *out, size_t number)
{
    size_t size = 0;
    for (; number >= 0x80; number >>= 7)
        out[size++] = (char)(number | 0x80);
    out[size++] = (char)number;
    return size;
}

/* Takes a number off `bytes`; false if it is cut short, too long or padded. */
static inline bool leb128_take(bytes_t *bytes, size_t *out)
{
    if (__builtin_expect(bytes->size > 0 && (uint8_t)bytes->data[0] < 0x80, true)) {
        *out = (uint8_t)bytes->data[0];
        *bytes = bytes_skip(*bytes, 1);
        return true;
    }
    *out = 0;
    for (size_t i = 0; i < bytes->size && i < LEB128_SIZE_MAX; i++) {
        uint8_t byte = (uint8_t)bytes->data[i];
        *out |= (size_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            *bytes = bytes_skip(*bytes, i + 1);
            return byte != 0;
        }
    }
    return false;
}

/* Takes a size, and then that many bytes, off `bytes`. */
static inline bool leb128_take_sized(bytes_t *bytes, bytes_t *out)
{
    if (!leb128_take(bytes, &out->size) || out->size > bytes->size)
        return false;
    out->data = bytes->data;
    *bytes = bytes_skip(*bytes, out->size);
    return true;
}
