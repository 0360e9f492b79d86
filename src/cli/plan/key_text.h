/* key_text.h - an encoded key, as people and other stores would have it. */
#pragma once

#include "base/arena.h"
#include "cleave/key.h"
#include "cleave/number.h"

/* A key's parts, with numbers in decimal. The values point into the key or into the struct. */
struct key_text {
    struct cleave_key_part parts[CLEAVE_KEY_PARTS_MAX + 1]; /* one more for a suffix or a date */
    size_t count;
    char room[CLEAVE_KEY_SIZE_MAX];
};

void key_text_read(bytes_t key, struct key_text *out);

/* The whole part of a key that is one number, wrapped to 64 bits. */
int64_t key_text_integer(bytes_t key);

/* The parts with `separator` between them, and binary ones in base64. */
bytes_t key_text_join(struct arena *arena, bytes_t key, const char *separator);

/* A key of one string: the same, with "#" between the parts and `suffix` after them. */
bytes_t key_text_with_suffix(struct arena *arena, bytes_t key, uint32_t suffix);
