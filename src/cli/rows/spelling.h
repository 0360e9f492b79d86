/* spelling.h - how a CSV column holds its values, which its heading may say: "zip:S".
 *
 * An export gives each column the first spelling that brings all its values back unchanged.
 */
#pragma once

#include "item/value.h"

enum spelling {
    /* The heading is the name alone, and the reader guesses. */
    SPELLING_GUESSED_TEXT,
    SPELLING_GUESSED_NUMBER,
    SPELLING_S,
    SPELLING_N,
    SPELLING_B,        /* base64 */
    SPELLING_JSON,     /* plain JSON, in which a string needs quotes only if it looks like JSON */
    SPELLING_DYNAMODB, /* DynamoDB's JSON, which holds anything */
};

/* A bit for each spelling. */
enum {
    SPELLINGS_ALL = (2 << SPELLING_DYNAMODB) - 1
};

static inline enum spelling spellings_first(unsigned spellings)
{
    return (enum spelling)__builtin_ctz(spellings);
}

/* Those of `spellings` in which a column may be called `name`. */
unsigned spellings_for_name(unsigned spellings, bytes_t name);

/* Those of `spellings` that bring `value` back unchanged, in the column `name`. */
unsigned spellings_for_value(unsigned spellings, bytes_t name, struct value value);

/* Such as ":S", or nothing. */
bytes_t spelling_suffix(enum spelling spelling);

/* Takes the suffix off a heading. SPELLING_GUESSED_TEXT if it has none. */
enum spelling spelling_take(bytes_t *heading);

/* Whether a cell of SPELLING_JSON is a number, or is other JSON. If neither, it is a string. */
bool spelling_is_number(bytes_t cell);
bool spelling_is_json(bytes_t cell);
