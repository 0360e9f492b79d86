#include "item/utf8.h"

#include "base/buffer.h"

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

static bool character_valid(bytes_t character)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t lead = (uint8_t)character.data[0];
    uint32_t code = lead & (0x7f >> character.size);
    for (size_t i = 1; i < character.size; i++) {
        if (!is_continuation(character.data[i]))
            return false;
        code = code << 6 | (character.data[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return lead >= 0xc0 && lead < 0xf8 && code >= least[character.size] && code <= 0x10ffff &&
           !surrogate;
}

bool utf8_valid(bytes_t text)
{
    while (text.size > 0) {
        size_t size = utf8_character_size(text.data[0]);
        if (size > text.size || (size > 1 && !character_valid((bytes_t){text.data, size})))
            return false;
        text = bytes_skip(text, size);
    }
    return true;
}

size_t utf8_utf16_length(bytes_t text)
{
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += !is_continuation(text.data[i]) + ((uint8_t)text.data[i] >= 0xf0);
    return length;
}

bytes_t utf8_repair(struct arena *arena, bytes_t text)
{
    if (utf8_valid(text))
        return text;
    struct buffer valid = {.arena = arena};
    while (text.size > 0) {
        bytes_t character = {text.data, utf8_character_size(text.data[0])};
        bool whole = character.size <= text.size && utf8_valid(character);
        buffer_append(&valid, whole ? character : BYTES("\xef\xbf\xbd"));
        text = bytes_skip(text, whole ? character.size : 1);
    }
    return buffer_bytes(&valid);
}
