/* lexer.h - splits a statement into lexemes. Comments count as space. */
#pragma once

#include "base/status.h"

#define NOT_WELL_FORMED "Statement wasn't well formed, can't be processed: "

enum lexeme_kind {
    LEXEME_END,
    LEXEME_WORD,
    LEXEME_SYMBOL,
    LEXEME_NUMBER, /* with no sign */
    LEXEME_STRING,
    LEXEME_QUOTED_NAME,
};

struct lexeme {
    enum lexeme_kind kind;
    bytes_t text; /* as written, with any quotes */
};

/* The list ends with LEXEME_END. */
enum status lexemes_of(struct scope *scope, bytes_t text, const struct lexeme **out);

/* What a word, string or quoted name stands for. */
bytes_t lexeme_content(struct arena *arena, const struct lexeme *lexeme);

/* Whether it is a word that can be a name only in quotes. */
bool lexeme_is_keyword(const struct lexeme *lexeme);

/* Where it lies in `text`, as messages show it: "line:column:length". */
const char *lexeme_place(struct arena *arena, bytes_t text, const struct lexeme *lexeme);
