/* parser.h - what the parsers of conditions, updates and projections share.
 *
 * DynamoDB reads a whole expression before it judges it. So only a syntax error or a limit stops
 * the parser, which then returns NULL or false; other faults are noted, and the gravest is told.
 * The parser recurses once for each parenthesis and operator, so its functions keep small frames.
 */
#pragma once

#include "item/expression/lexer.h"
#include "item/expression/tree.h"

/* The gravest comes first. */
enum fault {
    FAULT_FATAL,
    FAULT_PARENTHESES,
    FAULT_RESERVED_IN_UPDATE,
    FAULT_UNKNOWN_FUNCTION,
    FAULT_MISUSED_FUNCTION,
    FAULT_RESERVED,
    FAULT_SECTION,
    FAULT_NAME, /* in a condition, this and all below it are equal */
    FAULT_VALUE,
    FAULT_PATHS,
    FAULT_ACTION,
    FAULT_OPERAND,
    FAULT_NONE,
};

struct parser {
    struct scope *scope;
    struct placeholders *placeholders;
    bool in_update;
    bytes_t rest;
    struct token previous, token;
    size_t operators;
    size_t open_parentheses;
    enum fault fault;
    const char *message;
};

/* False if the text is empty or too long. */
bool parser_start(struct parser *parser, struct scope *scope, struct placeholders *placeholders,
                  bytes_t text);

/* Expects the end of the text, and reports the gravest fault as one of `parameter`. */
enum status parser_finish(struct parser *parser, const char *parameter);

void parser_note(struct parser *parser, enum fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Notes the scope's error, if `status` is one. */
void parser_note_status(struct parser *parser, enum fault fault, enum status status);

void parser_advance(struct parser *parser);

/* Each takes the next token if it is of this kind. If not, parser_expect notes a syntax error. */
bool parser_accept(struct parser *parser, enum token_kind kind);
bool parser_expect(struct parser *parser, enum token_kind kind);

/* Notes a syntax error at the next token, and returns NULL. */
struct node *parser_reject(struct parser *parser);

/* Takes the next token, and counts it against the limit on operators. */
bool parser_take_operator(struct parser *parser);

/* Reads "(", what `inner` reads, and ")". */
struct node *parser_group(struct parser *parser, struct node *(*inner)(struct parser *));

bool parser_path(struct parser *parser, struct path *out);

/* A path, a value or a call, perhaps in parentheses. */
struct node *parser_operand(struct parser *parser);

/* An operand, or the sum or difference of two. */
struct node *parser_sum(struct parser *parser);

/* Appends the operands in "(a, b, ...)" to `parent`. */
bool parser_operand_list(struct parser *parser, struct node *parent);

/* Notes the faults of an operator or call that has all its operands, and returns it. */
struct node *parser_checked(struct parser *parser, struct node *node);

void parser_note_misuse(struct parser *parser, const struct node *call);

/* Reads the whole of `text` as a condition. */
enum status parse_condition_tree(struct scope *scope, struct placeholders *placeholders,
                                 const char *parameter, bytes_t text, struct node **out);
