/* Reads DynamoDB's JSON straight into the binary form, in one pass over the tree. */
#include "item/value_json.h"

#include <assert.h>
#include <stdlib.h>

#include "base/base64.h"
#include "item/number.h"

enum {
    SHORT_SORT_MAX = 24,
    ITEM_FIRST_ROOM = 448 /* most items then never outgrow their buffer */
};

/* A map's entry, or a set's member. */
struct part {
    bytes_t key;
    const struct json *json;
};

static enum status append_value(struct scope *scope, const struct json *json, size_t depth,
                                struct buffer *out);

/* Equal keys keep the document's order. */
static int part_order(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    if (a->key.size > 0 && b->key.size > 0 && a->key.data[0] != b->key.data[0])
        return (uint8_t)a->key.data[0] - (uint8_t)b->key.data[0];
    int order = bytes_compare(a->key, b->key);
    return order ? order : (a->json > b->json) - (a->json < b->json);
}

static void sort_parts(struct part *parts, size_t count)
{
    if (count > SHORT_SORT_MAX) {
        qsort(parts, count, sizeof *parts, part_order);
        return;
    }
    /* For the few attributes of a usual item, qsort would cost more than all the rest. */
    for (size_t i = 1; i < count; i++) {
        struct part part = parts[i];
        size_t at = i;
        for (; at > 0 && part_order(&parts[at - 1], &part) > 0; at--)
            parts[at] = parts[at - 1];
        parts[at] = part;
    }
}

enum status value_json_expect(struct scope *scope, const struct json *json, enum json_type type,
                              const char *what)
{
    if (json->type == type)
        return ST_OK;
    return fail(scope, ST_MALFORMED, "Expected %s for %s, but found %s", json_type_name(type), what,
                json_type_name(json->type));
}

static enum status append_text(struct scope *scope, enum value_type type, bytes_t text,
                               struct buffer *out)
{
    if (type == VALUE_N)
        return number_from_text(scope, text, out);
    if (type == VALUE_S)
        buffer_append(out, text);
    else if (text.size % 4)
        return fail(scope, ST_MALFORMED,
                    "Base64 encoded length is expected a multiple of 4 bytes but found: %zu",
                    text.size);
    else if (!base64_decode(out, text))
        return fail(scope, ST_MALFORMED, "Invalid Base64 character in a binary value");
    return ST_OK;
}

enum status value_from_text(struct scope *scope, enum value_type type, bytes_t text,
                            struct value *out)
{
    assert(value_type_ordered(type));
    *out = (struct value){type, text};
    if (type == VALUE_S)
        return ST_OK;
    struct buffer payload = {.arena = &scope->arena};
    TRY(append_text(scope, type, text, &payload));
    out->payload = buffer_bytes(&payload);
    return ST_OK;
}

static enum status refuse_empty_set(struct scope *scope, enum value_type type)
{
    /* DynamoDB's own grammar and spacing. */
    return fail(scope, ST_INVALID, INVALID_PARAMETER "%s",
                type == VALUE_SS   ? "An string set  may not be empty"
                : type == VALUE_NS ? "An number set  may not be empty"
                                   : "Binary sets should not be empty");
}

static enum status refuse_duplicates(struct scope *scope, enum value_type type,
                                     const struct json *set)
{
    if (type == VALUE_NS)
        return fail(scope, ST_INVALID, "Input collection contains duplicates");
    struct buffer members = {.arena = &scope->arena};
    for (size_t i = 0; i < set->count; i++)
        buffer_printf(&members, "%s%.*s", i ? ", " : "", BYTES_ARG(set->children[i].string));
    return fail(scope, ST_INVALID, INVALID_PARAMETER "Input collection [%s]%s contains duplicates.",
                buffer_text(&members), type == VALUE_BS ? "of type BS" : "");
}

static enum status append_members(struct scope *scope, enum value_type type, const struct json *set,
                                  struct buffer *out)
{
    if (set->count == 0)
        return refuse_empty_set(scope, type);
    enum value_type member_type = value_type_of_members(type);
    struct part *parts = arena_alloc(&scope->arena, set->count * sizeof *parts);
    struct buffer payloads = {.arena = &scope->arena};
    for (size_t i = 0; i < set->count; i++) {
        const struct json *member = &set->children[i];
        size_t start = payloads.size;
        TRY(value_json_expect(scope, member, JSON_STRING, "a member of a set"));
        TRY(append_text(scope, member_type, member->string, &payloads));
        parts[i] = (struct part){{NULL, payloads.size - start}, member};
    }
    /* Only now has the buffer stopped moving. */
    const char *at = buffer_bytes(&payloads).data;
    for (size_t i = 0; i < set->count; at += parts[i++].key.size)
        parts[i].key.data = at;

    sort_parts(parts, set->count);
    for (size_t i = 0; i < set->count; i++) {
        if (i > 0 && bytes_equal(parts[i - 1].key, parts[i].key))
            return refuse_duplicates(scope, type, set);
        value_append(out, (struct value){member_type, parts[i].key});
    }
    return ST_OK;
}

/* `depth` is that of the entries. Of two with one name, the later wins. */
static enum status append_entries(struct scope *scope, const struct json *map, size_t depth,
                                  struct buffer *out)
{
    struct part *parts = arena_alloc(&scope->arena, map->count * sizeof *parts);
    for (size_t i = 0; i < map->count; i++)
        parts[i] = (struct part){map->children[i].name, &map->children[i]};
    sort_parts(parts, map->count);
    for (size_t i = 0; i < map->count; i++) {
        if (i + 1 < map->count && bytes_equal(parts[i].key, parts[i + 1].key))
            continue;
        TRY(item_check_name(scope, parts[i].key));
        value_append_name(out, parts[i].key);
        TRY(append_value(scope, parts[i].json, depth, out));
    }
    return ST_OK;
}

static enum status append_payload(struct scope *scope, enum value_type type,
                                  const struct json *json, size_t depth, struct buffer *out)
{
    switch (type) {
    case VALUE_BOOL:
        buffer_append_byte(out, (char)json->boolean);
        return ST_OK;
    case VALUE_NULL:
        if (json->boolean)
            return ST_OK;
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Null attribute value types must have the value of true");
    case VALUE_SS:
    case VALUE_NS:
    case VALUE_BS:
        return append_members(scope, type, json, out);
    case VALUE_L:
        for (size_t i = 0; i < json->count; i++)
            TRY(append_value(scope, &json->children[i], depth + 1, out));
        return ST_OK;
    case VALUE_M:
        return append_entries(scope, json, depth + 1, out);
    default:
        return append_text(scope, type, json->string, out);
    }
}

/* Finds the one member that names a type. As in DynamoDB, unknown and null members are ignored. */
static enum status find_content(struct scope *scope, const struct json *json, enum value_type *type,
                                const struct json **content)
{
    static const enum json_type shapes[] = {
        [VALUE_S] = JSON_STRING,     [VALUE_N] = JSON_STRING,     [VALUE_B] = JSON_STRING,
        [VALUE_BOOL] = JSON_BOOLEAN, [VALUE_NULL] = JSON_BOOLEAN, [VALUE_SS] = JSON_ARRAY,
        [VALUE_NS] = JSON_ARRAY,     [VALUE_BS] = JSON_ARRAY,     [VALUE_L] = JSON_ARRAY,
        [VALUE_M] = JSON_OBJECT,
    };
    if (json->type != JSON_NULL)
        TRY(value_json_expect(scope, json, JSON_OBJECT, "an AttributeValue"));
    *type = VALUE_NONE;
    for (size_t i = 0; i < json->count; i++) {
        const struct json *member = &json->children[i];
        enum value_type named = value_type_named(member->name);
        if (named == VALUE_NONE || member->type == JSON_NULL)
            continue;
        TRY(value_json_expect(scope, member, shapes[named], member->name.data));
        if (*type != VALUE_NONE && *type != named)
            return fail(scope, ST_INVALID,
                        "Supplied AttributeValue has more than one datatypes set, must contain "
                        "exactly one of the supported datatypes");
        *type = named;
        *content = member;
    }
    if (*type != VALUE_NONE)
        return ST_OK;
    return fail(scope, ST_INVALID,
                "Supplied AttributeValue is empty, must contain exactly one of the supported "
                "datatypes");
}

static enum status append_value(struct scope *scope, const struct json *json, size_t depth,
                                struct buffer *out)
{
    if (depth > ITEM_DEPTH_MAX)
        return fail(scope, ST_INVALID, ITEM_TOO_DEEP);
    enum value_type type;
    const struct json *content = NULL;
    TRY(find_content(scope, json, &type, &content));
    if (type == VALUE_S) {
        value_append(out, (struct value){type, content->string});
        return ST_OK;
    }
    size_t opened = value_open(out, type);
    TRY(append_payload(scope, type, content, depth, out));
    value_close(out, opened);
    return ST_OK;
}

enum status value_from_json(struct scope *scope, const struct json *json, struct value *out)
{
    static const struct json null = {.type = JSON_NULL};
    enum value_type type;
    const struct json *content = NULL;
    TRY(find_content(scope, json ? json : &null, &type, &content));
    if (value_type_ordered(type))
        return value_from_text(scope, type, content->string, out);
    struct buffer payload = {.arena = &scope->arena};
    TRY(append_payload(scope, type, content, 1, &payload));
    *out = (struct value){type, buffer_bytes(&payload)};
    return ST_OK;
}

enum status item_from_json(struct scope *scope, const struct json *json, struct item *out)
{
    TRY(value_json_expect(scope, json, JSON_OBJECT, "an item's attributes"));
    struct buffer attributes = {.arena = &scope->arena};
    buffer_reserve(&attributes, json->count > 2 ? ITEM_FIRST_ROOM : 0);
    TRY(append_entries(scope, json, 1, &attributes));
    *out = item_of(buffer_bytes(&attributes));
    return ST_OK;
}
