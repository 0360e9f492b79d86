/* Reads terms, by precedence climbing. */
#include "item/partiql/term.h"

#include "item/partiql.h"

enum precedence {
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_COMPARISON,
    PRECEDENCE_SUM,
    PRECEDENCE_PRIMARY, /* no operator binds so tightly */
};

static const struct infix {
    const char *text;
    enum node_kind operation;
    enum precedence precedence;
} infixes[] = {
    {"=", NODE_EQUAL, PRECEDENCE_COMPARISON},
    {"AND", NODE_AND, PRECEDENCE_AND},
    {"OR", NODE_OR, PRECEDENCE_OR},
    {"<>", NODE_NOT_EQUAL, PRECEDENCE_COMPARISON},
    {"!=", NODE_NOT_EQUAL, PRECEDENCE_COMPARISON},
    {"<", NODE_LESS, PRECEDENCE_COMPARISON},
    {"<=", NODE_LESS_OR_EQUAL, PRECEDENCE_COMPARISON},
    {">", NODE_GREATER, PRECEDENCE_COMPARISON},
    {">=", NODE_GREATER_OR_EQUAL, PRECEDENCE_COMPARISON},
    {"BETWEEN", NODE_BETWEEN, PRECEDENCE_COMPARISON},
    {"IN", NODE_IN, PRECEDENCE_COMPARISON},
    {"IS", NODE_HAS_TYPE, PRECEDENCE_COMPARISON},
    {"NOT", NODE_NOT, PRECEDENCE_COMPARISON}, /* before BETWEEN or IN */
    {"+", NODE_PLUS, PRECEDENCE_SUM},
    {"-", NODE_MINUS, PRECEDENCE_SUM},
};

static struct term *read_term(struct reader *reader, enum precedence least);

/* Starts a term at the next lexeme, and takes that. */
static struct term *start(struct reader *reader, enum term_kind kind)
{
    struct term *term = ARENA_NEW(&reader->scope->arena, struct term, 1);
    term->kind = kind;
    term->lexeme = reader->next++;
    return term;
}

static struct term *refuse_nesting(struct reader *reader)
{
    scope_explain(reader->scope, "The statement is nested more than %d levels deep",
                  PARTIQL_NESTING_MAX);
    return NULL;
}

/* Returns `whole`, or NULL if there is no `part`. */
static struct term *attach(struct reader *reader, struct term *whole, struct term *part)
{
    if (!part)
        return NULL;
    *(whole->last ? &whole->last->next : &whole->first) = part;
    whole->last = part;
    whole->count++;
    if (whole->height <= part->height)
        whole->height = part->height + 1;
    return whole->height <= PARTIQL_NESTING_MAX ? whole : refuse_nesting(reader);
}

static struct term *negate(struct reader *reader, struct term *term)
{
    if (!term)
        return NULL;
    struct term *negation = ARENA_NEW(&reader->scope->arena, struct term, 1);
    negation->kind = TERM_OPERATOR;
    negation->operation = NODE_NOT;
    negation->lexeme = term->lexeme;
    return attach(reader, negation, term);
}

static struct term *read_parts(struct reader *reader, struct term *whole, const char *close)
{
    if (reader_accept(reader, close))
        return whole;
    do {
        if (whole->kind == TERM_TUPLE &&
            !(attach(reader, whole, reader_term(reader)) && reader_expect(reader, ":")))
            return NULL;
        if (!attach(reader, whole, reader_term(reader)))
            return NULL;
    } while (reader_accept(reader, ","));
    return reader_expect(reader, close) ? whole : NULL;
}

static struct term *read_number(struct reader *reader)
{
    bool negative = reader_at(reader, "-");
    reader->next += reader->next->kind == LEXEME_SYMBOL;
    struct term *term = start(reader, TERM_NUMBER);
    term->text = term->lexeme->text;
    if (negative)
        term->text = bytes_of(arena_printf(&reader->scope->arena, "-%.*s", BYTES_ARG(term->text)));
    return term;
}

static bool at_unsupported_operator(const struct reader *reader)
{
    return reader_at(reader, "LIKE") || reader_at(reader, "*") || reader_at(reader, "/") ||
           reader_at(reader, "%") || reader_at(reader, "||");
}

static const struct infix *find_infix(const struct reader *reader)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++) {
        if (reader_at(reader, infixes[i].text))
            return &infixes[i];
    }
    return NULL;
}

static struct term *reject_start(struct reader *reader)
{
    if (find_infix(reader) || at_unsupported_operator(reader))
        return reader_reject(reader, "Unexpected operator");
    return reader_reject(reader, reader->next->kind == LEXEME_WORD ? "Unexpected keyword"
                                                                   : "Unexpected term");
}

static struct term *read_from_symbol(struct reader *reader)
{
    if (reader_at(reader, "?")) {
        struct term *term = start(reader, TERM_PARAMETER);
        term->parameter = reader->parameters++;
        return term;
    }
    if (reader_accept(reader, "(")) {
        struct term *term = reader_term(reader);
        return term && reader_expect(reader, ")") ? term : NULL;
    }
    if (reader_at(reader, "["))
        return read_parts(reader, start(reader, TERM_LIST), "]");
    if (reader_at(reader, "{"))
        return read_parts(reader, start(reader, TERM_TUPLE), "}");
    if (reader_at(reader, "<<"))
        return read_parts(reader, start(reader, TERM_BAG), ">>");
    if ((reader_at(reader, "-") || reader_at(reader, "+")) && reader->next[1].kind == LEXEME_NUMBER)
        return read_number(reader);
    return reject_start(reader);
}

static struct term *read_from_keyword(struct reader *reader)
{
    if (reader_accept(reader, "NOT"))
        return negate(reader, read_term(reader, PRECEDENCE_NOT));
    if (reader_at(reader, "NULL") || reader_at(reader, "MISSING"))
        return start(reader, reader_at(reader, "NULL") ? TERM_NULL : TERM_MISSING);
    bool truth = reader_at(reader, "TRUE");
    if (!truth && !reader_at(reader, "FALSE"))
        return reject_start(reader);
    struct term *term = start(reader, TERM_BOOLEAN);
    term->boolean = truth;
    return term;
}

static struct term *read_from_name(struct reader *reader)
{
    struct term *term = start(reader, TERM_CALL);
    if (term->lexeme->kind == LEXEME_WORD && reader_accept(reader, "("))
        return read_parts(reader, term, ")");
    term->kind = TERM_PATH;
    reader->next = term->lexeme;
    return reader_path(reader, &term->path) ? term : NULL;
}

static struct term *read_primary(struct reader *reader)
{
    if (reader->next->kind == LEXEME_NUMBER)
        return read_number(reader);
    if (reader->next->kind == LEXEME_STRING) {
        struct term *term = start(reader, TERM_STRING);
        term->text = lexeme_content(&reader->scope->arena, term->lexeme);
        return term;
    }
    if (reader_at_name(reader))
        return read_from_name(reader);
    return reader->next->kind == LEXEME_WORD ? read_from_keyword(reader) : read_from_symbol(reader);
}

static struct term *read_is(struct reader *reader, struct term *subject)
{
    struct term *term = start(reader, TERM_IS);
    bool negated = reader_accept(reader, "NOT");
    if (!reader_types(reader, &term->types) || !attach(reader, term, subject))
        return NULL;
    return negated ? negate(reader, term) : term;
}

/* Reads an operator and its right side. A chain of AND, or of OR, becomes one term. */
static struct term *read_infix(struct reader *reader, const struct infix *infix, struct term *left)
{
    if (infix->operation == NODE_HAS_TYPE)
        return read_is(reader, left);
    struct term *term = start(reader, TERM_OPERATOR);
    term->operation = infix->operation;
    if (infix->operation >= NODE_AND && left->kind == TERM_OPERATOR &&
        left->operation == infix->operation)
        term = left;
    else if (!attach(reader, term, left))
        return NULL;
    if (reader->next->kind == LEXEME_END || reader_at(reader, ";"))
        return reader_reject(reader, "Missing right-hand side expression of infix operator");
    if (infix->operation == NODE_IN && reader_at(reader, "("))
        return attach(reader, term, read_parts(reader, start(reader, TERM_LIST), ")"));
    if (infix->operation == NODE_BETWEEN &&
        !(attach(reader, term, read_term(reader, PRECEDENCE_SUM)) && reader_expect(reader, "AND")))
        return NULL;
    return attach(reader, term, read_term(reader, infix->precedence + 1));
}

static struct term *read_operators(struct reader *reader, struct term *term, enum precedence least)
{
    for (const struct infix *infix;
         term && (infix = find_infix(reader)) && infix->precedence >= least;) {
        if (!reader_accept(reader, "NOT"))
            term = read_infix(reader, infix, term);
        else if (reader_at(reader, "IN") || reader_at(reader, "BETWEEN"))
            term = negate(reader, read_infix(reader, find_infix(reader), term));
        else if (!at_unsupported_operator(reader))
            return reader_reject(reader, "Unexpected operator");
    }
    if (!term || !at_unsupported_operator(reader))
        return term;
    scope_explain(reader->scope, "Unsupported operator: %.*s", BYTES_ARG(reader->next->text));
    return NULL;
}

/* Takes only operators that bind at least as tightly as `least`. */
static struct term *read_term(struct reader *reader, enum precedence least)
{
    if (++reader->depth > PARTIQL_NESTING_MAX)
        return refuse_nesting(reader);
    struct term *term = read_operators(reader, read_primary(reader), least);
    reader->depth--;
    return term;
}

struct term *reader_term(struct reader *reader)
{
    return read_term(reader, PRECEDENCE_OR);
}
