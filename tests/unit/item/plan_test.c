#include "support.h"

#include "item/partiql.h"

static const bytes_t key_names[] = {{"p", 1}, {"k", 1}};
static const struct partiql_key key = {key_names, 2, 1};

static struct partiql_statement statement_of(const char *clauses)
{
    struct partiql_statement statement;
    assert_ok(
        partiql_parse(scope, bytes_of(text_of("SELECT * FROM t %s", clauses)), NULL, &statement));
    return statement;
}

static struct partiql_plan plan_of(const char *where)
{
    return partiql_plan(&scope->arena, statement_of(text_of("WHERE %s", where)).where, &key);
}

static const char *describe(const char *where)
{
    struct partiql_plan plan = plan_of(where);
    struct buffer out = new_buffer();
    buffer_printf(&out, "%zu fixed%s:", plan.fixed, plan.filtered ? ", filtered" : "");
    for (size_t i = 0; i < plan.count; i++)
        buffer_printf(&out, " (%s)",
                      show_terms(plan.alternatives[i].terms, plan.alternatives[i].count));
    return buffer_text(&out);
}

static const char *single_key(const char *where)
{
    struct partiql_plan plan = plan_of(where);
    bytes_t attributes;
    return partiql_single_key(scope, &plan, &key, &attributes) ? scope->error
                                                               : show_attributes(attributes);
}

static const char *extension(const char *clauses)
{
    struct partiql_statement statement = statement_of(clauses);
    struct partiql_plan plan = partiql_plan(&scope->arena, statement.where, &key);
    const char *name = partiql_extension(&statement, &plan, &key);
    return name ? name : "none";
}

static void plans(UNUSED_STATE)
{
    CHECK_EXAMPLES(describe, {"k = 'a' AND 1 = p", "2 fixed: (p = 1 AND k = 'a')"},
                   {"p IN [10, 2, 2] AND x = 1", "1 fixed, filtered: (p = 2) (p = 10)"},
                   {"p > 1 AND p <= 5 AND p >= 1 AND p < 9", "0 fixed: (p > 1 AND p <= 5)"},
                   {"k >= 1 AND k <= 5", "0 fixed: (k BETWEEN 1 5)"},
                   {"p >= 1 AND p <= 1", "1 fixed: (p = 1)"},
                   {"begins_with(k, 'a') AND begins_with(k, 'ab') AND k > 'abc'",
                    "0 fixed: (k BEGINS 'ab' AND k > 'abc')"},
                   {"p = 1 AND (k < 2 OR k = 7)", "1 fixed: (p = 1 AND k < 2) (p = 1 AND k = 7)"},
                   {"p = 1 AND x = 1 OR p = 1 AND x = 2", "1 fixed, filtered: (p = 1)"},
                   {"p = 1 OR x = 1", "0 fixed, filtered: ()"},
                   {"NOT p = 1 AND p <> 2 AND p.a = 1", "0 fixed, filtered: ()"},
                   {"p IN [1, x]", "0 fixed, filtered: ()"}, {"p = 1 AND p = '1'", "2 fixed:"},
                   {"p > 1 AND p <= 1", "2 fixed:"});
}

static void too_many_alternatives_widen_the_plan(UNUSED_STATE)
{
    const char *hundred = numbered("%zu", ",", 100);
    struct partiql_plan plan =
        plan_of(text_of("p IN [%s] AND k IN [%s]", numbered("%zu", ",", 40), hundred));
    assert_true(plan.count == 4000 && plan.fixed == 2 && !plan.filtered);
    plan = plan_of(text_of("p IN [%s] AND k IN [%s]", hundred, hundred));
    assert_true(plan.count == 100 && plan.fixed == 1 && plan.filtered);
    plan = plan_of(text_of("p = 1%s", repeated(" AND (k > 1 OR k < 9)", 300)));
    assert_true(plan.count == 1 && plan.fixed == 1 && plan.filtered);
    plan = plan_of(text_of("k = 1%s", repeated(" AND (p > 1 OR p < 9)", 300)));
    assert_true(plan.count == 1 && plan.alternatives->count == 0 && plan.filtered);
}

static void writes_name_one_key(UNUSED_STATE)
{
    const char *refusal =
        "Where clause does not contain a mandatory equality on all key attributes";
    CHECK_EXAMPLES(single_key, {"p = 1 AND (x = 1 OR x = 2) AND k = 'a'", "{k:'a',p:1}"},
                   {"p = 1", refusal}, {"p = 1 AND k > 1", refusal},
                   {"p IN [1, 2] AND k = 1", refusal}, {"p = 1 AND p = 2 AND k = 1", refusal});
}

static void extensions_are_named(UNUSED_STATE)
{
    CHECK_EXAMPLES(extension, {"", "none"}, {"WHERE p IN [1, 2] ORDER BY p DESC, k", "none"},
                   {"LIMIT 1", "LIMIT"}, {"ORDER BY k", "ORDER BY without an equality ..."},
                   {"WHERE p = 1 ORDER BY x", "ORDER BY on an attribute outside the key"},
                   {"WHERE p = 1 ORDER BY k.a", "ORDER BY on an attribute outside the key"});
}

/* Items have p, k and x, each one of these, which ascend. */
static const char *const texts[] = {"", "a", "ab", "b"};
enum {
    ITEM_COUNT = 4 * 4 * 4
};

static const char *text_in(unsigned item, size_t attribute)
{
    return texts[item >> 2 * attribute & 3];
}

static bool passes(enum key_operator comparison, const char *text, const char *value,
                   const char *upper)
{
    int order = strcmp(text, value);
    const bool results[] = {order == 0,
                            (order < 0),
                            order <= 0,
                            (order > 0),
                            order >= 0,
                            order >= 0 && strcmp(text, upper) <= 0,
                            bytes_has_prefix(bytes_of(text), bytes_of(value))};
    return results[comparison];
}

/* Writes a random condition, and returns a bit for each item that meets it. */
static uint64_t random_condition(struct random *random, size_t depth, struct buffer *out)
{
    static const char *const tests[] = {"%c = '%s'",
                                        "%c < '%s'",
                                        "%c <= '%s'",
                                        "%c > '%s'",
                                        "%c >= '%s'",
                                        "%c BETWEEN '%s' AND '%s'",
                                        "begins_with(%c, '%s')",
                                        "%c IN ['%s', '%s']"};
    uint64_t choice = depth ? random_below(random, 10) : 9, meet = 0;
    if (choice < 8) {
        buffer_printf(out, "%s(", choice == 0 ? "NOT " : "");
        uint64_t left = random_condition(random, depth - 1, out);
        buffer_printf(out, "%s", choice < 3 ? " OR " : " AND ");
        uint64_t right = random_condition(random, depth - 1, out);
        buffer_append_byte(out, ')');
        return choice == 0 ? ~(left | right) : choice < 3 ? left | right : left & right;
    }
    size_t test = random_below(random, COUNT_OF(tests)), attribute = random_below(random, 7) / 3;
    size_t low = random_below(random, 4), high = low + random_below(random, 4 - low);
    buffer_printf(out, tests[test], "pkx"[attribute], texts[low], texts[high]);
    for (unsigned item = 0; item < ITEM_COUNT; item++) {
        const char *text = text_in(item, attribute);
        bool met = test > KEY_BEGINS_WITH ? text == texts[low] || text == texts[high]
                                          : passes(test, text, texts[low], texts[high]);
        meet |= (uint64_t)met << item;
    }
    return meet;
}

static bool plan_allows(const struct partiql_plan *plan, unsigned item)
{
    bool allowed = false;
    for (size_t i = 0; i < plan->count && !allowed; i++) {
        allowed = true;
        for (size_t j = 0; j < plan->alternatives[i].count; j++) {
            const struct key_term *term = &plan->alternatives[i].terms[j];
            allowed &= passes(term->comparison, text_in(item, term->name.data[0] == 'k'),
                              text_of("%.*s", BYTES_ARG(term->value.payload)),
                              text_of("%.*s", BYTES_ARG(term->upper.payload)));
        }
    }
    return allowed;
}

static void conditions_and_plans_agree_with_a_model(UNUSED_STATE)
{
    bytes_t items[ITEM_COUNT];
    for (unsigned item = 0; item < ITEM_COUNT; item++)
        items[item] = attributes_from(text_of("{p:'%s',k:'%s',x:'%s'}", text_in(item, 0),
                                              text_in(item, 1), text_in(item, 2)));
    struct random random = {6};
    for (int round = 0; round < 1500; round++) {
        struct buffer text = new_buffer();
        buffer_append(&text, BYTES("WHERE "));
        uint64_t meet = random_condition(&random, 1 + round % 4, &text);
        const struct condition *where = statement_of(buffer_text(&text)).where;
        struct partiql_plan plan = partiql_plan(&scope->arena, where, &key);
        for (unsigned item = 0; item < ITEM_COUNT; item++) {
            bool met = meet >> item & 1;
            assert_int_equal(condition_holds(where, items[item]), met);
            if (met || !plan.filtered)
                assert_int_equal(plan_allows(&plan, item), met);
        }
    }
}

static size_t count_blocks(const struct arena *arena)
{
    size_t count = 0;
    /* Each block starts with a pointer to the next. */
    for (void *block = arena->blocks; block; block = *(void **)block)
        count++;
    return count;
}

static void boxes_that_were_tried_are_not_kept(UNUSED_STATE)
{
    const char *text = text_of("WHERE p IN [%s] AND p IN [%s]", numbered("%zu", ",", 100),
                               numbered("-%zu", ",", 100));
    struct arena arena = {0};
    assert_int_equal(partiql_plan(&arena, statement_of(text).where, &key).count, 1);
    assert_in_range(count_blocks(&arena), 1, 2);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCOPED(plans),
        SCOPED(too_many_alternatives_widen_the_plan),
        SCOPED(boxes_that_were_tried_are_not_kept),
        SCOPED(writes_name_one_key),
        SCOPED(extensions_are_named),
        SCOPED(conditions_and_plans_agree_with_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
