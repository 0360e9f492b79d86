#include "item/partiql/lexer.h"

#include "base/buffer.h"
#include "item/ascii.h"
#include "item/utf8.h"
#include "item/words.h"

/* The scanners take the position of a lexeme and return that of its end: 0 if it is not valid. */

static char char_at(bytes_t text, size_t at)
{
    return at < text.size ? text.data[at] : '\0';
}

static bool is_name_part(char c)
{
    return ascii_word_part(c) || c == '$';
}

static bool is_in_line(char c)
{
    return c != '\n' && c != '\r';
}

/* Stops at a comment that never ends, which then is no valid lexeme. */
static size_t skip_space(bytes_t text, size_t at)
{
    for (;;) {
        at = ascii_span(text, at, ascii_space);
        bytes_t rest = bytes_skip(text, at);
        if (bytes_has_prefix(rest, BYTES("--"))) {
            at = ascii_span(text, at, is_in_line);
            continue;
        }
        const char *end = bytes_has_prefix(rest, BYTES("/*"))
                              ? memmem(rest.data + 2, rest.size - 2, "*/", 2)
                              : NULL;
        if (!end)
            return at;
        at = (size_t)(end - text.data) + 2;
    }
}

/* A quote is doubled to stand for itself. */
static size_t scan_quoted(bytes_t text, size_t at)
{
    char quote = text.data[at];
    do {
        const char *close = memchr(text.data + at + 1, quote, text.size - at - 1);
        if (!close)
            return 0;
        at = (size_t)(close - text.data) + 1;
    } while (char_at(text, at) == quote);
    return at;
}

/* DynamoDB keeps the exponent, less the digits after the point, in 32 bits. */
static size_t scan_number(bytes_t text, size_t at)
{
    size_t point = ascii_span(text, at, ascii_digit);
    size_t end = char_at(text, point) == '.' ? ascii_span(text, point + 1, ascii_digit) : point;
    if (ascii_upper(char_at(text, end)) != 'E')
        return end;
    char sign = char_at(text, end + 1);
    size_t digits = end + 1 + (sign == '+' || sign == '-');
    size_t decimals = sign == '-' && end > point ? end - point - 1 : 0;
    end = ascii_span(text, digits, ascii_digit);
    uint64_t exponent;
    bytes_t written = {text.data + digits, end - digits};
    return bytes_to_number(written, INT32_MAX - decimals, &exponent) ? end : 0;
}

static size_t scan_symbol(bytes_t text, size_t at)
{
    static const char pairs[][2] = {"<=", ">=", "<>", "!=", "<<", ">>", "||"};
    static const char singles[] = "()[]{},.:;?*+-=<>/%";
    char first = text.data[at], second = char_at(text, at + 1);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (first == pairs[i][0] && second == pairs[i][1])
            return at + 2;
    }
    bool open_comment = first == '/' && second == '*';
    return !open_comment && memchr(singles, first, sizeof singles - 1) ? at + 1 : 0;
}

static size_t scan(bytes_t text, size_t at, enum lexeme_kind *kind)
{
    char first = text.data[at];
    if (first == '\'' || first == '"') {
        *kind = first == '"' ? LEXEME_QUOTED_NAME : LEXEME_STRING;
        return scan_quoted(text, at);
    }
    if (ascii_digit(first) || (first == '.' && ascii_digit(char_at(text, at + 1)))) {
        *kind = LEXEME_NUMBER;
        return scan_number(text, at);
    }
    *kind = is_name_part(first) ? LEXEME_WORD : LEXEME_SYMBOL;
    return *kind == LEXEME_WORD ? ascii_span(text, at, is_name_part) : scan_symbol(text, at);
}

enum status lexemes_of(struct scope *scope, bytes_t text, const struct lexeme **out)
{
    struct lexeme *lexemes = NULL;
    for (size_t count = 0, end = 0;;) {
        struct lexeme *lexeme = ARENA_PUSH(&scope->arena, lexemes, count);
        size_t start = skip_space(text, end);
        end = start < text.size ? scan(text, start, &lexeme->kind) : start;
        /* DynamoDB gives no detail. */
        if (end == 0)
            return fail(scope, ST_INVALID, NOT_WELL_FORMED);
        lexeme->text = (bytes_t){text.data + start, end - start};
        *out = lexemes;
        if (lexeme->kind == LEXEME_END)
            return ST_OK;
    }
}

bytes_t lexeme_content(struct arena *arena, const struct lexeme *lexeme)
{
    if (lexeme->kind == LEXEME_WORD)
        return lexeme->text;
    char quote = lexeme->text.data[0];
    bytes_t inside = {lexeme->text.data + 1, lexeme->text.size - 2};
    if (!memchr(inside.data, quote, inside.size))
        return inside;
    struct buffer content = {.arena = arena};
    for (size_t i = 0; i < inside.size; i += 1 + (inside.data[i] == quote))
        buffer_append_byte(&content, inside.data[i]);
    return buffer_bytes(&content);
}

/* Only the words that shape statements. DynamoDB reserves more, and refusing those helps nobody. */
bool lexeme_is_keyword(const struct lexeme *lexeme)
{
    /* clang-format off */
    static const char keywords[][WORD_ROOM] = {
        "ALL", "AND", "AS", "ASC", "BETWEEN", "BY", "CASE", "CROSS", "DELETE", "DESC", "DISTINCT",
        "EXCEPT", "FALSE", "FROM", "GROUP", "HAVING", "IN", "INNER", "INSERT", "INTERSECT", "INTO",
        "IS", "JOIN", "LIKE", "LIMIT", "MISSING", "NOT", "NULL", "ON", "OR", "ORDER", "OUTER",
        "REMOVE", "RETURNING", "SELECT", "SET", "TRUE", "UNION", "UPDATE", "VALUE", "VALUES",
        "WHERE",
    };
    /* clang-format on */
    return lexeme->kind == LEXEME_WORD && words_include(keywords, COUNT_OF(keywords), lexeme->text);
}

const char *lexeme_place(struct arena *arena, bytes_t text, const struct lexeme *lexeme)
{
    size_t line = 1;
    const char *line_start = text.data;
    for (const char *at = text.data; at < lexeme->text.data; at++) {
        if (*at == '\n') {
            line++;
            line_start = at + 1;
        }
    }
    bytes_t before = {line_start, (size_t)(lexeme->text.data - line_start)};
    return arena_printf(arena, "%zu:%zu:%zu", line, utf8_utf16_length(before) + 1,
                        utf8_utf16_length(lexeme->text));
}
