/* Reads the small parts of a statement: names, paths and types. */
#include "item/partiql/term.h"

struct term *reader_reject(struct reader *reader, const char *detail)
{
    scope_explain(reader->scope, NOT_WELL_FORMED "%s", detail);
    return NULL;
}

bool reader_expect(struct reader *reader, const char *word)
{
    return reader_accept(reader, word) ||
           reader_reject(reader, arena_printf(&reader->scope->arena, "Expected %s", word));
}

bool reader_at_name(const struct reader *reader)
{
    return reader->next->kind == LEXEME_QUOTED_NAME ||
           (reader->next->kind == LEXEME_WORD && !lexeme_is_keyword(reader->next));
}

bool reader_name(struct reader *reader, bytes_t *out)
{
    *out = lexeme_content(&reader->scope->arena, reader->next++);
    if (out->size == 0)
        scope_explain(reader->scope, "Path component cannot be an empty string");
    return out->size > 0;
}

/* Reads what is in brackets: an index, or a name as a string. */
static bool read_subscript(struct reader *reader, struct step *out)
{
    if (reader->next->kind == LEXEME_STRING)
        return reader_name(reader, &out->name);
    if (reader->next->kind != LEXEME_NUMBER)
        return reader_reject(reader, "Invalid path component, expecting either an index or a name");
    return step_of_index(reader->scope, reader->next++->text, out) == ST_OK;
}

bool reader_path(struct reader *reader, struct path *out)
{
    *out = (struct path){0};
    for (bool subscript = false;;) {
        struct step *step = ARENA_PUSH(&reader->scope->arena, out->steps, out->length);
        if (!subscript && !reader_at_name(reader))
            return reader_reject(reader, out->length > 1 ? "Invalid path dot component"
                                                         : "Expected identifier for simple path");
        if (subscript ? !read_subscript(reader, step) || !reader_expect(reader, "]")
                      : !reader_name(reader, &step->name))
            return false;
        subscript = reader_accept(reader, "[");
        if (!subscript && !reader_accept(reader, "."))
            return path_check_length(reader->scope, out) == ST_OK;
    }
}

/* An item has one type of number and one of string, so all of SQL's names for them mean those. */
bool reader_types(struct reader *reader, unsigned *out)
{
    static const struct {
        const char *name;
        unsigned types;
        const char *suffix;
    } names[] = {
        {.name = "MISSING", .types = TYPE_BIT(NONE)},
        {.name = "NULL", .types = TYPE_BIT(NULL)},
        {.name = "BOOL", .types = TYPE_BIT(BOOL)},
        {.name = "BOOLEAN", .types = TYPE_BIT(BOOL)},
        {.name = "STRING", .types = TYPE_BIT(S)},
        {.name = "VARCHAR", .types = TYPE_BIT(S)},
        {.name = "CHAR", .types = TYPE_BIT(S)},
        {.name = "CHARACTER", .types = TYPE_BIT(S), .suffix = "VARYING"},
        {.name = "DECIMAL", .types = TYPE_BIT(N)},
        {.name = "NUMERIC", .types = TYPE_BIT(N)},
        {.name = "NUMBER", .types = TYPE_BIT(N)},
        {.name = "INT", .types = TYPE_BIT(N)},
        {.name = "INTEGER", .types = TYPE_BIT(N)},
        {.name = "INT4", .types = TYPE_BIT(N)},
        {.name = "INT8", .types = TYPE_BIT(N)},
        {.name = "SMALLINT", .types = TYPE_BIT(N)},
        {.name = "BIGINT", .types = TYPE_BIT(N)},
        {.name = "FLOAT", .types = TYPE_BIT(N)},
        {.name = "REAL", .types = TYPE_BIT(N)},
        {.name = "DOUBLE", .types = TYPE_BIT(N), .suffix = "PRECISION"},
        {.name = "BLOB", .types = TYPE_BIT(B)},
        {.name = "LIST", .types = TYPE_BIT(L)},
        {.name = "TUPLE", .types = TYPE_BIT(M)},
        {.name = "STRUCT", .types = TYPE_BIT(M)},
        {.name = "BAG", .types = TYPE_BIT(SS) | TYPE_BIT(NS) | TYPE_BIT(BS)},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!reader_accept(reader, names[i].name))
            continue;
        if (names[i].suffix)
            reader_accept(reader, names[i].suffix);
        *out = names[i].types;
        return true;
    }
    return reader_reject(reader, "Expected type name");
}
