#include "api/dynamodb/tables/key_definition.h"

#include "api/dynamodb/request/keys.h"
#include "base/json_write.h"

enum {
    KEY_NAME_LENGTH_MAX = 255,
    DEFINITIONS_MAX = 256 /* more than a table and all its indexes can use */
};

static void check_elements(const struct param *list, const char *member, const char *const *choices)
{
    for (size_t i = 0; i < json_count(list->json); i++) {
        struct param element = param_at(list, i, JSON_OBJECT);
        struct param name = param_need(&element, "AttributeName", JSON_STRING);
        param_length(&name, 1, KEY_NAME_LENGTH_MAX);
        struct param choice = param_need(&element, member, JSON_STRING);
        (void)param_choice(&choice, choices, 0);
    }
}

const struct json *attribute_definitions_check(const struct param *list)
{
    static const char *const types[] = {"B", "N", "S", NULL};
    param_length(list, 0, DEFINITIONS_MAX);
    check_elements(list, "AttributeType", types);
    return list->json;
}

const struct json *key_definition_check(const struct param *owner, bool several_attributes)
{
    static const char *const roles[] = {"HASH", "RANGE", NULL};
    struct param list = param_need(owner, "KeySchema", JSON_ARRAY);
    param_length(&list, 1, several_attributes ? KEY_ATTRIBUTES_MAX : 2);
    check_elements(&list, "KeyType", roles);
    return list.json;
}

static bytes_t name_at(const struct json *list, size_t index)
{
    return json_text(json_get(&list->children[index], "AttributeName"));
}

enum value_type attribute_definitions_find(const struct json *definitions, bytes_t name)
{
    for (size_t i = 0; i < json_count(definitions); i++) {
        if (bytes_equal(name_at(definitions, i), name))
            return value_type_named(
                json_text(json_get(&definitions->children[i], "AttributeType")));
    }
    return VALUE_NONE;
}

static bool names_repeat(struct arena *arena, const struct json *list)
{
    bytes_t *names = ARENA_NEW(arena, bytes_t, json_count(list));
    for (size_t i = 0; i < json_count(list); i++)
        names[i] = name_at(list, i);
    return keys_repeat(names, json_count(list));
}

enum status attribute_definitions_distinct(struct scope *scope, const struct json *definitions)
{
    if (names_repeat(&scope->arena, definitions))
        return fail(scope, ST_INVALID,
                    INVALID_PARAMETER "Cannot have two attributes with the same name");
    return ST_OK;
}

static const char *list_names(struct arena *arena, const struct json *list)
{
    struct buffer names = {.arena = arena};
    for (size_t i = 0; i < json_count(list); i++)
        buffer_printf(&names, "%s%.*s", i ? ", " : "", BYTES_ARG(name_at(list, i)));
    return buffer_text(&names);
}

static bool is_hash(const struct json *list, size_t index)
{
    return bytes_equal(json_text(json_get(&list->children[index], "KeyType")), BYTES("HASH"));
}

static enum status read_roles(struct scope *scope, const struct json *list, bool several_attributes,
                              struct key_schema *key)
{
    while (key->partition_count < key->count && is_hash(list, key->partition_count))
        key->partition_count++;
    if (key->partition_count == 0)
        return fail(scope, ST_INVALID,
                    "Invalid KeySchema: The first KeySchemaElement is not a HASH key type");
    if (key->partition_count > 1 && !several_attributes)
        return fail(scope, ST_INVALID,
                    "Invalid KeySchema: The second KeySchemaElement is not a RANGE key type");
    for (size_t i = key->partition_count; i < key->count; i++) {
        if (is_hash(list, i))
            return fail(scope, ST_INVALID,
                        "Invalid KeySchema: All HASH key attributes must precede RANGE key "
                        "attributes");
    }
    if (GREATEST(key->partition_count, key->count - key->partition_count) > CLEAVE_KEY_PARTS_MAX)
        return fail(scope, ST_INVALID,
                    "Invalid KeySchema: A key may have at most %d HASH and %d RANGE attributes",
                    CLEAVE_KEY_PARTS_MAX, CLEAVE_KEY_PARTS_MAX);
    return ST_OK;
}

enum status key_definition_read(struct scope *scope, const struct json *list,
                                const struct json *definitions, bool several_attributes,
                                struct key_schema *out)
{
    *out = (struct key_schema){.count = list->count};
    for (size_t i = 0; i < list->count; i++) {
        bytes_t name = name_at(list, i);
        out->attributes[i] =
            (struct key_attribute){name, attribute_definitions_find(definitions, name)};
        if (out->attributes[i].type == VALUE_NONE)
            return fail(scope, ST_INVALID,
                        INVALID_PARAMETER
                        "Some index key attributes are not defined in "
                        "AttributeDefinitions. Keys: [%s], AttributeDefinitions: [%s]",
                        list_names(&scope->arena, list), list_names(&scope->arena, definitions));
    }
    if (names_repeat(&scope->arena, list))
        return fail(scope, ST_INVALID,
                    "Both the Hash Key and the Range Key element in the KeySchema have the same "
                    "name");
    return read_roles(scope, list, several_attributes, out);
}

void key_definition_put(struct buffer *out, const struct key_schema *key)
{
    json_put_open(out, "KeySchema", '[');
    for (size_t i = 0; i < key->count; i++) {
        json_open(out, '{');
        json_put_string(out, "AttributeName", key->attributes[i].name);
        json_put_text(out, "KeyType", i < key->partition_count ? "HASH" : "RANGE");
        json_close(out, '}');
    }
    json_close(out, ']');
}
