#include "cli/text.h"

#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#include "base/buffer.h"
#include "item/utf8.h"

enum {
    PRINTABLE_CHARACTERS_MAX = 80,
    MESSAGE_CHARACTERS_MAX = 400,
    NO_BREAK_SPACE = 0xa0,
    BYTE_ORDER_MARK = 0xfeff
};

/* Takes a character off text that is not empty. */
static uint32_t take_character(bytes_t *text)
{
    size_t size = utf8_character_size(text->data[0]);
    size = size < text->size ? size : text->size;
    uint32_t code = (uint8_t)text->data[0] & (size == 1 ? 0xff : 0x7f >> size);
    for (size_t i = 1; i < size; i++)
        code = code << 6 | (text->data[i] & 0x3f);
    *text = bytes_skip(*text, size);
    return code;
}

/* NULL if the system has none. */
static locale_t unicode_locale(void)
{
    static _Thread_local locale_t unicode;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    return unicode;
}

/* 0 at the end. */
static wint_t take_letter(bytes_t *name)
{
    locale_t unicode = unicode_locale();
    while (name->size > 0) {
        uint32_t code = take_character(name);
        if (code > ' ' && code != '_' && code != '-' && code != NO_BREAK_SPACE &&
            code != BYTE_ORDER_MARK)
            return unicode ? towlower_l(code, unicode) : towlower(code);
    }
    return 0;
}

bool text_names_match(bytes_t a, bytes_t b)
{
    /* A name such as "_" is not the same as every other that has no letters. */
    if (take_letter(&(bytes_t){a.data, a.size}) == 0)
        return a.size > 0 && bytes_equal(a, b);
    for (wint_t letter; (letter = take_letter(&a)) == take_letter(&b);) {
        if (letter == 0)
            return true;
    }
    return false;
}

static bool is_control(uint32_t code)
{
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < ' ' || (code >= 0x7f && code < NO_BREAK_SPACE) || reorders;
}

static const char *make_printable(struct arena *arena, bytes_t text, size_t characters_max)
{
    struct buffer out = {.arena = arena};
    for (size_t count = 0; text.size > 0 && count < characters_max; count++) {
        const char *start = text.data;
        uint32_t code = take_character(&text);
        if (code == '\n')
            buffer_append(&out, BYTES("\\n"));
        else if (is_control(code))
            buffer_printf(&out, "\\u%04x", code);
        else
            buffer_append(&out, (bytes_t){start, (size_t)(text.data - start)});
    }
    if (text.size > 0)
        buffer_append(&out, BYTES("…"));
    return buffer_text(&out);
}

const char *text_printable(struct arena *arena, bytes_t text)
{
    return make_printable(arena, text, PRINTABLE_CHARACTERS_MAX);
}

const char *text_message(struct arena *arena, bytes_t text)
{
    return make_printable(arena, text, MESSAGE_CHARACTERS_MAX);
}

const char *text_escaped(struct arena *arena, bytes_t text)
{
    return make_printable(arena, text, SIZE_MAX);
}

bool text_is_like_formula(bytes_t text)
{
    static const char *const full_width[] = {"＝", "＋", "－", "＠"};
    while (text.size > 0 && (text.data[0] == '\'' || text.data[0] == ' ' || text.data[0] == 0))
        text = bytes_skip(text, 1);
    if (text.size >= 3 && text.data[0] == *full_width[0])
        return bytes_index((bytes_t){text.data, 3}, full_width, COUNT_OF(full_width)) >= 0;
    return text.size > 0 && strchr("=+-@\t\r\n", text.data[0]);
}

const char *text_count(struct arena *arena, uint64_t count)
{
    if (count < 1000)
        return arena_printf(arena, "%u", (unsigned)count);
    return arena_printf(arena, "%s,%03u", text_count(arena, count / 1000),
                        (unsigned)(count % 1000));
}

const char *text_counted(struct arena *arena, uint64_t count, const char *noun)
{
    return arena_printf(arena, "%s %s%s", text_count(arena, count), noun, count == 1 ? "" : "s");
}

size_t text_width(bytes_t text)
{
    locale_t before = uselocale(unicode_locale());
    size_t width = 0;
    while (text.size > 0) {
        int columns = wcwidth((wchar_t)take_character(&text));
        width += columns < 0 ? 1 : (size_t)columns;
    }
    uselocale(before);
    return width;
}
