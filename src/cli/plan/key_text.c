#include "cli/plan/key_text.h"

#include "base/base64.h"
#include "cleave/salt.h"
#include "router/schema.h"

void key_text_read(bytes_t key, struct key_text *out)
{
    char *room = out->room;
    for (out->count = 0; out->count < COUNT_OF(out->parts); out->count++) {
        struct cleave_key_part *part = &out->parts[out->count];
        if (!cleave_key_decode(&key, part, room))
            return;
        if (part->type == CLEAVE_KEY_NUMBER) {
            struct cleave_decimal number;
            cleave_number_decode(part->value, &number);
            part->value = (bytes_t){room, cleave_decimal_format(&number, room)};
        }
        room += part->value.size;
    }
}

int64_t key_text_integer(bytes_t key)
{
    struct cleave_decimal number;
    cleave_number_decode(key, &number);
    uint64_t whole = 0;
    for (int i = 0; i <= number.exponent; i++)
        whole = whole * 10 + ((size_t)i < number.digit_count ? number.digits[i] : 0);
    return (int64_t)(number.negative ? -whole : whole);
}

bytes_t key_text_join(struct arena *arena, bytes_t key, const char *separator)
{
    struct key_text text;
    key_text_read(key, &text);
    struct buffer out = {.arena = arena};
    for (size_t i = 0; i < text.count; i++) {
        buffer_append(&out, bytes_of(i ? separator : ""));
        if (text.parts[i].type == CLEAVE_KEY_BINARY)
            base64_encode(&out, text.parts[i].value);
        else
            buffer_append(&out, text.parts[i].value);
    }
    return buffer_bytes(&out);
}

bytes_t key_text_with_suffix(struct arena *arena, bytes_t key, uint32_t suffix)
{
    bytes_t text = key_text_join(arena, key, "#");
    text = cleave_salt_key(text, suffix, arena_alloc(arena, text.size + CLEAVE_SALT_SIZE_MAX));
    return key_encode(arena, &(struct value){VALUE_S, text}, 1);
}
