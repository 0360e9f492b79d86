/* term.h - the parts of a statement as they were written.
 *
 * PartiQL has one grammar for values, operands and conditions, and DynamoDB reports any fault of
 * syntax before one of meaning. So terms are read first, and translate.h gives them meaning later.
 */
#pragma once

#include "item/ascii.h"
#include "item/expression/tree.h"
#include "item/partiql/lexer.h"

enum term_kind {
    TERM_NUMBER,
    TERM_STRING,
    TERM_BOOLEAN,
    TERM_NULL,
    TERM_PARAMETER,
    TERM_LIST,
    TERM_BAG,
    TERM_TUPLE, /* its parts are names and values in turn */
    /* The rest are not constants. */
    TERM_MISSING,
    TERM_PATH,
    TERM_CALL,
    TERM_OPERATOR,
    TERM_IS,
};

struct parameter {
    const struct json *json;
    struct value value;
};

struct term {
    enum term_kind kind;
    uint32_t height;             /* at most PARTIQL_NESTING_MAX */
    const struct lexeme *lexeme; /* the first, or the operator */
    struct term *first, *last, *next;
    size_t count;
    union {
        bytes_t text; /* of a number or a string */
        bool boolean;
        const struct parameter *parameter;
        struct path path;
        enum node_kind operation;
        unsigned types; /* for IS: a bit for each value_type that passes */
    };
};

/* Functions that return NULL or false have put the reason in the scope. */
struct reader {
    struct scope *scope;
    bytes_t text;
    const struct lexeme *next;
    const struct parameter *parameters; /* those not yet used; there is one for each "?" */
    size_t depth;
};

/* Whether the next lexeme is this symbol, or this word in any case. */
static inline bool reader_at(const struct reader *reader, const char *word)
{
    return ascii_is_word(reader->next->text, word);
}

static inline bool reader_accept(struct reader *reader, const char *word)
{
    bool found = reader_at(reader, word);
    reader->next += found;
    return found;
}

bool reader_expect(struct reader *reader, const char *word);

/* Explains that the statement is not well formed, and returns NULL. */
struct term *reader_reject(struct reader *reader, const char *detail);

/* Whether the next lexeme is a name, bare or in quotes. */
bool reader_at_name(const struct reader *reader);

/* Takes that name. */
bool reader_name(struct reader *reader, bytes_t *out);

bool reader_path(struct reader *reader, struct path *out);
struct term *reader_term(struct reader *reader);

/* Reads the name of a type, after IS, as a term's `types`. */
bool reader_types(struct reader *reader, unsigned *out);
