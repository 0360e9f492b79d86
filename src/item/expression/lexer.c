#include "item/expression/lexer.h"

#include "item/ascii.h"
#include "item/utf8.h"

const char *lexer_keyword(enum token_kind kind)
{
    static const char *const keywords[] = {"BETWEEN", "IN",     "NOT", "AND",   "OR",
                                           "SET",     "REMOVE", "ADD", "DELETE"};
    return keywords[kind - TOKEN_BETWEEN];
}

static enum token_kind kind_of_word(bytes_t word)
{
    for (enum token_kind kind = TOKEN_BETWEEN; kind <= TOKEN_DELETE; kind++) {
        if (ascii_is_word(word, lexer_keyword(kind)))
            return kind;
    }
    return TOKEN_NAME;
}

static enum token_kind kind_of_symbol(char first, char second, size_t *size)
{
    static const uint8_t kinds[UINT8_MAX + 1] = {
        ['('] = TOKEN_OPEN,        [')'] = TOKEN_CLOSE,   ['['] = TOKEN_OPEN_INDEX,
        [']'] = TOKEN_CLOSE_INDEX, [','] = TOKEN_COMMA,   ['.'] = TOKEN_DOT,
        ['+'] = TOKEN_PLUS,        ['-'] = TOKEN_MINUS,   ['='] = TOKEN_EQUAL,
        ['<'] = TOKEN_LESS,        ['>'] = TOKEN_GREATER,
    };
    *size = 2;
    if (first == '<' && second == '>')
        return TOKEN_NOT_EQUAL;
    if ((first == '<' || first == '>') && second == '=')
        return first == '<' ? TOKEN_LESS_OR_EQUAL : TOKEN_GREATER_OR_EQUAL;
    *size = utf8_character_size(first);
    return kinds[(uint8_t)first] ? kinds[(uint8_t)first] : TOKEN_STRAY;
}

static enum token_kind measure(bytes_t text, size_t *size)
{
    *size = 0;
    if (text.size == 0)
        return TOKEN_END;
    char first = text.data[0], second = text.size > 1 ? text.data[1] : ' ';
    if (ascii_letter(first)) {
        *size = ascii_span(text, 1, ascii_word_part);
        return kind_of_word((bytes_t){text.data, *size});
    }
    if ((first == '#' || first == ':') && ascii_word_part(second)) {
        *size = ascii_span(text, 2, ascii_word_part);
        return first == '#' ? TOKEN_NAME_PLACEHOLDER : TOKEN_VALUE_PLACEHOLDER;
    }
    if (ascii_digit(first)) {
        *size = first == '0' ? 1 : ascii_span(text, 1, ascii_digit);
        return TOKEN_INTEGER;
    }
    return kind_of_symbol(first, second, size);
}

void lexer_take(bytes_t *text, struct token *out)
{
    *text = bytes_skip(*text, ascii_span(*text, 0, ascii_space));
    size_t size;
    out->kind = measure(*text, &size);
    out->text = (bytes_t){text->data, size < text->size ? size : text->size};
    *text = bytes_skip(*text, out->text.size);
}
