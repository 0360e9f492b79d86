#include "item/expression/placeholders.h"

#include <stdlib.h>

#include "item/ascii.h"
#include "item/value_json.h"

enum {
    KEY_SIZE_MAX = 255,
    TOTAL_SIZE_MAX = 2 * 1024 * 1024,
    SHORT_LIST_MAX = 8 /* searched in turn, which is quicker than sorting them */
};

struct placeholder {
    bytes_t key;
    struct value value;
    const struct json *json;
    bool used;
};

/* Names and values together: their keys start differently. */
struct placeholders {
    struct placeholder *list; /* sorted, unless it is short */
    size_t count;
    size_t size;
};

struct family {
    const char *parameter;
    char sigil;
    enum status (*read)(struct scope *, const struct json *, struct value *);
};

static enum status name_from_json(struct scope *scope, const struct json *json, struct value *out)
{
    if (json->type != JSON_NULL)
        TRY(value_json_expect(scope, json, JSON_STRING, "an attribute name"));
    *out = (struct value){VALUE_S, json_text(json)};
    if (out->payload.size == 0)
        return fail(scope, ST_INVALID, "Empty attribute name");
    return item_check_name(scope, out->payload);
}

static const struct family name_family = {"ExpressionAttributeNames", '#', name_from_json};
static const struct family value_family = {"ExpressionAttributeValues", ':', value_from_json};

static enum status check_key(struct scope *scope, const struct family *family, bytes_t key)
{
    if (key.size > KEY_SIZE_MAX)
        return fail(scope, ST_INVALID,
                    "%s contains invalid key: The expression attribute map contains a key that is "
                    "too long; size of key: %zu",
                    family->parameter, key.size);
    if (key.size < 2 || key.data[0] != family->sigil ||
        ascii_span(key, 1, ascii_word_part) < key.size)
        return fail(scope, ST_INVALID, "%s contains invalid key: Syntax error; key: \"%.*s\"",
                    family->parameter, BYTES_ARG(key));
    return ST_OK;
}

static enum status read_family(struct scope *scope, const struct family *family,
                               const struct json *object, struct placeholders *placeholders)
{
    if (!object)
        return ST_OK;
    TRY(value_json_expect(scope, object, JSON_OBJECT, family->parameter));
    if (object->count == 0)
        return fail(scope, ST_INVALID, "%s must not be empty", family->parameter);
    for (size_t i = 0; i < object->count; i++)
        TRY(check_key(scope, family, object->children[i].name));
    for (size_t i = 0; i < object->count; i++) {
        struct placeholder *placeholder = &placeholders->list[placeholders->count++];
        placeholder->json = &object->children[i];
        placeholder->key = placeholder->json->name;
        enum status status = family->read(scope, placeholder->json, &placeholder->value);
        if (status == ST_INVALID)
            return fail(scope, ST_INVALID, "%s contains invalid value: %s for key %.*s",
                        family->parameter, scope->error, BYTES_ARG(placeholder->key));
        TRY(status);
        placeholders->size += placeholder->key.size + value_size(placeholder->value);
        if (placeholders->size > TOTAL_SIZE_MAX)
            return fail(scope, ST_INVALID,
                        "Combined size of ExpressionAttributeNames and ExpressionAttributeValues "
                        "exceeds max size");
    }
    return ST_OK;
}

static int placeholder_order(const void *left, const void *right)
{
    const struct placeholder *a = left, *b = right;
    int order = bytes_compare(a->key, b->key);
    return order ? order : (a->json > b->json) - (a->json < b->json);
}

/* Of two with one key, the later wins, as it does everywhere in a request. */
static void sort_placeholders(struct placeholders *placeholders)
{
    struct placeholder *list = placeholders->list;
    qsort(list, placeholders->count, sizeof *list, placeholder_order);
    size_t kept = 0;
    for (size_t i = 0; i < placeholders->count; i++) {
        kept -= kept > 0 && bytes_equal(list[kept - 1].key, list[i].key);
        list[kept++] = list[i];
    }
    placeholders->count = kept;
}

enum status placeholders_read(struct scope *scope, const struct json *names,
                              const struct json *values, struct placeholders **out)
{
    struct placeholders *placeholders = *out = ARENA_NEW(&scope->arena, struct placeholders, 1);
    size_t count = (names ? names->count : 0) + (values ? values->count : 0);
    placeholders->list = ARENA_NEW(&scope->arena, struct placeholder, count);
    TRY(read_family(scope, &name_family, names, placeholders));
    TRY(read_family(scope, &value_family, values, placeholders));
    if (count > SHORT_LIST_MAX)
        sort_placeholders(placeholders);
    return ST_OK;
}

struct value placeholders_use(struct placeholders *placeholders, bytes_t key)
{
    struct placeholder *from = placeholders->list, *to = from + placeholders->count;
    if (placeholders->count > SHORT_LIST_MAX) {
        from = bsearch(&key, from, placeholders->count, sizeof *from, bytes_order);
        to = from ? from + 1 : NULL;
    }
    struct value value = {VALUE_NONE};
    for (; from != to; from++) {
        if (bytes_equal(from->key, key)) {
            from->used = true;
            value = from->value;
        }
    }
    return value;
}

static enum status check_family_used(struct scope *scope, const struct family *family,
                                     const struct placeholders *placeholders)
{
    struct buffer keys = {.arena = &scope->arena};
    for (size_t i = 0; i < placeholders->count; i++) {
        const struct placeholder *placeholder = &placeholders->list[i];
        if (!placeholder->used && placeholder->key.data[0] == family->sigil)
            buffer_printf(&keys, "%s%.*s", keys.size ? ", " : "", BYTES_ARG(placeholder->key));
    }
    if (keys.size == 0)
        return ST_OK;
    return fail(scope, ST_INVALID, "Value provided in %s unused in expressions: keys: {%s}",
                family->parameter, buffer_text(&keys));
}

enum status placeholders_check_used(struct scope *scope, const struct placeholders *placeholders)
{
    TRY(check_family_used(scope, &name_family, placeholders));
    return check_family_used(scope, &value_family, placeholders);
}
