/* utf8.h - what items and expressions need to know about text. */
#pragma once

#include "base/arena.h"

/* The size of the character that `lead` starts, in valid text. */
static inline size_t utf8_character_size(char lead)
{
    uint8_t byte = (uint8_t)lead;
    return byte < 0x80 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
}

bool utf8_valid(bytes_t text);

/* The length of valid text in UTF-16 code units, which is how DynamoDB's size() counts. */
size_t utf8_utf16_length(bytes_t text);

/* `text` itself if it is valid; otherwise a copy with U+FFFD for each byte that is not. */
bytes_t utf8_repair(struct arena *arena, bytes_t text);
