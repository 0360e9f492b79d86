/*   projection  path { "," path }   */
#include "item/expression/parser.h"

static void read_projection(struct parser *parser, const struct projection **out)
{
    struct path *paths = NULL;
    size_t count = 0;
    do {
        if (!parser_path(parser, ARENA_PUSH(&parser->scope->arena, paths, count)))
            return;
    } while (parser_accept(parser, TOKEN_COMMA));
    parser_note_status(parser, FAULT_PATHS, projection_make(parser->scope, paths, count, out));
}

enum status projection_parse(struct scope *scope, struct placeholders *placeholders, bytes_t text,
                             const struct projection **out)
{
    struct parser parser;
    if (parser_start(&parser, scope, placeholders, text))
        read_projection(&parser, out);
    return parser_finish(&parser, "ProjectionExpression");
}

void projection_apply(const struct projection *projection, bytes_t attributes, struct buffer *out)
{
    path_tree_project(&projection->paths, (struct value){VALUE_M, attributes}, out);
}

const struct branch *projection_paths(const struct projection *projection)
{
    return &projection->paths;
}
