#include "item/expression/parser.h"

#include "item/ascii.h"
#include "item/expression/check.h"
#include "item/expression/placeholders.h"
#include "item/expression/reserved.h"

enum {
    TEXT_SIZE_MAX = 4096,
    OPERATORS_MAX = 300
};

bool parser_start(struct parser *parser, struct scope *scope, struct placeholders *placeholders,
                  bytes_t text)
{
    *parser = (struct parser){.scope = scope, .placeholders = placeholders, .fault = FAULT_NONE};
    if (text.size == 0) {
        parser_note(parser, FAULT_FATAL, "The expression can not be empty;");
    } else if (text.size > TEXT_SIZE_MAX) {
        parser_note(parser, FAULT_FATAL,
                    "Expression size has exceeded the maximum allowed size; expression size: %zu",
                    text.size);
    } else {
        parser->rest = text;
        parser_advance(parser);
    }
    return parser->fault == FAULT_NONE;
}

enum status parser_finish(struct parser *parser, const char *parameter)
{
    if (parser->token.kind != TOKEN_END)
        parser_reject(parser);
    if (parser->fault == FAULT_NONE)
        return ST_OK;
    return fail(parser->scope, ST_INVALID, "Invalid %s: %s", parameter, parser->message);
}

void parser_note(struct parser *parser, enum fault fault, const char *format, ...)
{
    if (!parser->in_update && fault > FAULT_NAME)
        fault = FAULT_NAME;
    if (fault >= parser->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    parser->fault = fault;
    parser->message = arena_vprintf(&parser->scope->arena, format, arguments);
    va_end(arguments);
}

void parser_note_status(struct parser *parser, enum fault fault, enum status status)
{
    if (status != ST_OK)
        parser_note(parser, fault, "%s", parser->scope->error);
}

void parser_advance(struct parser *parser)
{
    parser->previous = parser->token;
    lexer_take(&parser->rest, &parser->token);
}

bool parser_accept(struct parser *parser, enum token_kind kind)
{
    if (parser->token.kind != kind)
        return false;
    parser_advance(parser);
    return true;
}

bool parser_expect(struct parser *parser, enum token_kind kind)
{
    return parser_accept(parser, kind) || parser_reject(parser);
}

/* "Near" is the text from the token before to the token after. */
__attribute__((noinline)) struct node *parser_reject(struct parser *parser)
{
    bytes_t rest = parser->rest;
    struct token token = parser->token, next;
    lexer_take(&rest, &next);
    bytes_t first = parser->previous.text.data ? parser->previous.text : token.text;
    bytes_t last = next.kind != TOKEN_END    ? next.text
                   : token.kind != TOKEN_END ? token.text
                                             : first;
    bytes_t near = {first.data, (size_t)(last.data - first.data) + last.size};
    bytes_t shown = token.kind == TOKEN_END ? BYTES("<EOF>") : token.text;
    parser_note(parser, FAULT_FATAL, "Syntax error; token: \"%.*s\", near: \"%.*s\"",
                BYTES_ARG(shown), BYTES_ARG(near));
    return NULL;
}

bool parser_take_operator(struct parser *parser)
{
    parser_advance(parser);
    if (++parser->operators <= OPERATORS_MAX)
        return true;
    parser_note(parser, FAULT_FATAL,
                "The expression contains too many operators; operator count: %zu",
                parser->operators);
    return false;
}

struct node *parser_group(struct parser *parser, struct node *(*inner)(struct parser *))
{
    static const char redundant[] = "The expression has redundant parentheses;";
    /* Each pair but the innermost needs an operator of its own. */
    if (++parser->open_parentheses > OPERATORS_MAX + 1) {
        parser_note(parser, FAULT_FATAL, redundant);
        return NULL;
    }
    parser_advance(parser);
    struct node *node = inner(parser);
    if (!node || !parser_expect(parser, TOKEN_CLOSE))
        return NULL;
    parser->open_parentheses--;
    if (node->parenthesised)
        parser_note(parser, FAULT_PARENTHESES, redundant);
    node->parenthesised = true;
    return node;
}

static bool read_name(struct parser *parser, struct step *out)
{
    bytes_t text = out->name = parser->token.text;
    if (parser_accept(parser, TOKEN_NAME_PLACEHOLDER)) {
        struct value name = placeholders_use(parser->placeholders, text);
        if (name.type != VALUE_NONE)
            out->name = name.payload;
        else
            parser_note(parser, FAULT_NAME,
                        "An expression attribute name used in the document path is not defined; "
                        "attribute name: %.*s",
                        BYTES_ARG(text));
        return true;
    }
    /* REMOVE is the one keyword that is not a reserved word. */
    if (!parser_accept(parser, TOKEN_REMOVE) && !parser_expect(parser, TOKEN_NAME))
        return false;
    if (reserved_word(text))
        parser_note(parser, parser->in_update ? FAULT_RESERVED_IN_UPDATE : FAULT_RESERVED,
                    "Attribute name is a reserved keyword; reserved keyword: %.*s",
                    BYTES_ARG(text));
    return true;
}

static bool read_index(struct parser *parser, struct step *out)
{
    bytes_t text = parser->token.text;
    if (!parser_expect(parser, TOKEN_INTEGER))
        return false;
    parser_note_status(parser, FAULT_NAME, step_of_index(parser->scope, text, out));
    return parser_expect(parser, TOKEN_CLOSE_INDEX);
}

__attribute__((noinline)) bool parser_path(struct parser *parser, struct path *out)
{
    *out = (struct path){0};
    for (bool is_index = false;;) {
        struct step *step = ARENA_PUSH(&parser->scope->arena, out->steps, out->length);
        if (!(is_index ? read_index : read_name)(parser, step))
            return false;
        is_index = parser_accept(parser, TOKEN_OPEN_INDEX);
        if (!is_index && !parser_accept(parser, TOKEN_DOT))
            break;
    }
    parser_note_status(parser, FAULT_NAME, path_check_length(parser->scope, out));
    if (out->length > PATH_LENGTH_MAX)
        out->length = PATH_LENGTH_MAX;
    return true;
}

void parser_note_misuse(struct parser *parser, const struct node *call)
{
    parser_note(parser, FAULT_MISUSED_FUNCTION,
                "The function is not allowed to be used this way in an expression; function: %s",
                node_name(call->kind));
}

struct node *parser_checked(struct parser *parser, struct node *node)
{
    for (const struct node *operand = node->first; operand; operand = operand->next) {
        if (node_is_condition(operand))
            parser_note_misuse(parser, operand);
    }
    /* Once there is a fault, no more of this kind can be told, and their messages can be large. */
    if (parser->fault == FAULT_NONE)
        parser_note_status(parser, FAULT_OPERAND, node_check(parser->scope, node));
    return node;
}

bool parser_operand_list(struct parser *parser, struct node *parent)
{
    if (!parser_expect(parser, TOKEN_OPEN))
        return false;
    do {
        struct node *operand = parser_operand(parser);
        if (!operand)
            return false;
        node_append(parent, operand);
    } while (parser_accept(parser, TOKEN_COMMA));
    return parser_expect(parser, TOKEN_CLOSE);
}

/* The function that the next token names. After a fault, any kind will do. */
__attribute__((noinline)) static enum node_kind find_function(struct parser *parser)
{
    bytes_t name = parser->token.text;
    for (enum node_kind kind = NODE_SIZE; kind <= NODE_CONTAINS; kind++) {
        if (!bytes_equal(name, bytes_of(node_name(kind))))
            continue;
        if (parser->in_update != node_kind_in_updates(kind))
            parser_note(parser, FAULT_UNKNOWN_FUNCTION,
                        "The function is not allowed in %s expression; function: %s",
                        parser->in_update ? "an update" : "a condition", node_name(kind));
        return kind;
    }
    parser_note(parser, FAULT_UNKNOWN_FUNCTION, "Invalid function name; function: %.*s",
                BYTES_ARG(name));
    return NODE_CONTAINS;
}

static struct node *read_call(struct parser *parser)
{
    struct node *call = node_of(&parser->scope->arena, find_function(parser), NULL, NULL);
    if (!parser_take_operator(parser) || !parser_operand_list(parser, call))
        return NULL;
    return parser_checked(parser, call);
}

__attribute__((noinline)) static struct node *read_leaf(struct parser *parser)
{
    bytes_t text = parser->token.text;
    if (!parser_accept(parser, TOKEN_VALUE_PLACEHOLDER)) {
        struct path path;
        return parser_path(parser, &path) ? node_of_path(&parser->scope->arena, path) : NULL;
    }
    struct value value = placeholders_use(parser->placeholders, text);
    if (value.type == VALUE_NONE)
        parser_note(parser, FAULT_VALUE,
                    "An expression attribute value used in expression is not defined; attribute "
                    "value: %.*s",
                    BYTES_ARG(text));
    return node_of_value(&parser->scope->arena, value);
}

struct node *parser_operand(struct parser *parser)
{
    if (parser->token.kind == TOKEN_OPEN)
        return parser_group(parser, parser->in_update ? parser_sum : parser_operand);
    size_t next = ascii_span(parser->rest, 0, ascii_space);
    bool opens = next < parser->rest.size && parser->rest.data[next] == '(';
    return parser->token.kind == TOKEN_NAME && opens ? read_call(parser) : read_leaf(parser);
}

struct node *parser_sum(struct parser *parser)
{
    struct node *left = parser_operand(parser);
    enum token_kind sign = parser->token.kind;
    if (!left || (sign != TOKEN_PLUS && sign != TOKEN_MINUS))
        return left;
    struct node *right = parser_take_operator(parser) ? parser_operand(parser) : NULL;
    if (!right)
        return NULL;
    enum node_kind kind = sign == TOKEN_PLUS ? NODE_PLUS : NODE_MINUS;
    return parser_checked(parser, node_of(&parser->scope->arena, kind, left, right));
}
