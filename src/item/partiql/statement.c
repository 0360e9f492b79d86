/* Reads a statement's clauses and, once all of it is known to be well formed, translates them. */
#include "item/partiql.h"

#include "item/number.h"
#include "item/partiql/columns.h"
#include "item/partiql/translate.h"
#include "item/utf8.h"
#include "item/value_json.h"

#define LEFT_OVER "Unexpected token after expression"

struct change {
    struct path target;
    const struct term *term; /* NULL for REMOVE */
};

struct column {
    const struct term *term;
    bool descending;
};

struct columns {
    struct column *list;
    size_t count;
};

/* The clauses that wait to be translated. The rest goes straight into `statement`. */
struct draft {
    struct reader reader;
    struct partiql_statement *statement;
    struct columns selected, order;
    struct change *changes;
    size_t change_count;
    const struct term *where, *limit, *item;
};

static enum status status_of(bool succeeded)
{
    return succeeded ? ST_OK : ST_INVALID;
}

static enum status reject(struct draft *draft, const char *detail)
{
    return status_of(reader_reject(&draft->reader, detail));
}

static enum status expect(struct draft *draft, const char *word)
{
    return status_of(reader_expect(&draft->reader, word));
}

static enum status read_term(struct draft *draft, const struct term **out)
{
    *out = reader_term(&draft->reader);
    return status_of(*out);
}

/* Reads the clause that `keyword` starts, if it is there. */
static enum status read_optional(struct draft *draft, const char *keyword, const struct term **out)
{
    return reader_accept(&draft->reader, keyword) ? read_term(draft, out) : ST_OK;
}

static enum status check_no_alias(struct draft *draft)
{
    if (!reader_at(&draft->reader, "AS") && !reader_at_name(&draft->reader))
        return ST_OK;
    return fail(draft->reader.scope, ST_INVALID, "Aliasing is not supported");
}

static enum status read_table(struct draft *draft)
{
    struct reader *reader = &draft->reader;
    struct partiql_statement *statement = draft->statement;
    bool reads = statement->verb == PARTIQL_SELECT || statement->verb == PARTIQL_EXISTS;
    if (reads && !reader_at_name(reader))
        return reject(draft, "Unexpected term");
    struct path path;
    TRY(status_of(reader_path(reader, &path)));
    if (path.length > 2)
        return fail(reader->scope, ST_INVALID,
                    "A path may contain at most 2 components in the FROM clause");
    if (path.length == 2 && step_is_index(path.steps[1]))
        return reject(draft, "Expected the name of an index");
    if (path.length == 2 && !reads)
        return fail(reader->scope, ST_INVALID, "This operation is not supported on an index");
    statement->table = path.steps[0].name;
    statement->index = path.length == 2 ? path.steps[1].name : BYTES("");
    return statement->verb == PARTIQL_INSERT ? ST_OK : check_no_alias(draft);
}

static enum status read_columns(struct draft *draft, struct columns *columns)
{
    struct reader *reader = &draft->reader;
    do {
        struct column *column = ARENA_PUSH(&reader->scope->arena, columns->list, columns->count);
        TRY(read_term(draft, &column->term));
        if (columns == &draft->order && !reader_accept(reader, "ASC"))
            column->descending = reader_accept(reader, "DESC");
    } while (reader_accept(reader, ","));
    return ST_OK;
}

/* Reads what follows the word SELECT, up to ORDER BY. */
static enum status read_selection(struct draft *draft)
{
    if (!reader_accept(&draft->reader, "*")) {
        TRY(read_columns(draft, &draft->selected));
        TRY(check_no_alias(draft));
    }
    TRY(expect(draft, "FROM"));
    TRY(read_table(draft));
    return read_optional(draft, "WHERE", &draft->where);
}

static enum status read_select(struct draft *draft)
{
    TRY(read_selection(draft));
    if (reader_accept(&draft->reader, "ORDER")) {
        TRY(expect(draft, "BY"));
        TRY(read_columns(draft, &draft->order));
    }
    return read_optional(draft, "LIMIT", &draft->limit);
}

static enum status read_explain(struct draft *draft)
{
    bool analyze = reader_accept(&draft->reader, "ANALYZE");
    draft->statement->explain = analyze ? PARTIQL_EXPLAIN_ANALYZE : PARTIQL_EXPLAIN;
    TRY(expect(draft, "SELECT"));
    return read_select(draft);
}

static enum status read_exists(struct draft *draft)
{
    TRY(expect(draft, "("));
    TRY(expect(draft, "SELECT"));
    TRY(read_selection(draft));
    return expect(draft, ")");
}

static enum status read_insert(struct draft *draft)
{
    TRY(expect(draft, "INTO"));
    TRY(read_table(draft));
    if (reader_at_name(&draft->reader))
        return reject(draft, LEFT_OVER);
    TRY(expect(draft, "VALUE"));
    return read_term(draft, &draft->item);
}

static enum status read_returning(struct draft *draft)
{
    struct reader *reader = &draft->reader;
    if (!reader_accept(reader, "RETURNING"))
        return ST_OK;
    bool modified = reader_accept(reader, "MODIFIED");
    TRY(modified ? ST_OK : expect(draft, "ALL"));
    bool after = reader_accept(reader, "NEW");
    TRY(after ? ST_OK : expect(draft, "OLD"));
    TRY(expect(draft, "*"));
    if (draft->statement->verb == PARTIQL_DELETE && (modified || after))
        return fail(reader->scope, ST_INVALID,
                    "Invalid returning clause: RETURNING %s %s *. Only RETURNING ALL OLD * is "
                    "allowed in DELETE statements.",
                    modified ? "MODIFIED" : "ALL", after ? "NEW" : "OLD");
    draft->statement->returning =
        (modified ? PARTIQL_RETURN_MODIFIED_OLD : PARTIQL_RETURN_ALL_OLD) + after;
    return ST_OK;
}

static enum status read_changes(struct draft *draft)
{
    struct reader *reader = &draft->reader;
    for (bool sets; (sets = reader_accept(reader, "SET")) || reader_accept(reader, "REMOVE");) {
        do {
            struct change *change =
                ARENA_PUSH(&reader->scope->arena, draft->changes, draft->change_count);
            TRY(status_of(reader_path(reader, &change->target)));
            if (sets) {
                TRY(expect(draft, "="));
                TRY(read_term(draft, &change->term));
            }
        } while (reader_accept(reader, ","));
    }
    return draft->change_count > 0 ? ST_OK : reject(draft, "Expected SET or REMOVE");
}

static enum status read_update(struct draft *draft)
{
    TRY(read_table(draft));
    TRY(read_changes(draft));
    TRY(read_optional(draft, "WHERE", &draft->where));
    return read_returning(draft);
}

static enum status read_update_from(struct draft *draft)
{
    TRY(read_table(draft));
    TRY(read_optional(draft, "WHERE", &draft->where));
    TRY(read_changes(draft));
    return read_returning(draft);
}

static enum status read_delete(struct draft *draft)
{
    TRY(expect(draft, "FROM"));
    TRY(read_table(draft));
    TRY(read_optional(draft, "WHERE", &draft->where));
    return read_returning(draft);
}

static enum status read_statement(struct draft *draft)
{
    static const struct {
        const char *keyword;
        enum partiql_verb verb;
        enum status (*read)(struct draft *);
    } forms[] = {
        {"SELECT", PARTIQL_SELECT, read_select},   {"INSERT", PARTIQL_INSERT, read_insert},
        {"UPDATE", PARTIQL_UPDATE, read_update},   {"DELETE", PARTIQL_DELETE, read_delete},
        {"EXISTS", PARTIQL_EXISTS, read_exists},   {"FROM", PARTIQL_UPDATE, read_update_from},
        {"EXPLAIN", PARTIQL_SELECT, read_explain},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!reader_accept(&draft->reader, forms[i].keyword))
            continue;
        draft->statement->verb = forms[i].verb;
        TRY(forms[i].read(draft));
        reader_accept(&draft->reader, ";");
        return draft->reader.next->kind == LEXEME_END ? ST_OK : reject(draft, LEFT_OVER);
    }
    return reject(draft, "Expected data manipulation");
}

static enum status translate_columns(const struct reader *reader, struct columns columns,
                                     const struct partiql_column **out, size_t *count)
{
    struct arena *arena = &reader->scope->arena;
    struct partiql_column *list = ARENA_NEW(arena, struct partiql_column, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        const struct term *term = columns.list[i].term;
        if (term->kind != TERM_PATH)
            return term_refuse(reader, term, "Unexpected path component");
        list[i] = column_of(arena, &term->path);
        list[i].descending = columns.list[i].descending;
    }
    *out = list;
    *count = columns.count;
    return ST_OK;
}

static enum status translate_where(const struct reader *reader, const struct term *term,
                                   struct partiql_statement *out)
{
    TRY(term_to_condition(reader, term, &out->where));
    const struct branch *root = &out->where->paths;
    bytes_t *names = ARENA_NEW(&reader->scope->arena, bytes_t, root->count);
    for (size_t i = 0; i < root->count; i++)
        names[i] = root->children[i].step.name;
    out->where_attributes = names;
    out->where_attribute_count = root->count;
    return ST_OK;
}

static enum status translate_limit(const struct reader *reader, const struct term *term,
                                   uint64_t *out)
{
    struct value value = {VALUE_NONE};
    if (term_is_constant(term))
        TRY(term_to_value(reader, term, &value));
    struct buffer text = {.arena = &reader->scope->arena};
    if (value.type == VALUE_N)
        number_to_text(value.payload, &text);
    if (bytes_to_number(buffer_bytes(&text), INT64_MAX, out))
        return ST_OK;
    return term_refuse(reader, term, "LIMIT must be a whole number that is not negative");
}

static enum status translate_changes(const struct draft *draft)
{
    struct scope *scope = draft->reader.scope;
    struct action *actions = ARENA_NEW(&scope->arena, struct action, draft->change_count);
    for (size_t i = 0; i < draft->change_count; i++) {
        actions[i] = (struct action){.kind = ACTION_REMOVE, .target = draft->changes[i].target};
        if (draft->changes[i].term)
            TRY(term_to_action(&draft->reader, draft->changes[i].term, &actions[i]));
    }
    struct update *update;
    TRY(update_make(scope, actions, draft->change_count, &update));
    draft->statement->update = update;
    return ST_OK;
}

static enum status translate(const struct draft *draft)
{
    const struct reader *reader = &draft->reader;
    struct partiql_statement *out = draft->statement;
    TRY(translate_columns(reader, draft->selected, &out->columns, &out->column_count));
    if (out->column_count > 0)
        TRY(shape_make(reader->scope, out->columns, out->column_count, &out->shape));
    if (draft->item)
        TRY(term_to_item(reader, draft->item, &out->item));
    if (draft->changes)
        TRY(translate_changes(draft));
    if (draft->where)
        TRY(translate_where(reader, draft->where, out));
    if (draft->order.count > PARTIQL_ORDER_COLUMNS_MAX)
        return fail(reader->scope, ST_INVALID, "ORDER BY names %zu paths, but the limit is %d",
                    draft->order.count, PARTIQL_ORDER_COLUMNS_MAX);
    TRY(translate_columns(reader, draft->order, &out->order, &out->order_count));
    return draft->limit ? translate_limit(reader, draft->limit, &out->limit) : ST_OK;
}

static enum status read_parameters(struct reader *reader, const struct json *array)
{
    struct scope *scope = reader->scope;
    if (array)
        TRY(value_json_expect(scope, array, JSON_ARRAY, "Parameters"));
    size_t count = 0;
    for (const struct lexeme *lexeme = reader->next; lexeme->kind != LEXEME_END; lexeme++)
        count += lexeme->text.data[0] == '?';
    if (count != (array ? array->count : 0))
        return fail(scope, ST_INVALID,
                    "Number of parameters in request and statement don't match.");
    struct parameter *parameters = ARENA_NEW(&scope->arena, struct parameter, count);
    for (size_t i = 0; i < count; i++) {
        parameters[i].json = &array->children[i];
        TRY(value_from_json(scope, parameters[i].json, &parameters[i].value));
    }
    reader->parameters = parameters;
    return ST_OK;
}

static enum status check_length(struct scope *scope, bytes_t text)
{
    bool too_long = text.size > PARTIQL_LENGTH_MAX && utf8_utf16_length(text) > PARTIQL_LENGTH_MAX;
    if (text.size > 0 && !too_long)
        return ST_OK;
    return fail(scope, ST_INVALID,
                "1 validation error detected: Value at 'statement' failed to satisfy constraint: "
                "Member must have length %s than or equal to %d",
                too_long ? "less" : "greater", too_long ? PARTIQL_LENGTH_MAX : 1);
}

enum status partiql_parse(struct scope *scope, bytes_t text, const struct json *parameters,
                          struct partiql_statement *out)
{
    *out = (struct partiql_statement){.limit = PARTIQL_NO_LIMIT};
    struct draft draft = {.reader = {.scope = scope, .text = text}, .statement = out};
    TRY(check_length(scope, text));
    TRY(lexemes_of(scope, text, &draft.reader.next));
    TRY(read_parameters(&draft.reader, parameters));
    TRY(read_statement(&draft));
    return translate(&draft);
}
