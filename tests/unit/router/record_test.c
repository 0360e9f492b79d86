#include "router/catalog/table_record.h"
#include "router/plan.h"
#include "unit.h"

static char *record_of_hashed_table(struct scope *scope)
{
    struct table table = {
        .id = 1,
        .version = 1,
        .definition = {.name = BYTES("items"), .key = {{{BYTES("id"), VALUE_S}}, 1, 1}}};
    assert_int_equal(settings_read(scope, NULL, 0, &table.definition.key, &table.settings), ST_OK);
    const struct cleave_member shards[] = {{1, BYTES("s1"), 100}, {2, BYTES("s2"), 100}};
    table.map = plan_first(&scope->arena, &table, (struct members){shards, COUNT_OF(shards)});
    table.settled = plan_of(&table, &(struct cluster){0}, table.map);
    return (char *)arena_copy(&scope->arena, table_encode(&scope->arena, &table)).data;
}

static void a_map_made_with_another_hash_is_refused(UNUSED_STATE)
{
    struct scope scope = {0};
    struct table table;
    char *record = record_of_hashed_table(&scope);
    assert_int_equal(table_decode(&scope, bytes_of(record), &table), ST_OK);

    char *last_digit = strchr(strstr(record, "\"fingerprint\":"), ',') - 1;
    *last_digit ^= 1;
    assert_int_equal(table_decode(&scope, bytes_of(record), &table), ST_DAMAGED);
    assert_non_null(strstr(scope.error, "computes it differently"));
    arena_free(&scope.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_map_made_with_another_hash_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
