#include "base/json.h"

static void *allocate(void *arena, size_t size)
{
    return arena_alloc(arena, size);
}

enum status json_parse(struct scope *scope, bytes_t text, const struct json **out)
{
    if (text.size == 0)
        return fail(scope, ST_MALFORMED, "Malformed JSON: the text is empty");
    struct json *root = arena_alloc(&scope->arena, sizeof *root);
    bool too_deep;
    const char *error =
        json_build_tree(text, (struct json_allocator){allocate, &scope->arena}, root, &too_deep);
    if (too_deep)
        return fail(scope, ST_INVALID,
                    "Nesting Levels have exceeded supported limits: JSON may nest %d deep",
                    JSON_DEPTH_MAX);
    if (error)
        return fail(scope, ST_MALFORMED, "Malformed JSON: %s", error);
    *out = root;
    return ST_OK;
}

const struct json *json_find(const struct json *object, bytes_t name)
{
    if (!object || object->type != JSON_OBJECT)
        return NULL;
    for (size_t i = object->count; i-- > 0;) {
        const struct json *member = &object->children[i];
        if (bytes_equal(member->name, name))
            return member->type == JSON_NULL ? NULL : member;
    }
    return NULL;
}

bytes_t json_text(const struct json *value)
{
    return value && value->type == JSON_STRING ? value->string : BYTES("");
}

uint64_t json_unsigned(const struct json *value)
{
    bool fits = value && (value->type == JSON_UNSIGNED ||
                          (value->type == JSON_INTEGER && value->integer >= 0));
    return fits ? (uint64_t)value->integer : 0;
}

bool json_true(const struct json *value)
{
    return value && value->type == JSON_BOOLEAN && value->boolean;
}

size_t json_count(const struct json *value)
{
    return value ? value->count : 0;
}

const char *json_type_name(enum json_type type)
{
    static const char *const names[] = {
        [JSON_NULL] = "null",
        [JSON_BOOLEAN] = "a boolean",
        [JSON_INTEGER] = "an integer",
        [JSON_UNSIGNED] = "too large an integer",
        [JSON_REAL] = "a decimal number",
        [JSON_STRING] = "a string",
        [JSON_ARRAY] = "a list",
        [JSON_OBJECT] = "an object",
    };
    return names[type];
}
