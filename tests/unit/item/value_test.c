#include "support.h"

#include "item/set.h"
#include "item/utf8.h"

static const char *read_back(const char *json)
{
    struct value value;
    enum status status = value_from_json(scope, json_from(json), &value);
    if (status)
        return outcome(status);
    struct buffer out = new_buffer();
    value_to_json(&out, value);
    for (size_t i = 0; i < out.size; i++)
        out.data[i] = out.data[i] == '"' ? '\'' : out.data[i];
    return buffer_text(&out);
}

static const char *measure(const char *literal)
{
    return text_of("%zu", item_of(attributes_from(literal)).size);
}

static const char *nested(size_t depth)
{
    return text_of("%s{'S':''}%s", repeated("{'L':[", depth - 1), repeated("]}", depth - 1));
}

static void values_take_one_form(UNUSED_STATE)
{
    const char *with_nul = "{'M':{'l\\u0000r':{'L':[{'S':'l\\u0000r'}]}}}";
    CHECK_EXAMPLES(read_back, {with_nul, with_nul}, {nested(32), nested(32)},
                   {"{'B':'AP8='}", "{'B':'AP8='}"},
                   {"{'NS':['10','-1','2.0']}", "{'NS':['-1','2','10']}"},
                   {"{'SS':['🚀','～','é','ab','a_z','a','Z','']}",
                    "{'SS':['','Z','a','a_z','ab','é','～','🚀']}"},
                   {"{'M':{'w':{'N':'3'},'h':{'N':'8'}}}", "{'M':{'h':{'N':'8'},'w':{'N':'3'}}}"},
                   {"{'M':{'a':{'N':'1'},'a':{'N':'2'}}}", "{'M':{'a':{'N':'2'}}}"},
                   {"{'S':null,'other':1,'BOOL':false}", "{'BOOL':false}"});
}

static void bad_values_are_refused(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        read_back, {"{}", "Supplied AttributeValue is empty, ..."},
        {"{'S':'a','N':'1'}", "Supplied AttributeValue has more than one datatypes set, ..."},
        {"{'SS':[]}", INVALID_PARAMETER "An string set  may not be empty"},
        {"{'BS':[]}", INVALID_PARAMETER "Binary sets should not be empty"},
        {"{'SS':['a','a']}", INVALID_PARAMETER "Input collection [a, a] contains duplicates."},
        {"{'NS':['1','1.0']}", "Input collection contains duplicates"},
        {"{'NULL':false}",
         INVALID_PARAMETER "Null attribute value types must have the value of true"},
        {"{'M':{'':{'S':''}}}", INVALID_PARAMETER "Empty attribute name"},
        {nested(33), ITEM_TOO_DEEP},
        {"{'N':1}", "malformed: Expected a string for N, but found an integer"},
        {"{'SS':[1]}", "malformed: ..."}, {"{'B':'abc'}", "malformed: ..."},
        {"{'B':'a=bc'}", "malformed: ..."}, {"[]", "malformed: ..."});
}

static void sizes_follow_dynamodb(UNUSED_STATE)
{
    CHECK_EXAMPLES(measure, {"{ab:'é'}", "4"}, {"{a:true,b:null}", "4"}, {"{a:[]}", "4"},
                   {"{a:['xy',1]}", "10"}, {"{a:{bc:'x'}}", "8"}, {"{a:<<'x','yz'>>}", "4"});
}

static void text_is_checked_and_counted(UNUSED_STATE)
{
    assert_int_equal(utf8_utf16_length(BYTES("ñ🚀x")), 4);
    assert_true(utf8_valid(BYTES("ñ🚀\0～")));
    static const char *const invalid[] = {"\x80", "\xc3", "\xc0\x80", "\xed\xa0\x80",
                                          "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(utf8_valid(bytes_of(invalid[i])));
}

static void items_survive_json_and_rows(UNUSED_STATE)
{
    struct random random = {2};
    for (int round = 0; round < 1000; round++) {
        struct item item = item_of(random_attributes(&random)), copy;
        assert_true(item_well_formed(item));
        struct buffer text = new_buffer();
        attributes_to_json(&text, item.attributes);
        const struct json *json;
        assert_ok(json_parse(scope, buffer_bytes(&text), &json));
        assert_ok(item_from_json(scope, json, &copy));
        if (item_exists(item))
            assert_ok(item_from_row(scope, item_to_row(&scope->arena, copy), &copy));
        assert_bytes_equal(copy.attributes, item.attributes);
        assert_int_equal(copy.size, item.size);
    }
}

/* The sanitizer watches the reads. */
static void damage_is_noticed_or_harmless(UNUSED_STATE)
{
    struct random random = {3};
    const struct condition *condition;
    const struct update *update;
    assert_ok(condition_parse(scope, usual_placeholders(), "Test",
                              BYTES("size(a) > b[1] OR contains(c, d.a) OR e = :1"), &condition));
    assert_ok(
        update_parse(scope, usual_placeholders(), BYTES("ADD a :ss, b :1 REMOVE c"), &update));
    for (int round = 0; round < 3000; round++) {
        struct item item = item_of(random_attributes(&random)), updated;
        if (!item_exists(item))
            continue;
        char *bytes = arena_alloc(&scope->arena, item.attributes.size);
        item.attributes.data = memcpy(bytes, item.attributes.data, item.attributes.size);
        assert_false(item_well_formed((struct item){{bytes, item.attributes.size - 1}, item.size}));
        bytes[random_below(&random, item.attributes.size)] = (char)random_next(&random);
        struct buffer text = new_buffer();
        attributes_to_json(&text, item.attributes);
        condition_holds(condition, item.attributes);
        update_apply(scope, update, item.attributes, &updated);
        const struct json *json;
        if (item_well_formed(item))
            assert_ok(json_parse(scope, buffer_bytes(&text), &json));
    }
    assert_int_equal(item_from_row(scope, BYTES("\7\1x"), &(struct item){0}), ST_DAMAGED);
}

static bytes_t set_of_bits(unsigned bits)
{
    struct buffer payload = new_buffer();
    for (size_t i = 0; i < 4; i++) {
        if (bits >> i & 1)
            value_append(&payload, (struct value){VALUE_S, {"aaa", i}});
    }
    return buffer_bytes(&payload);
}

static void sets_merge_as_bits_do(UNUSED_STATE)
{
    for (unsigned a = 0; a < 16; a++) {
        for (unsigned b = 0; b < 16; b++) {
            struct buffer both = new_buffer(), rest = new_buffer();
            set_union(set_of_bits(a), set_of_bits(b), &both);
            set_difference(set_of_bits(a), set_of_bits(b), &rest);
            assert_bytes_equal(buffer_bytes(&both), set_of_bits(a | b));
            assert_bytes_equal(buffer_bytes(&rest), set_of_bits(a & ~b));
        }
    }
}

static void an_escape_is_found_at_every_place(UNUSED_STATE)
{
    static const struct example escapes[] = {{"\"", "\\\""}, {"\\", "\\\\"}, {"\x1f", "\\u001f"}};
    for (size_t size = 1; size <= 50; size++) {
        for (size_t at = 0; at < size; at++) {
            const struct example *escape = &escapes[(size + at) % COUNT_OF(escapes)];
            const char *before = repeated("a", at), *after = repeated("z", size - 1 - at);
            bytes_t text = bytes_of(text_of("%s%s%s", before, escape->input, after));
            const char *escaped = text_of("%s%s%s", before, escape->expected, after);
            struct buffer attributes = new_buffer(), json = new_buffer();
            value_append_entry(&attributes, text, (struct value){VALUE_S, bytes_of(before)});
            value_append_entry(&attributes, BYTES("v"), (struct value){VALUE_S, text});
            attributes_to_json(&json, buffer_bytes(&attributes));
            assert_string_equal(
                buffer_text(&json),
                text_of("{\"%s\":{\"S\":\"%s\"},\"v\":{\"S\":\"%s\"}}", escaped, before, escaped));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCOPED(values_take_one_form),        SCOPED(bad_values_are_refused),
        SCOPED(sizes_follow_dynamodb),       SCOPED(text_is_checked_and_counted),
        SCOPED(items_survive_json_and_rows), SCOPED(damage_is_noticed_or_harmless),
        SCOPED(sets_merge_as_bits_do),       SCOPED(an_escape_is_found_at_every_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
