#include "support.h"

#define OPERAND_TYPE "Incorrect operand type for operator or function; operator or function: "
#define MISUSED "The function is not allowed to be used this way in an expression; function: "
#define RESERVED "Attribute name is a reserved keyword; reserved keyword: "
#define REDUNDANT "The expression has redundant parentheses;"
#define UNDEFINED_VALUE \
    "An expression attribute value used in expression is not defined; attribute value: "

static const char *evaluate(const char *text)
{
    const struct condition *condition;
    if (condition_parse(scope, usual_placeholders(), "Test", bytes_of(text), &condition))
        return scope->error + strlen("Invalid Test: ");
    bytes_t item =
        attributes_from("{a:2,s:'abc',label:'ñ🚀x',t:true,z:null,ss:<<'x','y'>>,ns:<<1,3>>,"
                        "l:[1,'x',{k:1}],m:{k:1},'x.y':1,remove:1}");
    return condition_holds(condition, item) ? "true" : "false";
}

static const char *key_terms(const char *text)
{
    struct key_condition key;
    enum status status = key_condition_parse(scope, usual_placeholders(), bytes_of(text), &key);
    return status ? outcome(status) : show_terms(key.terms, key.count);
}

/* Takes {'names':..., 'values':...}, for the condition "#a = :v". */
static const char *use_placeholders(const char *text)
{
    const struct json *json = json_from(text);
    struct placeholders *placeholders;
    const struct condition *condition;
    enum status status =
        placeholders_read(scope, json_get(json, "names"), json_get(json, "values"), &placeholders);
    status = status ? status
                    : condition_parse(scope, placeholders, "Test", BYTES("#a = :v"), &condition);
    status = status ? status : placeholders_check_used(scope, placeholders);
    return status                                                   ? outcome(status)
           : condition_holds(condition, attributes_from("{a:'x'}")) ? "true"
                                                                    : "false";
}

static void comparisons(UNUSED_STATE)
{
    CHECK_EXAMPLES(evaluate, {"a = :2", "true"}, {":2=#a", "true"}, {"a < :10", "true"},
                   {"a <= :2 AND a >= :2", "true"}, {"a < :2 OR a > :2", "false"},
                   {"s > :ab", "true"}, {"a < :x OR a >= :x", "false"}, {"a <> :x", "true"},
                   {"gone <> :1", "true"}, {"gone = lost", "false"}, {"gone <> lost", "true"},
                   {"ss = :ss", "true"}, {"m = :m AND l[2] = m", "true"},
                   {"z = :null AND t = :true", "true"}, {"m <= l[2]", "false"},
                   {"a BETWEEN :2 AND :2", "true"}, {"a between :3 and :10", "false"},
                   {":1 BETWEEN m.k AND a", "true"}, {"a IN (:x, m.k, :2)", "true"},
                   {"gone IN (lost, :1)", "false"}, {"#dot = l [2] . k", "true"},
                   {"remove = :1", "true"}, {"l.k = :1 OR m[0] = :1 OR l[3] = :1", "false"});
}

static void functions(UNUSED_STATE)
{
    CHECK_EXAMPLES(evaluate, {"attribute_exists(z) AND attribute_not_exists(m.gone)", "true"},
                   {"attribute_type(ss, :SS) AND attribute_type(a, :N)", "true"},
                   {"attribute_type(gone, :N)", "false"}, {"begins_with(s, :ab)", "true"},
                   {"begins_with(s, :empty)", "true"}, {"begins_with(s, :b)", "false"},
                   {"contains(label, :x) AND contains(ss, :x) AND contains(ns, :3)", "true"},
                   {"contains(l, :m) AND contains(l, :x)", "true"}, {"contains(m, :1)", "false"},
                   {"contains(ss, :ss) OR contains(a, :2)", "false"}, {"size(label) = :4", "true"},
                   {"size(label) IN (:3, :7)", "false"}, {"size(l) = size(s)", "true"},
                   {"size(ss) = size(:b) AND size(m) = :1", "true"},
                   {"size(a) >= :0 OR size(gone) >= :0", "false"});
}

static void precedence(UNUSED_STATE)
{
    CHECK_EXAMPLES(evaluate, {"a = :2 OR a = :1 AND a = :3", "true"},
                   {"(a = :2 OR a = :1) AND a = :3", "false"}, {"NOT a = :2 AND a = :1", "false"},
                   {"NOT (a = :2 AND a = :1)", "true"}, {"not NOT a = :2", "true"},
                   {"((a) = (:2) AND ((size(m)) = :1))", "true"},
                   {"a BETWEEN :1 AND :3 AND a = :1", "false"});
}

static void syntax_errors(UNUSED_STATE)
{
    CHECK_EXAMPLES(evaluate, {"", "The expression can not be empty;"},
                   {" ", "Syntax error; token: \"<EOF>\", near: \"\""},
                   {"a = ", "Syntax error; token: \"<EOF>\", near: \"=\""},
                   {"(a)", "Syntax error; token: \"<EOF>\", near: \")\""},
                   {"a AND b = :1", "Syntax error; token: \"AND\", near: \"a AND b\""},
                   {"attribute_exists(_x)", "Syntax error; token: \"_\", near: \"(_x\""},
                   {"a = 1", "Syntax error; token: \"1\", near: \"= 1\""},
                   {"é = :1", "Syntax error; token: \"é\", near: \"é =\""},
                   {"a = :1 = :1", "Syntax error; token: \"=\", near: \":1 = :1\""},
                   {"a + :1 = :2", "Syntax error; token: \"+\"..."},
                   {"a[-1] = :1", "Syntax error; token: \"-\"..."},
                   {"a IN ()", "Syntax error; token: \")\"..."});
}

static void faults_of_meaning(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        evaluate, {"((a = :1))", REDUNDANT}, {"a = ((:1))", REDUNDANT},
        {"m.Status = :1", RESERVED "Status"}, {"abort = :1", RESERVED "abort"},
        {"zone = :1", RESERVED "zone"}, {"a = :gone", UNDEFINED_VALUE ":gone"},
        {"#gone = :1", "An expression attribute name used in the document path is not defined; "
                       "attribute name: #gone"},
        {"SIZE(a) = :1", "Invalid function name; function: SIZE"}, {"size(a)", MISUSED "size"},
        {"(size(a)) AND a = :1", MISUSED "size"}, {"contains(a, :x) = :true", MISUSED "contains"},
        {"if_not_exists(a, :1) = :1",
         "The function is not allowed in a condition expression; function: if_not_exists"},
        {"contains(a)", "Incorrect number of operands for operator or function; operator or "
                        "function: contains, number of operands: 1"},
        {"attribute_exists(:x)", "Operator or function requires a document path; ..."},
        {"contains(#a, a)", "The first operand must be distinct from the remaining operands for "
                            "this operator or function; operator: contains, first operand: [a]"},
        {"begins_with(a, :1)", OPERAND_TYPE "begins_with, operand type: N"},
        {":true >= a", OPERAND_TYPE ">=, operand type: BOOL"},
        {"size(size(a)) = :1", OPERAND_TYPE "size, operand type: N"},
        {"attribute_type(a, size(s))", OPERAND_TYPE "attribute_type, operand type: N"},
        {"attribute_type(a, :x)", "Invalid attribute type name found; type: x, ..."},
        {"a BETWEEN :10 AND :2",
         "The BETWEEN operator requires upper bound to be greater than or equal to lower bound; "
         "lower bound operand: AttributeValue: {N:10}, upper bound operand: AttributeValue: {N:2}"},
        {"a BETWEEN :1 AND :x", "The BETWEEN operator requires same data type ..."});
}

static void the_gravest_fault_is_told(UNUSED_STATE)
{
    CHECK_EXAMPLES(evaluate, {"name = :gone AND", "Syntax error; ..."},
                   {"name = :gone AND f(a) AND ((a = :1))", REDUNDANT},
                   {"name = :gone AND size(a) AND f(a)", "Invalid function name; function: f"},
                   {"a = :gone AND name = :1", RESERVED "name"},
                   {"a = :gone AND begins_with(s, :1)", UNDEFINED_VALUE ":gone"},
                   {"begins_with(s, :1) AND #gone = :gone", OPERAND_TYPE "..."});
}

static const char *evaluate_on_small_stack(const char *text)
{
    return on_small_stack(evaluate, text);
}

static void limits(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        evaluate_on_small_stack, {text_of("a = :2%4090s", ""), "true"},
        {text_of("a = :2%4091s", ""),
         "Expression size has exceeded the maximum allowed size; expression size: 4097"},
        {text_of("%sNOT a = :1", repeated("a = :1 OR ", 149)), "true"},
        {text_of("%sa = :1", repeated("a = :1 OR ", 150)),
         "The expression contains too many operators; operator count: 301"},
        {text_of("a IN (%s:2)", repeated(":1,", 99)), "true"},
        {text_of("a IN (%s:2)", repeated(":1,", 100)),
         "The IN operator is provided with too many operands; number of operands: 101"},
        {text_of("m%s = :1", repeated(".k", 31)), "false"},
        {text_of("m%s = :1", repeated(".k", 32)),
         "The document path has too many nesting levels; nesting levels: 33"},
        {"l[99999999999999999999] = :1", "List index is not within the allowable range; ..."},
        {text_of("%sa = :1%s", repeated("(NOT ", 299), repeated(")", 299)), "true"},
        {text_of("%sa = :2", repeated(text_of("a IN (%sb) OR ", repeated("b,", 99)), 19)), "true"},
        {repeated("(", 4096), REDUNDANT},
        {repeated("f((", 1300), "The expression contains too many ..."});
}

static void key_conditions(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        key_terms, {"(pk = :x AND (:1 < sk))", "pk = 'x' AND sk > 1"},
        {"sk BETWEEN :1 AND :2 AND begins_with(#name, :x) AND :3 >= b",
         "sk BETWEEN 1 2 AND name BEGINS 'x' AND b <= 3"},
        {"pk = :x OR pk = :ab", "Invalid operator used in KeyConditionExpression: OR"},
        {"pk <> :x", "Invalid operator used in KeyConditionExpression: <>"},
        {"contains(pk, :x)", "Invalid operator used in KeyConditionExpression: contains"},
        {"size(pk) = :1", "KeyConditionExpressions cannot contain nested operations"},
        {"pk.a = :1", "KeyConditionExpressions cannot have conditions on nested attributes"},
        {"pk = sk", "Invalid condition in KeyConditionExpression: Multiple attribute names ..."},
        {":1 = :2", "Invalid condition in KeyConditionExpression: No key attribute specified"},
        {"begins_with(:x, sk)",
         "Invalid condition in KeyConditionExpression: begins_with operator must ..."},
        {"sk > :1 AND sk < :2", "Invalid KeyConditionExpression: KeyConditionExpressions must only "
                                "contain one condition per key"});
}

static void placeholders(UNUSED_STATE)
{
    const char *values = "{'names':{'#a':'a'}, 'values':{%s, ':v':{'S':'x'}}}";
    CHECK_EXAMPLES(
        use_placeholders, {text_of(values, "':v':{'S':'earlier'}"), "true"},
        {text_of(values, text_of("%s':v':{'N':'1'}", repeated("':v':{'S':'earlier'},", 20))),
         "true"},
        {text_of(values, "':z':{'S':''}, ':y':{'S':''}"),
         "Value provided in ExpressionAttributeValues unused in expressions: keys: {:z, :y}"},
        {"{'names':{'#a':'a','#b':'b'}, 'values':{':v':{'S':''},':w':{'S':''}}}",
         "Value provided in ExpressionAttributeNames unused in expressions: keys: {#b}"},
        {"{'names':{}}", "ExpressionAttributeNames must not be empty"},
        {"{'names':{':a':'a'}}",
         "ExpressionAttributeNames contains invalid key: Syntax error; key: \":a\""},
        {"{'names':{'#a':''}}",
         "ExpressionAttributeNames contains invalid value: Empty attribute name for key #a"},
        {"{'names':{'#a':1}}", "malformed: ..."}, {"{'values':[]}", "malformed: ..."},
        {text_of("{'names':{'#%s':'a'}}", repeated("a", 255)),
         "ExpressionAttributeNames contains invalid key: The expression ..."},
        {text_of(values, "':w':{'NS':[]}"),
         "ExpressionAttributeValues contains invalid value: " INVALID_PARAMETER
         "An number set  may not be empty for key :w"},
        {text_of(values, text_of("':w':{'S':'%2097152s'}", "")), "Combined size of ..."});
}

static void mentions_are_of_top_level_attributes(UNUSED_STATE)
{
    const struct condition *condition;
    assert_ok(
        condition_parse(scope, usual_placeholders(), "Test", BYTES("size(m.k) > #a"), &condition));
    assert_true(condition_mentions(condition, BYTES("m")) &&
                condition_mentions(condition, BYTES("a")));
    assert_false(condition_mentions(condition, BYTES("k")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCOPED(comparisons),
        SCOPED(functions),
        SCOPED(precedence),
        SCOPED(syntax_errors),
        SCOPED(faults_of_meaning),
        SCOPED(the_gravest_fault_is_told),
        SCOPED(limits),
        SCOPED(key_conditions),
        SCOPED(placeholders),
        SCOPED(mentions_are_of_top_level_attributes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
