#include "api/dynamodb/request/param.h"

#include <inttypes.h>

#include "base/json_write.h"
#include "item/ascii.h"
#include "item/utf8.h"
#include "item/value_json.h"

enum {
    FAULTS_MAX = 20, /* that one message lists */
    QUOTED_SIZE_MAX = 4096,
    NAME_LENGTH_MIN = 3,
    NAME_LENGTH_MAX = 255
};

#define NOT_NULL "Member must not be null"

static void append_quoted(struct buffer *out, bytes_t text)
{
    buffer_printf(out, "%.*s", (int)LEAST(text.size, QUOTED_SIZE_MAX), text.data);
}

/* As in "keySchema.1.member.keyType". */
static void append_path(struct buffer *out, const struct param *param)
{
    const struct param *parent = param->parent;
    if (parent->parent) {
        append_path(out, parent);
        buffer_append_byte(out, '.');
    }
    if (param->name) {
        buffer_printf(out, "%c%s", ascii_lower(param->name[0]), param->name + 1);
        return;
    }
    if (parent->json->type == JSON_ARRAY)
        buffer_printf(out, "%td", param->element - parent->json->children + 1);
    else
        append_quoted(out, param->element->name);
    buffer_append(out, BYTES(".member"));
}

/* DynamoDB shows a structure as Java prints it, with the name of its class. */
static const char *element_class(const char *list_name)
{
    static const char *const classes[][2] = {
        {"KeySchema", "KeySchemaElement"},
        {"AttributeDefinitions", "AttributeDefinition"},
    };
    for (size_t i = 0; list_name && i < COUNT_OF(classes); i++) {
        if (strcmp(list_name, classes[i][0]) == 0)
            return classes[i][1];
    }
    return NULL;
}

static void append_value(struct buffer *out, const struct json *value, const char *class,
                         size_t size_limit)
{
    if (value->type == JSON_STRING) {
        append_quoted(out, value->string);
        return;
    }
    if (value->type != JSON_ARRAY && value->type != JSON_OBJECT) {
        struct buffer scalar = {.arena = out->arena};
        json_write_tree(&scalar, value);
        buffer_append(out, buffer_bytes(&scalar));
        return;
    }
    bool list = value->type == JSON_ARRAY;
    const char *brackets = list ? "[]" : class ? "()" : "{}";
    buffer_printf(out, "%s%c", !list && class ? class : "", brackets[0]);
    for (size_t i = 0; i < value->count; i++) {
        bytes_t name = value->children[i].name;
        buffer_append(out, i ? BYTES(", ") : BYTES(""));
        if (out->size > size_limit) {
            buffer_append(out, BYTES("..."));
            break;
        }
        if (!list && class && name.size > 0) {
            buffer_printf(out, "%c", ascii_lower(name.data[0]));
            name = bytes_skip(name, 1);
        }
        if (!list) {
            append_quoted(out, name);
            buffer_append_byte(out, '=');
        }
        append_value(out, &value->children[i], list ? class : NULL, size_limit);
    }
    buffer_append_byte(out, brackets[1]);
}

/* NULL once the message is full. */
static struct buffer *start_fault(struct checks *checks)
{
    if (checks->fault_count == FAULTS_MAX)
        return NULL;
    checks->faults.arena = &checks->scope->arena;
    buffer_append(&checks->faults, checks->fault_count++ ? BYTES("; Value ") : BYTES("Value "));
    return &checks->faults;
}

void param_refuse(const struct param *param, const char *constraint)
{
    struct buffer *out = start_fault(param->checks);
    if (!out)
        return;
    buffer_append(out, param->json ? BYTES("'") : BYTES("null"));
    if (param->json) {
        append_value(out, param->json, element_class(param->name), out->size + QUOTED_SIZE_MAX);
        buffer_append_byte(out, '\'');
    }
    buffer_append(out, BYTES(" at '"));
    append_path(out, param);
    buffer_printf(out, "' failed to satisfy constraint: %s", constraint);
}

void checks_refuse_at(struct checks *checks, const char *path, const char *constraint)
{
    struct buffer *out = start_fault(checks);
    if (out)
        buffer_printf(out, "at '%s' failed to satisfy constraint: %s", path, constraint);
}

enum status checks_verdict(struct checks *checks)
{
    if (checks->malformed)
        return fail(checks->scope, ST_MALFORMED, "%s", checks->malformed);
    if (checks->fault_count == 0)
        return ST_OK;
    return fail(checks->scope, ST_INVALID, "%zu validation error%s detected: %s",
                checks->fault_count, checks->fault_count > 1 ? "s" : "",
                buffer_text(&checks->faults));
}

static void refuse_type(struct param *param, enum json_type type)
{
    struct checks *checks = param->checks;
    if (!checks->malformed) {
        struct buffer path = {.arena = &checks->scope->arena};
        append_path(&path, param);
        (void)value_json_expect(checks->scope, param->json, type, buffer_text(&path));
        checks->malformed = checks->scope->error;
    }
    param->json = NULL;
}

struct param param_get(const struct param *object, const char *name, enum json_type type)
{
    struct param member = {object->checks, json_get(object->json, name), object, name, NULL};
    if (member.json && member.json->type != type)
        refuse_type(&member, type);
    return member;
}

struct param param_need(const struct param *object, const char *name, enum json_type type)
{
    struct param member = param_get(object, name, type);
    if (!member.json && object->json)
        param_refuse(&member, NOT_NULL);
    return member;
}

struct param param_at(const struct param *collection, size_t index, enum json_type type)
{
    const struct json *json = &collection->json->children[index];
    struct param element = {collection->checks, json, collection, NULL, json};
    if (json->type == JSON_NULL) {
        element.json = NULL;
        param_refuse(&element, NOT_NULL);
    } else if (json->type != type) {
        refuse_type(&element, type);
    }
    return element;
}

static void check_bounds(const struct param *param, const char *measure, int64_t actual,
                         int64_t least, int64_t most)
{
    if ((actual >= least && actual <= most) || param->checks->fault_count == FAULTS_MAX)
        return;
    param_refuse(param,
                 arena_printf(&param->checks->scope->arena,
                              "Member must have %s %s than or equal to %" PRId64, measure,
                              actual < least ? "greater" : "less", actual < least ? least : most));
}

void param_length(const struct param *param, size_t least, size_t most)
{
    const struct json *json = param->json;
    if (!json)
        return;
    size_t length = json->type == JSON_STRING ? utf8_utf16_length(json->string) : json->count;
    check_bounds(param, "length", (int64_t)length, (int64_t)least, (int64_t)LEAST(most, INT64_MAX));
}

void param_range(const struct param *integer, int64_t least, int64_t most)
{
    if (integer->json)
        check_bounds(integer, "value", integer->json->integer, least, most);
}

int param_choice(const struct param *string, const char *const *choices, int otherwise)
{
    if (!string->json)
        return otherwise;
    for (int i = 0; choices[i]; i++) {
        if (bytes_equal(string->json->string, bytes_of(choices[i])))
            return i;
    }
    if (string->checks->fault_count == FAULTS_MAX)
        return otherwise;
    struct buffer constraint = {.arena = &string->checks->scope->arena};
    buffer_append(&constraint, BYTES("Member must satisfy enum value set: ["));
    for (int i = 0; choices[i]; i++)
        buffer_printf(&constraint, "%s%s", choices[i], choices[i + 1] ? ", " : "]");
    param_refuse(string, buffer_text(&constraint));
    return otherwise;
}

static bool name_character(char c)
{
    return ascii_word_part(c) || c == '-' || c == '.';
}

void param_resource_name(const struct param *string)
{
    if (!string->json)
        return;
    bytes_t name = string->json->string;
    if (ascii_span(name, 0, name_character) < name.size)
        param_refuse(string, "Member must satisfy regular expression pattern: [a-zA-Z0-9_.-]+");
    else if (name.size >= NAME_LENGTH_MIN && name.size <= NAME_LENGTH_MAX)
        return;
    param_length(string, name.size == 0 ? 1 : NAME_LENGTH_MIN, NAME_LENGTH_MAX);
}

int param_get_choice(const struct param *object, const char *name, const char *const *choices,
                     int otherwise)
{
    struct param string = param_get(object, name, JSON_STRING);
    return param_choice(&string, choices, otherwise);
}

bool param_get_flag(const struct param *object, const char *name)
{
    return json_true(param_get(object, name, JSON_BOOLEAN).json);
}

size_t param_get_limit(const struct param *object, size_t most)
{
    struct param limit = param_get(object, "Limit", JSON_INTEGER);
    param_range(&limit, 1, (int64_t)most);
    return limit.json ? json_unsigned(limit.json) : most;
}
