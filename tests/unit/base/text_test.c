/* Decimal numbers, base64 and JSON. */
#include "unit.h"

#include "base/base64.h"
#include "base/json_write.h"

static struct scope scope;

static int empty_scope(UNUSED_STATE)
{
    arena_free(&scope.arena);
    return 0;
}

static void numbers_stop_at_their_limit(UNUSED_STATE)
{
    char room[DECIMAL_DIGITS_MAX];
    uint64_t number;
    assert_true(bytes_to_number(bytes_of_number(UINT64_MAX, room), UINT64_MAX, &number));
    assert_true(number == UINT64_MAX);
    assert_false(bytes_to_number(BYTES("18446744073709551616"), UINT64_MAX, &number));
    assert_false(bytes_to_number(BYTES("6"), 5, &number));
    assert_false(bytes_to_number(BYTES(""), 5, &number));
    assert_false(bytes_to_number(BYTES("-1"), 5, &number));
}

static void base64_is_standard_and_strict(UNUSED_STATE)
{
    static const char *const prefixes[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg=="};
    for (size_t size = 0; size < COUNT_OF(prefixes); size++) {
        struct buffer text = {.arena = &scope.arena}, bytes = text;
        base64_encode(&text, (bytes_t){"foob", size});
        assert_string_equal(buffer_text(&text), prefixes[size]);
        assert_true(base64_decode(&bytes, buffer_bytes(&text)));
        assert_bytes_equal(buffer_bytes(&bytes), ((bytes_t){"foob", size}));
    }
    static const char *const invalid[] = {"Zg", "Z===", "Zg==Zg==", "Zm9-", "    Zm9v", "Zm9\n"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(base64_decode(&(struct buffer){.arena = &scope.arena}, bytes_of(invalid[i])));
}

static void json_is_written_as_it_was_read(UNUSED_STATE)
{
    bytes_t text =
        BYTES("{\"a\":[1,-2,18446744073709551615,0.5,true,null,{},[]],\"b\":1,\"b\":2,\"c\":null}");
    const struct json *json;
    assert_int_equal(json_parse(&scope, text, &json), ST_OK);
    struct buffer out = {.arena = &scope.arena};
    json_write_tree(&out, json);
    assert_bytes_equal(buffer_bytes(&out), text);
    assert_int_equal(json_unsigned(json_get(json, "b")), 2);
    assert_null(json_get(json, "c"));
}

static void every_character_survives_at_every_position(UNUSED_STATE)
{
    char text[40];
    for (int character = 0; character < 128; character++) {
        for (size_t at = 0; at < sizeof text; at++) {
            memset(text, 'x', sizeof text);
            text[at] = (char)character;
            struct buffer out = {.arena = &scope.arena};
            json_write_string(&out, (bytes_t){text, sizeof text});
            const struct json *json;
            assert_int_equal(json_parse(&scope, buffer_bytes(&out), &json), ST_OK);
            assert_bytes_equal(json_text(json), ((bytes_t){text, sizeof text}));
        }
    }
}

static void bad_json_is_refused(UNUSED_STATE)
{
    static const char *const invalid[] = {"", "{", "[1,]", "{} {}", "\"\xff\"", "\"\\ud800\""};
    const struct json *json;
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_int_equal(json_parse(&scope, bytes_of(invalid[i]), &json), ST_MALFORMED);
    char deep[4 * JSON_DEPTH_MAX];
    memset(deep, '[', sizeof deep / 2);
    memset(deep + sizeof deep / 2, ']', sizeof deep / 2);
    assert_int_equal(json_parse(&scope, (bytes_t){deep, sizeof deep}, &json), ST_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_stop_at_their_limit),
        cmocka_unit_test(base64_is_standard_and_strict),
        cmocka_unit_test(json_is_written_as_it_was_read),
        cmocka_unit_test(every_character_survives_at_every_position),
        cmocka_unit_test(bad_json_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, empty_scope);
}
