/* support.h - what the item layer's tests share. Their JSON is written with single quotes. */
#pragma once

#include "unit.h"

#include "base/random.h"
#include "item/expression.h"
#include "item/value_json.h"

/* Emptied after each test that is listed with SCOPED. */
extern struct scope *const scope;
int empty_scope(void **state);

#define SCOPED(test) cmocka_unit_test_teardown(test, empty_scope)

#define text_of(...) arena_printf(&scope->arena, __VA_ARGS__)

static inline struct buffer new_buffer(void)
{
    return (struct buffer){.arena = &scope->arena};
}

const char *repeated(const char *text, size_t count);

/* `format` holds one %zu, which counts from 0. */
const char *numbered(const char *format, const char *separator, size_t count);

/* NULL for NULL. */
const struct json *json_from(const char *text);

struct value value_from(const char *json);

/* The attributes of an item, and the reverse, in a short form: {a:1,b:['x',true,null],c:<<1,2>>} */
bytes_t attributes_from(const char *literal);
const char *show(struct value value);
const char *show_attributes(bytes_t attributes);

/* "sk > 1 AND ..." */
const char *show_terms(const struct key_term *terms, size_t count);

/* The error, or "accepted". */
const char *outcome(enum status status);

#define assert_ok(status) assert_string_equal(outcome(status), "accepted")

struct example {
    const char *input, *expected;
};

/* Each input must make `run` return exactly what is expected, or begin so if that ends in "...". */
#define CHECK_EXAMPLES(run, ...)                             \
    do {                                                     \
        const struct example examples_[] = {__VA_ARGS__};    \
        check_examples(run, examples_, COUNT_OF(examples_)); \
    } while (0)

void check_examples(const char *(*run)(const char *), const struct example *examples, size_t count);

/* The names and values that expressions in the tests use. */
struct placeholders *usual_placeholders(void);

/* Placeholders of just :v. */
struct placeholders *placeholder_v(struct value value);

struct value random_value(struct random *random, size_t depth);
bytes_t random_attributes(struct random *random);

#define PICK(random, array) ((array)[random_below(random, COUNT_OF(array))])

/* Runs `run` on a stack that is smaller than a task's. */
const char *on_small_stack(const char *(*run)(const char *), const char *input);
