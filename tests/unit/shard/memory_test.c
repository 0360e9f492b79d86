#include "unit.h"

#include "store_fixture.h"

static void a_full_store_takes_what_makes_room(UNUSED_STATE)
{
    struct fixture fixture = {.store = store_open_memory(100 * FIXTURE_VALUE_SIZE)};
    struct probe probe = fixture_probe(&fixture, 1);
    probe_fence(&probe, STAMP);
    size_t count = 0;
    struct shard_call *call;
    while (probe_run(&probe, call = fixture_put_call(&probe, count, 1)) == ST_OK)
        count++;
    assert_int_equal(call->status, ST_UNAVAILABLE);
    assert_non_null(strstr(call->scope->error, "size limit"));
    assert_in_range(count, 80, 99);
    fixture_check(&probe, count);

    bytes_t first = probe_key(&probe, 0), value = probe_noise(&probe, 0, 50 * FIXTURE_VALUE_SIZE);
    assert_int_equal(probe_commit(&probe, CHANGES(DELETE_IF(STAMP, first, 1))), ST_OK);
    assert_int_equal(probe_run(&probe, fixture_put_call(&probe, 0, 1)), ST_OK);

    struct stamp system = {SHARD_SYSTEM_TABLE, 0}, next = {2, 1},
                 catalog = {SHARD_CATALOG_TABLES + 1, 1};
    assert_int_equal(probe_commit(&probe, CHANGES(PUT(system, first, value, 1))), ST_OK);
    probe_fence(&probe, catalog);
    assert_int_equal(probe_commit(&probe, CHANGES(PUT(catalog, first, first, 1))), ST_OK);
    probe_fence(&probe, next);
    assert_int_equal(probe_commit(&probe, CHANGES(PUT(next, first, first, 1))), ST_UNAVAILABLE);
    probe_drop(&probe, STAMP.table);
    value.size = 40 * FIXTURE_VALUE_SIZE;
    assert_int_equal(probe_commit(&probe, CHANGES(PUT(next, first, value, 1))), ST_OK);
    probe_close(&probe);
    fixture_destroy(&fixture);
}

static void run_without_waiting(struct task *task, void *argument)
{
    struct shard_call *call = argument;
    shard_start(task, call);
    assert_true(call->ended);
}

static void calls_end_at_once(UNUSED_STATE)
{
    struct fixture fixture = {.store = store_open_memory(SIZE_MAX)};
    struct probe probe = fixture_probe(&fixture, 1);
    struct shard_call *calls[] = {
        call_fence(&probe, STAMP, BYTES("")),
        fixture_put_call(&probe, 0, 10),
        call_scan(&probe, STAMP, scan_of(ALL_KEYS, SCAN_ROWS)),
        call_drop(&probe, STAMP.table),
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        assert_true(task_start(probe.loop, run_without_waiting, calls[i]));
        assert_int_equal(calls[i]->status, ST_OK);
    }
    assert_int_equal(calls[2]->scan.count, 10);

    assert_true(store_is_new(fixture.store));
    assert_int_equal(store_seal(&probe.scope, fixture.store), ST_OK);
    assert_false(store_is_new(fixture.store));
    probe_close(&probe);
    fixture_destroy(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_store_takes_what_makes_room),
        cmocka_unit_test(calls_end_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
