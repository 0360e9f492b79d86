/* plain_text.h - copies text that JSON takes as it is, with no branch on each byte. */
#pragma once

#include "base/bytes.h"

typedef uint8_t text_block __attribute__((vector_size(16)));
typedef uint64_t text_halves __attribute__((vector_size(16)));

static inline text_block text_block_escapes(text_block block)
{
    return (text_block)((block < 0x20) | (block == '"') | (block == '\\'));
}

/* Copies the first and the last `size` bytes, which may overlap, and gives them as one block. */
static inline text_block copy_ends(char *out, bytes_t text, size_t size)
{
    uint64_t first = 0x2020202020202020, last = first;
    memcpy(&first, text.data, size);
    memcpy(&last, text.data + text.size - size, size);
    memcpy(out, &first, size);
    memcpy(out + text.size - size, &last, size);
    return (text_block)(text_halves){first, last};
}

static inline text_block copy_block(char *out, bytes_t text, size_t at)
{
    text_block block;
    memcpy(&block, text.data + at, sizeof block);
    memcpy(out + at, &block, sizeof block);
    return block;
}

/* Copies all of `text`. False if some of it needs an escape. */
static inline __attribute__((always_inline)) bool plain_text_copy(char *out, bytes_t text)
{
    text_block escapes = {0};
    if (text.size >= sizeof escapes) {
        for (size_t at = 0; at + sizeof escapes < text.size; at += sizeof escapes)
            escapes |= text_block_escapes(copy_block(out, text, at));
        escapes |= text_block_escapes(copy_block(out, text, text.size - sizeof escapes));
    } else if (text.size > 0) {
        escapes = text_block_escapes(text.size >= 8   ? copy_ends(out, text, 8)
                                     : text.size >= 4 ? copy_ends(out, text, 4)
                                     : text.size >= 2 ? copy_ends(out, text, 2)
                                                      : copy_ends(out, text, 1));
    }
    text_halves found = (text_halves)escapes;
    return (found[0] | found[1]) == 0;
}
