/* lexer.h - splits an expression into tokens. */
#pragma once

#include "base/bytes.h"

enum token_kind {
    TOKEN_END,
    TOKEN_STRAY, /* one character that starts no token */
    TOKEN_NAME,
    TOKEN_NAME_PLACEHOLDER,
    TOKEN_VALUE_PLACEHOLDER,
    TOKEN_INTEGER,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_OPEN_INDEX,
    TOKEN_CLOSE_INDEX,
    TOKEN_COMMA,
    TOKEN_DOT,
    TOKEN_PLUS,
    TOKEN_MINUS,
    /* In the order of their kinds of node. */
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_LESS,
    TOKEN_LESS_OR_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_OR_EQUAL,
    TOKEN_BETWEEN,
    TOKEN_IN,
    TOKEN_NOT,
    TOKEN_AND,
    TOKEN_OR,
    /* In the order of their kinds of action. */
    TOKEN_SET,
    TOKEN_REMOVE,
    TOKEN_ADD,
    TOKEN_DELETE,
};

struct token {
    enum token_kind kind;
    bytes_t text;
};

/* Takes the first token off `text`, which is valid UTF-8. */
void lexer_take(bytes_t *text, struct token *out);

/* In capitals. */
const char *lexer_keyword(enum token_kind kind);
