/* Swaps the words of valid texts about. Each result must be refused with a reason, or be safe to
 * run and give only well-formed items. */
#include "support.h"

#include "item/partiql.h"

enum {
    ROUNDS = 10000,
    WORDS_MAX = 256
};

typedef enum status runner(bytes_t text, struct placeholders *placeholders, bytes_t item);

static enum status check_update(const struct update *update, bytes_t item)
{
    struct item updated;
    if (update_apply(scope, update, item, &updated) == ST_OK)
        assert_true(item_well_formed(updated));
    return ST_OK;
}

static enum status run_condition(bytes_t text, struct placeholders *placeholders, bytes_t item)
{
    const struct condition *condition, *opposite;
    key_condition_parse(scope, placeholders, text, &(struct key_condition){0});
    TRY(condition_parse(scope, placeholders, "Test", text, &condition));
    bytes_t negated = bytes_of(text_of("NOT (:1 = :1 AND NOT :1 = :1 OR %.*s)", BYTES_ARG(text)));
    assert_ok(condition_parse(scope, placeholders, "Test", negated, &opposite));
    assert_true(condition_holds(condition, item) != condition_holds(opposite, item));
    return ST_OK;
}

static enum status run_update(bytes_t text, struct placeholders *placeholders, bytes_t item)
{
    const struct update *update;
    TRY(update_parse(scope, placeholders, text, &update));
    return check_update(update, item);
}

static enum status run_statement(bytes_t text, struct placeholders *placeholders, bytes_t item)
{
    (void)placeholders;
    const struct json *parameters =
        memchr(text.data, '?', text.size) ? json_from("[{'NS':['1']}]") : NULL;
    struct partiql_statement statement;
    TRY(partiql_parse(scope, text, parameters, &statement));
    struct partiql_key key = {(bytes_t[]){BYTES("a"), BYTES("b")}, 2, 1};
    struct partiql_plan plan = partiql_plan(&scope->arena, statement.where, &key);
    if (statement.where && condition_holds(statement.where, item))
        assert_true(plan.count > 0);
    struct buffer out = new_buffer();
    partiql_project(&statement, item, &out);
    assert_true(item_well_formed(item_of(buffer_bytes(&out))) && item_well_formed(statement.item));
    return statement.update ? check_update(statement.update, item) : ST_OK;
}

static size_t split(const char *text, bytes_t *words)
{
    size_t count = 0;
    for (const char *end; *text; text = end + (*end != 0)) {
        end = strchrnul(text, ' ');
        words[count++] = (bytes_t){text, (size_t)(end - text)};
    }
    return count;
}

/* The copy has no byte to spare, so the sanitizer sees a read past its end. */
static bytes_t mutate(struct random *random, const char *sample, const char *donor)
{
    bytes_t words[WORDS_MAX], spares[WORDS_MAX] = {0};
    size_t count = split(sample, words), spare_count = split(donor, spares);
    struct buffer text = new_buffer();
    for (size_t i = 0; i < count; i++) {
        uint64_t choice = random_below(random, 3 * count);
        bytes_t spare = spares[random_below(random, spare_count)];
        if (choice == 1 || choice == 2)
            buffer_printf(&text, " %.*s", BYTES_ARG(spare));
        if (choice > 1)
            buffer_printf(&text, " %.*s", BYTES_ARG(words[i]));
    }
    size_t size = random_below(random, 8) ? text.size : random_below(random, text.size + 1);
    return (bytes_t){memcpy(arena_alloc(&scope->arena, size), buffer_bytes(&text).data, size),
                     size};
}

static void check_mutants(runner *run, const char *const *samples, size_t count)
{
    struct random random = {7};
    size_t accepted = 0;
    for (int round = 0; round < ROUNDS; round += 100) {
        struct placeholders *placeholders = usual_placeholders();
        bytes_t item = random_attributes(&random);
        for (int i = 0; i < 100; i++) {
            const char *sample = samples[random_below(&random, count)];
            scope->error = NULL;
            enum status status = run(mutate(&random, sample, samples[random_below(&random, count)]),
                                     placeholders, item);
            assert_true(status == ST_OK || (status == ST_INVALID && scope->error));
            accepted += status == ST_OK;
        }
        empty_scope(NULL);
    }
    assert_in_range(accepted, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

static void conditions(UNUSED_STATE)
{
    static const char *const samples[] = {
        "a = :1 AND begins_with ( b , :x )", "NOT ( size ( a ) < b[0] OR c IN ( :m , d.a ) )",
        "( a ) BETWEEN :1 AND size(b)",
        "attribute_type ( #a , :N ) OR attribute_exists(b) AND contains ( c , :b )"};
    check_mutants(run_condition, samples, COUNT_OF(samples));
}

static void updates(UNUSED_STATE)
{
    static const char *const samples[] = {
        "SET a = if_not_exists ( a , :1 ) + ( :2 - b )", "ADD a :ss , b :1 DELETE c :ns",
        "SET b = list_append ( :l , if_not_exists ( c , :l ) ) REMOVE d[1] , e",
        "SET a.b = :m , c[2] = d"};
    check_mutants(run_update, samples, COUNT_OF(samples));
}

static void statements(UNUSED_STATE)
{
    static const char *const samples[] = {
        "SELECT a , b.c FROM t WHERE a IN [ 1 , 'a' ] AND b NOT BETWEEN -1 AND 1e1 ORDER BY a DESC "
        "LIMIT 1",
        "DELETE FROM \"t\" WHERE NOT ( size(a) >= 1 OR b IS NOT NULL ) AND contains ( c , ? ) = "
        "TRUE",
        "INSERT INTO t VALUE { 'a' : << 1 , 2 >> , 'b' : [ NULL , ? , {} ] } /**/ ;",
        "UPDATE t SET a = a + 1 , b = set_add ( b , <<'a'>> ) REMOVE c[0] WHERE d <> MISSING",
        "UPDATE t SET a = list_append ( if_not_exists ( a , [] ) , [1] )"};
    check_mutants(run_statement, samples, COUNT_OF(samples));
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCOPED(conditions), SCOPED(updates), SCOPED(statements)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
