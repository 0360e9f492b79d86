#include "support.h"

#include "item/partiql.h"

#define ILL_FORMED "Statement wasn't well formed, can't be processed: "
#define LEFT_OVER ILL_FORMED "Unexpected token after expression"
#define ITEM "{a:2,l:[1,{k:5}],m:{k:1},s:'it''s',ss:<<'x','y'>>,t:true,z:null}"

static const char *describe(const struct partiql_statement *statement)
{
    static const char *const verbs[] = {"select", "exists", "insert", "update", "delete"};
    static const char *const explains[] = {"", " explain", " analyze"};
    static const char *const returns[] = {"", " all-old", " all-new", " modified-old",
                                          " modified-new"};
    struct buffer out = new_buffer();
    buffer_printf(&out, "%s %.*s/%.*s%s%s", verbs[statement->verb], BYTES_ARG(statement->table),
                  BYTES_ARG(statement->index), explains[statement->explain],
                  returns[statement->returning]);
    for (size_t i = 0; i < statement->column_count; i++)
        buffer_printf(&out, " %.*s", BYTES_ARG(statement->columns[i].name));
    for (size_t i = 0; i < statement->where_attribute_count; i++)
        buffer_printf(&out, " ?%.*s", BYTES_ARG(statement->where_attributes[i]));
    for (const struct partiql_column *by = statement->order;
         by < statement->order + statement->order_count; by++)
        buffer_printf(&out, " %c%.*s=%s", by->descending ? '-' : '+', BYTES_ARG(by->attribute),
                      show(partiql_column_read(by, attributes_from(ITEM))));
    if (statement->limit != PARTIQL_NO_LIMIT)
        buffer_printf(&out, " limit %zu", (size_t)statement->limit);
    return buffer_text(&out);
}

/* The parameters follow the statement, after "@". */
static const char *run(const char *text, const char *(*then)(const struct partiql_statement *))
{
    const char *end = strchrnul(text, '@');
    struct partiql_statement statement;
    enum status status = partiql_parse(scope, (bytes_t){text, (size_t)(end - text)},
                                       json_from(*end ? end + 1 : NULL), &statement);
    return status ? outcome(status) : then(&statement);
}

/* Carries the statement out on ITEM. */
static const char *execute(const struct partiql_statement *statement)
{
    struct item item = statement->item;
    struct buffer out = new_buffer();
    if (statement->where)
        return condition_holds(statement->where, attributes_from(ITEM)) ? "true" : "false";
    if (statement->update) {
        if (update_apply(scope, statement->update, attributes_from(ITEM), &item))
            return scope->error;
        update_report(statement->update, item.attributes, &out);
    } else {
        partiql_project(statement, item_exists(item) ? item.attributes : attributes_from(ITEM),
                        &out);
    }
    assert_true(item_well_formed(item_of(buffer_bytes(&out))));
    return show_attributes(buffer_bytes(&out));
}

static const char *parse(const char *text)
{
    return run(text, describe);
}

static const char *where(const char *text)
{
    return run(text_of("SELECT * FROM t WHERE %s", text), execute);
}

static const char *select_columns(const char *text)
{
    return run(text_of("SELECT %s FROM t", text), execute);
}

static const char *insert(const char *text)
{
    return run(text_of("INSERT INTO t VALUE %s", text), execute);
}

static const char *update(const char *text)
{
    return run(text_of("UPDATE t %s", text), execute);
}

static void statements(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        parse, {"select * from Music;", "select Music/"},
        {"-- note\nSELECT b, m.\"k\"[0] /* * */ FROM \"a-\"\"b\".\"by-day\" WHERE z.y = 1 AND a = "
         "z",
         "select a-\"b/by-day b k[0] ?a ?z"},
        {"EXPLAIN SELECT * FROM t ORDER BY a DESC, l[1].k ASC, gone LIMIT 10",
         "select t/ explain -a=2 +l=5 +gone=missing limit 10"},
        {"EXPLAIN ANALYZE SELECT * FROM t LIMIT ?@[{'N':'0'}]", "select t/ analyze limit 0"},
        {"EXISTS(SELECT * FROM t WHERE a = 1)", "exists t/ ?a"},
        {"INSERT INTO t VALUE {'a': 1}", "insert t/"},
        {"UPDATE t SET a = 1 WHERE b = 1 RETURNING MODIFIED NEW *", "update t/ modified-new ?b"},
        {"UPDATE t REMOVE a RETURNING MODIFIED OLD *", "update t/ modified-old"},
        {"FROM t WHERE b = 1 REMOVE a RETURNING ALL NEW *", "update t/ all-new ?b"},
        {"DELETE FROM t WHERE b = 1 RETURNING ALL OLD *", "delete t/ all-old ?b"});
}

static void faulty_statements(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        parse, {"", "1 validation error detected: ..."},
        {"SELECTT * FROMM t", ILL_FORMED "Expected data manipulation"},
        {" ", ILL_FORMED "Expected data manipulation"},
        {"SELECT * FROM", ILL_FORMED "Unexpected term"},
        {"DELETE FROM WHERE a = 1", ILL_FORMED "Expected identifier for simple path"},
        {"SELECT * FROM t; SELECT * FROM t", LEFT_OVER},
        {"DELETE FROM t WHERE a = 1 ORDER BY a", LEFT_OVER},
        {"FROM t SET a = 1 WHERE b = 1", LEFT_OVER}, {"INSERT INTO t x VALUE {}", LEFT_OVER},
        {"UPDATE t WHERE a = 1", ILL_FORMED "Expected SET or REMOVE"},
        {"EXPLAIN DELETE FROM t", ILL_FORMED "Expected SELECT"},
        {"SELECT * FROM t x", "Aliasing is not supported"},
        {"SELECT a AS b FROM t", "Aliasing is not supported"},
        {"SELECT * FROM a.b.c", "A path may contain at most 2 components in the FROM clause"},
        {"SELECT * FROM t.\"\"", "Path component cannot be an empty string"},
        {"DELETE FROM t.i", "This operation is not supported on an index"},
        {"SELECT\n \"é\", size(a) FROM t", "Unexpected path component at 2:7:4"},
        {"SELECT * FROM t LIMIT -1", "LIMIT must be ..."},
        {"SELECT * FROM t LIMIT 1.5", "LIMIT must be ..."},
        {"DELETE FROM t RETURNING ALL NEW *",
         "Invalid returning clause: RETURNING ALL NEW *. Only RETURNING ALL OLD * is allowed in "
         "DELETE statements."});
}

static void conditions(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        where, {"a = 2 AND s = 'it''s' AND t = TRUE AND z = null", "true"},
        {"a != 2 OR a <> .2e1", "false"}, {"a > -1 AND a >= +2 AND 3 > a AND a <= 2.", "true"},
        {"a = 2 OR a = 1 AND a = 3", "true"}, {"NOT a = 2 AND a = 1", "false"},
        {"(((a = 2)))", "true"}, {"a BETWEEN 1 AND 3 AND t", "true"},
        {"a NOT BETWEEN 1 AND 3", "false"}, {"a IN [1, 2] AND a IN (2) AND a NOT IN [m.k]", "true"},
        {"a IN []", "false"}, {"a IN ? AND s <> ?@[{'L':[{'N':'2'}]}, {'S':'?'}]", "true"},
        {"m['k'] = l[0] AND m = {'k': 1} AND ss = <<'y', 'x'>>", "true"},
        {"gone IS MISSING AND z IS NOT MISSING AND a <> MISSING", "true"},
        {"z IS NULL AND a IS NOT NULL AND NOT gone IS NULL", "true"},
        {"t IS BOOL AND s IS CHARACTER VARYING AND ss IS BAG AND l IS NOT BAG", "true"},
        {"Begins_With(\"s\", 'it') AND contains(ss, 'x') AND SIZE(l) = 2 AND attribute_type(m, "
         "'M')",
         "true"},
        {"attribute_exists(a) = true AND false = attribute_exists(gone)", "true"},
        {"attribute_exists(a) <> true", "false"});
}

static void faulty_conditions(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        where, {"", ILL_FORMED "Unexpected term"}, {"NOT", ILL_FORMED "Unexpected term"},
        {"a = 1 AND", ILL_FORMED "Missing right-hand side expression of infix operator"},
        {"ORDER BY a", ILL_FORMED "Unexpected keyword"},
        {"IS NULL", ILL_FORMED "Unexpected operator"},
        {"a IS FOO", ILL_FORMED "Expected type name"},
        {"m.inner = 1", ILL_FORMED "Invalid path dot component"}, {"a = 1 # note", ILL_FORMED},
        {"a = 1 /*/", ILL_FORMED}, {"a = 'x''", ILL_FORMED}, {"a = 1e2147483648", ILL_FORMED},
        {"a = 1.5e-2147483647", ILL_FORMED}, {"a = 1e126 e5", LEFT_OVER},
        {"a NOT LIKE 'x'", "Unsupported operator: LIKE"},
        {"a + 1 = 3", "Unsupported use of + at 1:25:1"},
        {"EXISTS(a)", "Unrecognized function: exists at 1:23:6"},
        {"7", "Expected a condition at 1:23:1"},
        {"a IN 1", "The right side of IN must be a list at 1:28:1"},
        {"attribute_exists()", "Incorrect number of operands ..."},
        {"a < TRUE", "Incorrect operand type for operator or function; operator or function: <, "
                     "operand type: BOOL"},
        {"a = ?", "Number of parameters in request and statement don't match."},
        {"a = '?'@[{'S':''}]", "Number of parameters ..."}, {"a = ?@{}", "malformed: ..."});
}

static void columns(UNUSED_STATE)
{
    CHECK_EXAMPLES(select_columns, {"*", show_attributes(attributes_from(ITEM))},
                   {"t, m.k, gone, a, a", "{a:2,k:1,t:true}"}, {"l[0], l", "{l:[1,{k:5}],l[0]:1}"},
                   {"gone", "{}"},
                   {"m.k, l[1].k", "Two selected paths would both be returned as k"});
}

static void literals(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        insert,
        {"{'b': [7.32e6, - .5, '', NULL, {}], 'a': <<3, 1.0>>}",
         "{a:<<1,3>>,b:[7320000,-0.5,'',null,{}]}"},
        {"{?: <<?, ?>>, 'b': [?]}@[{'S':'a'}, {'B':'Ag=='}, {'B':'AQ=='}, {'M':{}}]",
         "{a:<<AQ==,Ag==>>,b:[{}]}"},
        {"?@[{'M':{'a':{'N':'1'}}}]", "{a:1}"}, {"[1]", "The value to insert must be a tuple ..."},
        {"{a: 1}", "A name in a tuple must be a string ..."},
        {"{'a': <<>>}", "Empty bags are not supported"},
        {"{'a': <<1, 'x'>>}", "A set must hold only ..."},
        {"{'a': <<[]>>}", "A set must hold only ..."},
        {"{'a': <<'x', 'x'>>}", INVALID_PARAMETER "Input collection [x, x] contains duplicates."},
        {"{'a': f(1)}", "Unsupported data type: f under key root at 1:27:1"},
        {"{'a': {'x': [1, 1e126]}}", "Number overflow. Attempting to store a number with magnitude "
                                     "larger than supported range under root.x[1]"},
        {text_of("{'a': %s%s}", repeated("[", 32), repeated("]", 32)), "{a:[[..."},
        {text_of("{'a': %s%s}", repeated("[", 33), repeated("]", 33)), ITEM_TOO_DEEP});
}

static void updates(UNUSED_STATE)
{
    CHECK_EXAMPLES(
        update,
        {"SET a = a -1 + 10, b = a SET m.j = ? REMOVE z, t@[{'S':'x'}]", "{a:11,b:2,m:{j:'x'}}"},
        {"SET l = LIST_APPEND([0], l) SET n = if_not_exists(n, 0) + 1", "{l:[0,1,{k:5}],n:1}"},
        {"SET ss = set_add(ss, <<'a'>>) SET ns = SET_ADD(ns, <<1>>)",
         "{ns:<<1>>,ss:<<'a','x','y'>>}"},
        {"SET ss = set_delete(ss, <<'x', 'y'>>)", "{}"},
        {"SET a = 1 REMOVE a", "Two document paths overlap ..."},
        {"SET ss = set_add(ss, <<1>>)",
         "An operand in the update expression has an incorrect data type"},
        {"SET ss = set_add(ss)", "SET_ADD must have exactly two arguments at 1:19:7"},
        {"SET b = set_delete(ss, <<1>>)",
         "The first argument to SET_DELETE must equal the assignment value at 1:18:10"},
        {"SET ss = set_add(ss, ['x'])",
         "The second argument to SET_ADD must be a value with type SET at 1:27:2"},
        {"SET a = size(s)", "Unsupported use of size at 1:18:4"},
        {"SET a = MISSING", "Unsupported use of MISSING ..."});
}

static const char *where_on_small_stack(const char *text)
{
    return on_small_stack(where, text);
}

static void limits(UNUSED_STATE)
{
    const char *too_deep = "The statement is nested more than 256 levels deep";
    CHECK_EXAMPLES(where_on_small_stack, {text_of("s <> '%s'", repeated("é", 8163)), "true"},
                   {text_of("s <> '%s'", repeated("é", 8164)), "1 validation error detected: ..."},
                   {text_of("%st", repeated("a=1 OR ", 1100)), "true"},
                   {text_of("%st", repeated("NOT ", 254)), "true"}, {repeated("(", 8000), too_deep},
                   {repeated("f(", 4000), too_deep}, {repeated("a IN(", 1600), too_deep},
                   {text_of("a = 1%s", repeated("+1", 4000)), too_deep},
                   {text_of("%sa%s = 1", repeated("size(", 250), repeated(")", 250)),
                    "Incorrect operand type ..."},
                   {text_of("a IN [%s]", numbered("%zu", ",", 101)),
                    "The IN operator is provided with too many ..."},
                   {text_of("a%s = 1", repeated("[0]", 32)), "The document path has too many ..."});
    assert_string_equal(on_small_stack(update, text_of("SET a = 0%s", repeated("+1", 256))),
                        "{a:256}");
}

static int sign(int order)
{
    return (order > 0) - (order < 0);
}

static void values_have_a_total_order(UNUSED_STATE)
{
    bytes_t ascending =
        value_find(attributes_from("{l:[false,true,-1,2,10,'','Z','a','é',[],[2],[2,1],[10],"
                                   "{a:2},{b:1},<<'a'>>,<<2>>,<<10>>,null]}"),
                   BYTES("l"))
            .payload;
    for (struct value value; value_next(&ascending, &value);)
        assert_true(partiql_compare(value, value_at(ascending, 0)) < 0);

    struct random random = {5};
    for (int round = 0; round < 3000; round++) {
        struct value a = random_value(&random, 1), b = random_value(&random, 1),
                     c = random_value(&random, 1);
        int order = sign(partiql_compare(a, b));
        assert_int_equal(order, -sign(partiql_compare(b, a)));
        assert_int_equal(order == 0, value_equal(a, b));
        if (order == sign(partiql_compare(b, c)))
            assert_int_equal(order, sign(partiql_compare(a, c)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCOPED(statements),
        SCOPED(faulty_statements),
        SCOPED(conditions),
        SCOPED(faulty_conditions),
        SCOPED(columns),
        SCOPED(literals),
        SCOPED(updates),
        SCOPED(limits),
        SCOPED(values_have_a_total_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
