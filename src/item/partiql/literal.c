/* Literals are recast as the JSON of AttributeValues, so that one piece of code checks and encodes
 * every value. */
#include "item/partiql/translate.h"

#include "item/value_json.h"

enum {
    SHOWN_NAME_SIZE_MAX = 255
};

/* Where a part lies in an attribute's value, for messages. NULL is the value itself. */
struct trail {
    const struct trail *outer;
    struct step step;
};

static void append_trail(struct buffer *out, const struct trail *trail)
{
    if (!trail) {
        buffer_append(out, BYTES("root"));
        return;
    }
    append_trail(out, trail->outer);
    bytes_t name = trail->step.name;
    if (step_is_index(trail->step))
        buffer_printf(out, "[%zu]", trail->step.index);
    else
        buffer_printf(out, ".%.*s", (int)LEAST(name.size, SHOWN_NAME_SIZE_MAX), name.data);
}

static const char *describe(struct arena *arena, const struct trail *trail)
{
    struct buffer text = {.arena = arena};
    append_trail(&text, trail);
    return buffer_text(&text);
}

static enum status refuse_part(const struct reader *reader, const struct term *term,
                               const struct trail *trail)
{
    return term_refuse(reader, term, "Unsupported data type: %.*s under key %s",
                       BYTES_ARG(term->lexeme->text), describe(&reader->scope->arena, trail));
}

static enum status check_number(struct scope *scope, bytes_t text, const struct trail *trail,
                                struct value *out)
{
    if (value_from_text(scope, VALUE_N, text, out) == ST_OK)
        return ST_OK;
    return fail(scope, ST_INVALID, "%s under %s", scope->error, describe(&scope->arena, trail));
}

/* The type of a set's member or a map's name, and its text in JSON. VALUE_NONE if it has no text.
 */
static enum value_type text_of(const struct term *term, bytes_t *out)
{
    if (term->kind == TERM_NUMBER || term->kind == TERM_STRING) {
        *out = term->text;
        return term->kind == TERM_NUMBER ? VALUE_N : VALUE_S;
    }
    if (term->kind != TERM_PARAMETER || !value_type_ordered(term->parameter->value.type))
        return VALUE_NONE;
    enum value_type type = term->parameter->value.type;
    *out = json_text(json_get(term->parameter->json, value_type_name(type)));
    return type;
}

static struct json *make_children(struct arena *arena, struct json *parent, enum json_type type,
                                  size_t count)
{
    struct json *children = ARENA_NEW(arena, struct json, count);
    parent->type = type;
    parent->count = (uint32_t)count;
    parent->children = children;
    return children;
}

/* Makes `out` an AttributeValue of this type, and returns its content, which is yet to be set. */
static struct json *make_typed(struct arena *arena, struct json *out, enum value_type type,
                               enum json_type shape)
{
    struct json *content = make_children(arena, out, JSON_OBJECT, 1);
    content->name = bytes_of(value_type_name(type));
    content->type = shape;
    return content;
}

static enum status recast(const struct reader *reader, const struct term *term,
                          const struct trail *trail, size_t depth, struct json *out);

static enum status recast_bag(const struct reader *reader, const struct term *bag,
                              const struct trail *trail, struct json *out)
{
    struct scope *scope = reader->scope;
    if (bag->count == 0)
        return fail(scope, ST_INVALID, "Empty bags are not supported");
    bytes_t text;
    enum value_type type = text_of(bag->first, &text);
    struct json *set = make_typed(&scope->arena, out, VALUE_SS + type - VALUE_S, JSON_ARRAY);
    struct json *member = make_children(&scope->arena, set, JSON_ARRAY, bag->count);
    for (const struct term *part = bag->first; part; part = part->next, member++) {
        if (type == VALUE_NONE || text_of(part, &member->string) != type)
            return term_refuse(reader, part,
                               "A set must hold only strings, only numbers or only binary values");
        member->type = JSON_STRING;
        if (type == VALUE_N)
            TRY(check_number(scope, member->string, trail, &(struct value){0}));
    }
    return ST_OK;
}

/* `depth` is that of the parts. An item's own attributes, at depth 1, each start a trail. */
static enum status recast_parts(const struct reader *reader, const struct term *whole,
                                const struct trail *outer, size_t depth, struct json *out)
{
    bool named = whole->kind == TERM_TUPLE;
    struct json *child = make_children(&reader->scope->arena, out, named ? JSON_OBJECT : JSON_ARRAY,
                                       whole->count / (named ? 2 : 1));
    struct trail trail = {.outer = outer};
    for (const struct term *part = whole->first; part; part = part->next, child++) {
        if (named) {
            if (text_of(part, &child->name) != VALUE_S)
                return term_refuse(reader, part,
                                   "A name in a tuple must be a string in single quotes");
            trail.step.name = child->name;
            part = part->next;
        }
        TRY(recast(reader, part, depth > 1 ? &trail : NULL, depth, child));
        trail.step.index++;
    }
    return ST_OK;
}

/* Keeps the name that `out` has. */
static enum status recast(const struct reader *reader, const struct term *term,
                          const struct trail *trail, size_t depth, struct json *out)
{
    struct arena *arena = &reader->scope->arena;
    if (depth > ITEM_DEPTH_MAX)
        return fail(reader->scope, ST_INVALID, ITEM_TOO_DEEP);
    switch (term->kind) {
    case TERM_NUMBER:
        make_typed(arena, out, VALUE_N, JSON_STRING)->string = term->text;
        return check_number(reader->scope, term->text, trail, &(struct value){0});
    case TERM_STRING:
        make_typed(arena, out, VALUE_S, JSON_STRING)->string = term->text;
        return ST_OK;
    case TERM_BOOLEAN:
        make_typed(arena, out, VALUE_BOOL, JSON_BOOLEAN)->boolean = term->boolean;
        return ST_OK;
    case TERM_NULL:
        make_typed(arena, out, VALUE_NULL, JSON_BOOLEAN)->boolean = true;
        return ST_OK;
    case TERM_PARAMETER:
        out->type = JSON_OBJECT;
        out->count = term->parameter->json->count;
        out->children = term->parameter->json->children;
        return ST_OK;
    case TERM_BAG:
        return recast_bag(reader, term, trail, out);
    case TERM_LIST:
    case TERM_TUPLE:
        out = make_typed(arena, out, term->kind == TERM_LIST ? VALUE_L : VALUE_M, JSON_NULL);
        return recast_parts(reader, term, trail, depth + 1, out);
    default:
        return refuse_part(reader, term, trail);
    }
}

enum status term_to_value(const struct reader *reader, const struct term *term, struct value *out)
{
    if (term->kind == TERM_NUMBER)
        return check_number(reader->scope, term->text, NULL, out);
    if (term->kind == TERM_PARAMETER || term->kind == TERM_STRING) {
        *out = term->kind == TERM_STRING ? (struct value){VALUE_S, term->text}
                                         : term->parameter->value;
        return ST_OK;
    }
    struct json json = {0};
    TRY(recast(reader, term, NULL, 1, &json));
    return value_from_json(reader->scope, &json, out);
}

enum status term_to_item(const struct reader *reader, const struct term *term, struct item *out)
{
    if (term->kind == TERM_PARAMETER && term->parameter->value.type == VALUE_M) {
        *out = item_of(term->parameter->value.payload);
        return ST_OK;
    }
    if (term->kind != TERM_TUPLE)
        return term_refuse(reader, term, "The value to insert must be a tuple");
    struct json json = {0};
    TRY(recast_parts(reader, term, NULL, 1, &json));
    return item_from_json(reader->scope, &json, out);
}
