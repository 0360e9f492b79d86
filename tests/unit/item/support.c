#include "support.h"

#include <pthread.h>

#include "base/base64.h"
#include "item/number.h"
#include "item/partiql.h"

enum {
    SMALL_STACK_SIZE = 192 * 1024
};

static struct scope storage;
struct scope *const scope = &storage;

int empty_scope(UNUSED_STATE)
{
    arena_free(&scope->arena);
    return 0;
}

const char *repeated(const char *text, size_t count)
{
    struct buffer out = new_buffer();
    while (count--)
        buffer_append(&out, bytes_of(text));
    return buffer_text(&out);
}

const char *numbered(const char *format, const char *separator, size_t count)
{
    struct buffer out = new_buffer();
    for (size_t i = 0; i < count; i++) {
        buffer_append(&out, bytes_of(i ? separator : ""));
        buffer_printf(&out, format, i);
    }
    return buffer_text(&out);
}

const struct json *json_from(const char *text)
{
    if (!text)
        return NULL;
    char *copy = text_of("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    const struct json *json = NULL;
    assert_ok(json_parse(scope, bytes_of(copy), &json));
    return json;
}

struct value value_from(const char *json)
{
    struct value value;
    assert_ok(value_from_json(scope, json_from(json), &value));
    return value;
}

bytes_t attributes_from(const char *literal)
{
    /* Putting quotes round the names makes it PartiQL. */
    struct buffer text = new_buffer();
    buffer_append(&text, BYTES("INSERT INTO t VALUE "));
    for (const char *at = literal; *at; at++) {
        size_t name = strspn(at, "abcdefghijklmnopqrstuvwxyz");
        if (name > 0 && at[name] == ':') {
            buffer_printf(&text, "'%.*s'", (int)name, at);
            at += name;
        }
        buffer_append_byte(&text, *at);
    }
    struct partiql_statement statement;
    assert_ok(partiql_parse(scope, buffer_bytes(&text), NULL, &statement));
    return statement.item.attributes;
}

static void write_value(struct buffer *out, struct value value)
{
    if (value.type == VALUE_S) {
        buffer_printf(out, "'%.*s'", BYTES_ARG(value.payload));
    } else if (value.type == VALUE_N) {
        number_to_text(value.payload, out);
    } else if (value.type == VALUE_B) {
        base64_encode(out, value.payload);
    } else if (value.type == VALUE_BOOL) {
        buffer_printf(out, "%s", value.payload.data[0] ? "true" : "false");
    } else if (value.type < VALUE_SS) {
        buffer_printf(out, "%s", value.type == VALUE_NULL ? "null" : "missing");
    } else {
        buffer_printf(out, "%s", value.type == VALUE_M ? "{" : value.type == VALUE_L ? "[" : "<<");
        bytes_t name;
        for (struct value part; value_next_part(&value, &name, &part);) {
            buffer_printf(out, "%.*s%s", BYTES_ARG(name), name.size ? ":" : "");
            write_value(out, part);
            buffer_printf(out, "%s", value.payload.size ? "," : "");
        }
        buffer_printf(out, "%s", value.type == VALUE_M ? "}" : value.type == VALUE_L ? "]" : ">>");
    }
}

const char *show(struct value value)
{
    struct buffer out = new_buffer();
    write_value(&out, value);
    return buffer_text(&out);
}

const char *show_attributes(bytes_t attributes)
{
    return show((struct value){VALUE_M, attributes});
}

const char *show_terms(const struct key_term *terms, size_t count)
{
    static const char *const operators[] = {"=", "<", "<=", ">", ">=", "BETWEEN", "BEGINS"};
    struct buffer out = new_buffer();
    for (size_t i = 0; i < count; i++) {
        buffer_printf(&out, "%s%.*s %s %s", i ? " AND " : "", BYTES_ARG(terms[i].name),
                      operators[terms[i].comparison], show(terms[i].value));
        if (terms[i].comparison == KEY_BETWEEN)
            buffer_printf(&out, " %s", show(terms[i].upper));
    }
    return buffer_text(&out);
}

const char *outcome(enum status status)
{
    if (status == ST_OK)
        return "accepted";
    return status == ST_INVALID ? scope->error : text_of("malformed: %s", scope->error);
}

void check_examples(const char *(*run)(const char *), const struct example *examples, size_t count)
{
    size_t failures = 0;
    for (const struct example *example = examples; example < examples + count; example++) {
        const char *actual = run(example->input);
        size_t size = strlen(example->expected);
        bool partial = size > 3 && strcmp(example->expected + size - 3, "...") == 0;
        if (strncmp(actual, example->expected, partial ? size - 3 : size + 1) == 0)
            continue;
        print_error("input:    %.200s\nexpected: %.300s\nactual:   %.300s\n", example->input,
                    example->expected, actual);
        failures++;
    }
    assert_int_equal(failures, 0);
}

struct placeholders *usual_placeholders(void)
{
    const char *names = "{'#a':'a', '#dot':'x.y', '#name':'name'}";
    const char *values =
        "{':0':{'N':'0'}, ':1':{'N':'1'}, ':2':{'N':'2'}, ':3':{'N':'3'}, ':4':{'N':'4'},"
        " ':7':{'N':'7'}, ':10':{'N':'10'}, ':x':{'S':'x'}, ':ab':{'S':'ab'}, ':empty':{'S':''},"
        " ':N':{'S':'N'}, ':SS':{'S':'SS'}, ':b':{'B':'AAE='}, ':true':{'BOOL':true},"
        " ':null':{'NULL':true}, ':ss':{'SS':['y','x']}, ':ns':{'NS':['2','1']},"
        " ':l':{'L':[{'N':'9'}]}, ':m':{'M':{'k':{'N':'1'}}}}";
    struct placeholders *placeholders;
    assert_ok(placeholders_read(scope, json_from(names), json_from(values), &placeholders));
    return placeholders;
}

struct placeholders *placeholder_v(struct value value)
{
    struct buffer text = new_buffer();
    buffer_append(&text, BYTES("{\":v\":"));
    value_to_json(&text, value);
    buffer_append_byte(&text, '}');
    const struct json *json = NULL;
    struct placeholders *placeholders;
    assert_ok(json_parse(scope, buffer_bytes(&text), &json));
    assert_ok(placeholders_read(scope, NULL, json, &placeholders));
    return placeholders;
}

/* Some of five ascending members or names, or just some elements. */
static struct value random_whole(struct random *random, enum value_type type, size_t depth)
{
    struct buffer payload = new_buffer();
    bool is_set = type < VALUE_L;
    uint64_t chosen = is_set + random_below(random, 32 - is_set);
    for (size_t i = 0; i < 5; i++) {
        char room[CLEAVE_NUMBER_SIZE_MAX];
        bytes_t text = type == VALUE_NS ? number_from_count(i, room) : (bytes_t){&"abcde"[i], 1};
        if (!(chosen >> i & 1))
            continue;
        if (type == VALUE_M)
            value_append_name(&payload, text);
        value_append(&payload, is_set ? (struct value){value_type_of_members(type), text}
                                      : random_value(random, depth - 1));
    }
    return (struct value){type, buffer_bytes(&payload)};
}

struct value random_value(struct random *random, size_t depth)
{
    static const char *const numbers[] = {"0", "1", "-1", "10", "0.5", "-1e-130", "9.9e125"};
    const bytes_t texts[] = {BYTES(""), BYTES("a"), BYTES("a\0\"\\\n"), BYTES("é🚀"),
                             bytes_of(repeated("long", 40))};
    enum value_type type = VALUE_S + random_below(random, depth > 0 ? VALUE_M + 4 : VALUE_BS);
    struct value value = {type, PICK(random, texts)};
    if (type >= VALUE_SS)
        return random_whole(random, type <= VALUE_M ? type : VALUE_L + type % 2, depth);
    if (type == VALUE_N)
        assert_ok(value_from_text(scope, type, bytes_of(PICK(random, numbers)), &value));
    if (type == VALUE_BOOL || type == VALUE_NULL)
        value.payload = (bytes_t){&"\0\1"[random_below(random, 2)], type == VALUE_BOOL};
    return value;
}

bytes_t random_attributes(struct random *random)
{
    return random_whole(random, VALUE_M, 3).payload;
}

struct call {
    const char *(*run)(const char *);
    const char *text;
};

static void *make_call(void *argument)
{
    struct call *call = argument;
    call->text = call->run(call->text);
    return NULL;
}

const char *on_small_stack(const char *(*run)(const char *), const char *input)
{
    struct call call = {run, input};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, SMALL_STACK_SIZE), 0);
    assert_int_equal(pthread_create(&thread, &attributes, make_call, &call), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return call.text;
}
