#include "support.h"

#include "item/legacy.h"

#define ITEM "{a:2,l:[1],s:'abc',ss:<<'x','y'>>,'x.y':1}"
#define ONE "{'N':'1'}"
#define TWO "{'N':'2'}"
#define COMPARE(name, comparison, values) \
    "'" name "':{'ComparisonOperator':'" comparison "','AttributeValueList':[" values "]}"

static const struct json *object(const char *members)
{
    return json_from(text_of("{%s}", members));
}

static const char *verdict(enum status status, const struct condition *condition)
{
    if (status || !condition)
        return outcome(status);
    return condition_holds(condition, attributes_from(ITEM)) ? "true" : "false";
}

static const char *filter_with(const char *members, const char *joiner)
{
    const struct condition *condition;
    enum status status =
        legacy_filter(scope, "ScanFilter", object(members), json_from(joiner), &condition);
    return verdict(status, condition);
}

static const char *filter(const char *members)
{
    return filter_with(members, NULL);
}

static const char *filter_any(const char *members)
{
    return filter_with(members, "'OR'");
}

static const char *expect(const char *members)
{
    const struct condition *condition;
    enum status status = legacy_expected(scope, object(members), NULL, &condition);
    return verdict(status, condition);
}

static const char *key_terms(const char *members)
{
    struct key_condition key;
    enum status status = legacy_key_conditions(scope, object(members), &key);
    return status ? outcome(status) : show_terms(key.terms, key.count);
}

static const char *apply(const char *members)
{
    const struct update *update;
    struct item item;
    enum status status = legacy_attribute_updates(scope, object(members), &update);
    status = status ? status : update_apply(scope, update, attributes_from(ITEM), &item);
    return status ? outcome(status)
                  : text_of("%s%s", show_attributes(item.attributes),
                            update_creates(update) ? "" : " if present");
}

static const char *get(const char *names)
{
    const struct projection *projection;
    enum status status = legacy_attributes_to_get(scope, json_from(names), &projection);
    if (status || !projection)
        return outcome(status);
    struct buffer out = new_buffer();
    projection_apply(projection, attributes_from(ITEM), &out);
    return show_attributes(buffer_bytes(&out));
}

static void filters(UNUSED_STATE)
{
    CHECK_EXAMPLES(filter, {"", "accepted"}, {COMPARE("a", "EQ", TWO), "true"},
                   {COMPARE("gone", "NE", TWO), "true"}, {COMPARE("a", "LT", TWO), "false"},
                   {COMPARE("a", "LE", TWO), "true"}, {COMPARE("a", "GT", ONE), "true"},
                   {COMPARE("x.y", "GE", ONE), "true"},
                   {COMPARE("a", "BETWEEN", ONE "," TWO), "true"},
                   {COMPARE("a", "IN", ONE "," TWO), "true"}, {COMPARE("a", "NULL", ""), "false"},
                   {"'a':{'ComparisonOperator':'NOT_NULL'}", "true"},
                   {COMPARE("s", "BEGINS_WITH", "{'S':'ab'}"), "true"},
                   {COMPARE("l", "CONTAINS", ONE), "true"},
                   {COMPARE("ss", "NOT_CONTAINS", "{'S':'x'}"), "false"},
                   {COMPARE("a", "EQ", TWO) "," COMPARE("s", "NULL", ""), "false"},
                   {COMPARE("a", "EQ", ONE) "," COMPARE("a", "EQ", TWO), "true"});
    CHECK_EXAMPLES(filter_any, {COMPARE("a", "EQ", ONE) "," COMPARE("s", "NOT_NULL", ""), "true"},
                   {COMPARE("a", "EQ", ONE) "," COMPARE("s", "NULL", ""), "false"},
                   {"", "ConditionalOperator cannot be used without Filter or Expected"},
                   {COMPARE("a", "EQ", ONE), "ConditionalOperator can only be used when ..."});
}

static void faulty_filters(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        filter,
        {COMPARE("a", "EQ", ""),
         INVALID_PARAMETER "Invalid number of argument(s) for the EQ ComparisonOperator"},
        {COMPARE("a", "IN", ""), INVALID_PARAMETER "Invalid number of ..."},
        {COMPARE("a", "IN", ONE ",{'S':''}"), INVALID_PARAMETER "AttributeValues inside ..."},
        {COMPARE("a", "BEGINS_WITH", ONE),
         INVALID_PARAMETER "ComparisonOperator BEGINS_WITH is not valid for N AttributeValue type"},
        {COMPARE("a", "BETWEEN", TWO "," ONE), "The BETWEEN condition was provided a range ..."},
        {COMPARE("a", "LIKE", ONE), "1 validation error detected: Value 'LIKE' at "
                                    "'scanFilter.a.member.comparisonOperator' ..."},
        {"'a':null", "1 validation error detected: Value null at ..."}, {"'a':1", "malformed: ..."},
        {"'a':{'AttributeValueList':{}}", "malformed: ..."},
        {numbered(COMPARE("a%zu", "NULL", ""), ",", 2048), "true"},
        {numbered(COMPARE("a%zu", "NULL", ""), ",", 2049),
         "The condition names 2049 attributes, but the limit is 2048"});
}

static void expectations(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        expect, {"'a':{'Value':" TWO "}, 'gone':{'Exists':false}", "true"},
        {"'a':{'Exists':true,'Value':" ONE "}", "false"}, {"'a':{'Exists':false}", "false"},
        {"'a':{'ComparisonOperator':'GT','Value':" ONE "}", "true"},
        {COMPARE("a", "LT", ONE), "false"},
        {"'a':{}", INVALID_PARAMETER "Value must be provided when Exists is null for Attribute: a"},
        {"'a':{'Exists':false,'Value':" ONE "}", INVALID_PARAMETER "Value cannot be used when ..."},
        {"'a':{'Exists':true,'ComparisonOperator':'NULL'}",
         INVALID_PARAMETER "Exists and ComparisonOperator ..."},
        {"'a':{'AttributeValueList':[],'Value':" ONE "}",
         INVALID_PARAMETER "Value and AttributeValueList ..."},
        {"'a':{'AttributeValueList':[]}", INVALID_PARAMETER "AttributeValueList can only ..."},
        {"'a':{'ComparisonOperator':'EQ'}", INVALID_PARAMETER
         "Value or AttributeValueList must be used with ComparisonOperator: EQ for Attribute: a"});
}

static void key_conditions(UNUSED_STATE)
{
    CHECK_EXAMPLES(key_terms, {"", ""},
                   {COMPARE("sk", "BETWEEN", ONE "," TWO) "," COMPARE("pk", "EQ", ONE),
                    "sk BETWEEN 1 2 AND pk = 1"},
                   {COMPARE("sk", "NOT_CONTAINS", ONE),
                    "Attempted conditional constraint is not an indexable operation"});
}

static void attribute_updates(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        apply,
        {"'x.y':{'Value':" TWO "}, 'a':{'Action':'ADD','Value':" ONE "}, 's':{'Action':'DELETE'}",
         "{a:3,l:[1],ss:<<'x','y'>>,x.y:2}"},
        {"'l':{'Action':'ADD','Value':{'L':[" TWO "]}}, 'b':{'Action':'ADD','Value':{'L':[]}}",
         "{a:2,b:[],l:[1,2],s:'abc',ss:<<'x','y'>>,x.y:1}"},
        {"'ss':{'Action':'DELETE','Value':{'SS':['x']}}",
         "{a:2,l:[1],s:'abc',ss:<<'y'>>,x.y:1} if present"},
        {"'s':{'Action':'ADD','Value':" ONE "}", "Type mismatch for attribute to update"},
        {"'a':{'Action':'PUT'}", INVALID_PARAMETER "Only DELETE action is allowed ..."},
        {"'a':{'Action':'ADD','Value':{'S':''}}",
         INVALID_PARAMETER "ADD action is not supported for the type S"},
        {"'a':{'Action':'DELETE','Value':" ONE "}",
         INVALID_PARAMETER "DELETE action with value is not supported for the type N"},
        {"'a':{'Action':'SET'}",
         "1 validation error detected: Value 'SET' at 'attributeUpdates.a.member.action' ..."});
}

static void attributes_to_get(UNUSED_STATE)
{
    CHECK_EXAMPLES(get, {"['x.y','l[0]','a']", "{a:2,x.y:1}"},
                   {"['b','a','b']", INVALID_PARAMETER "Duplicate value in attribute name: b"},
                   {"[]", "1 validation error detected: ..."}, {"[1]", "malformed: ..."});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCOPED(filters),        SCOPED(faulty_filters),    SCOPED(expectations),
        SCOPED(key_conditions), SCOPED(attribute_updates), SCOPED(attributes_to_get),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
