#include "unit.h"

#include "contract.h"

#define A BYTES("a")
#define B BYTES("b")
#define C BYTES("c")
#define NOTHING BYTES("")
#define SYSTEM ((struct stamp){SHARD_SYSTEM_TABLE, 0})

static const struct shard_factory *factory;

struct probe contract_open(struct shard_guard *guard)
{
    struct loop *loop = event_loop_new();
    return (struct probe){.loop = loop, .shard = factory->open(loop, guard)};
}

void contract_restart(struct probe *probe)
{
    probe_close(probe);
    if (factory->restart)
        factory->restart();
    *probe = contract_open(NULL);
}

static void put_numbered(struct probe *probe, struct stamp stamp, size_t count)
{
    struct change *changes = ARENA_NEW(&probe->scope.arena, struct change, count);
    for (size_t i = 0; i < count; i++)
        changes[i] = PUT(stamp, probe_key(probe, i), BYTES("12"), i + 1);
    struct shard_call *call = call_commit(probe, changes, count);
    call->commit.bulk = true;
    assert_int_equal(probe_run(probe, call), ST_OK);
}

static void gets_give_what_was_committed(void **state)
{
    struct probe *probe = *state;
    bytes_t binary = BYTES("\0\xff'\\\0"), large = probe_noise(probe, 1, 1 << 20);
    uint64_t highest = VERSION_ANY - 1;
    assert_int_equal(
        probe_commit(probe, CHANGES(PUT(STAMP, A, NOTHING, 1), PUT(STAMP, binary, binary, highest),
                                    PUT(STAMP, C, large, 3))),
        ST_OK);
    for (int round = 0; round < 2; round++) {
        struct shard_call *call = call_get(probe, STAMP, (bytes_t[]){C, A, B, binary, A}, 5);
        assert_int_equal(probe_run(probe, call), ST_OK);
        assert_row(call->get.rows[0], large, 3);
        assert_row(call->get.rows[1], NOTHING, 1);
        assert_row(call->get.rows[2], NOTHING, VERSION_ABSENT);
        assert_row(call->get.rows[3], binary, highest);
        assert_row(call->get.rows[4], NOTHING, 1);
        assert_bytes_equal(call->get.rows[3].key, binary);
        contract_restart(probe);
        large = probe_noise(probe, 1, 1 << 20);
    }
}

static void the_longest_keys_keep_their_order(void **state)
{
    enum {
        KEYS = 6
    };
    struct probe *probe = *state;
    bytes_t noise = probe_noise(probe, 2, SHARD_KEY_SIZE_MAX), keys[KEYS];
    /* Prefixes of one another, then keys that differ only in their last byte. */
    const size_t sizes[KEYS] = {1, 2700, noise.size - 1, noise.size, noise.size, noise.size};
    for (size_t i = KEYS; i-- > 0;) {
        char *key = (char *)arena_copy(&probe->scope.arena, noise).data;
        key[noise.size - 1] = "\0\0\0\0\x7f\x80"[i];
        keys[i] = (bytes_t){key, sizes[i]};
        assert_int_equal(
            probe_commit(probe, CHANGES(PUT_IF(STAMP, keys[i], A, i + 1, VERSION_ABSENT))), ST_OK);
    }
    for (int reverse = 0; reverse < 2; reverse++) {
        struct shard_scan scan = scan_of((struct cleave_key_range){keys[0], keys[5]}, SCAN_ROWS);
        scan.reverse = reverse;
        scan = probe_scan(probe, STAMP, scan);
        assert_int_equal(scan.count, 5);
        for (size_t i = 0; i < 5; i++)
            assert_bytes_equal(scan.rows[reverse ? 4 - i : i].key, keys[i]);
    }
    struct shard_scan one = scan_of((struct cleave_key_range){keys[4], ALL_KEYS.end}, SCAN_KEYS);
    one.row_limit = 1;
    assert_bytes_equal(probe_scan(probe, STAMP, one).last_key, keys[4]);
    assert_int_equal(probe_commit(probe, CHANGES(DELETE_IF(STAMP, keys[4], 5))), ST_OK);
    for (size_t i = 0; i < KEYS; i++)
        assert_int_equal(probe_get(probe, STAMP, keys[i]).version, i == 4 ? VERSION_ABSENT : i + 1);
}

static void a_failed_check_changes_nothing(void **state)
{
    struct probe *probe = *state;
    assert_int_equal(probe_commit(probe, CHANGES(PUT(STAMP, A, A, 1))), ST_OK);
    const struct change failing[] = {
        CHECK(STAMP, A, 2),        CHECK(STAMP, A, VERSION_ABSENT),        CHECK(STAMP, C, 1),
        PUT_IF(STAMP, A, B, 3, 2), PUT_IF(STAMP, A, B, 3, VERSION_ABSENT), DELETE_IF(STAMP, A, 2),
        DELETE_IF(STAMP, C, 1),
    };
    for (size_t i = 0; i < COUNT_OF(failing); i++)
        assert_int_equal(probe_commit(probe, CHANGES(PUT(STAMP, B, B, 2), failing[i])),
                         ST_CONFLICT);
    assert_row(probe_get(probe, STAMP, A), A, 1);
    assert_row(probe_get(probe, STAMP, B), NOTHING, VERSION_ABSENT);

    assert_int_equal(
        probe_commit(probe, CHANGES(CHECK(STAMP, A, 1), CHECK(STAMP, B, VERSION_ABSENT),
                                    DELETE_IF(STAMP, C, VERSION_ANY))),
        ST_OK);
    assert_row(probe_get(probe, STAMP, A), A, 1);
    assert_int_equal(probe_scan(probe, STAMP, scan_of(ALL_KEYS, SCAN_TOTALS)).count, 1);
}

static void one_refusal_fails_no_neighbour(void **state)
{
    enum {
        CALLS = 60
    };
    struct probe *probe = *state;
    const enum status statuses[] = {ST_OK, ST_CONFLICT, ST_STALE_MAP};
    struct shard_call *calls[CALLS];
    for (size_t i = 0; i < CALLS; i++) {
        struct stamp stamp = {i % 3 == 2 ? 2 : STAMP.table, STAMP.map_version};
        calls[i] = call_commit(probe, CHANGES(PUT(STAMP, probe_key(probe, i), A, i + 1),
                                              CHECK(stamp, A, i % 3 == 1 ? 7 : VERSION_ABSENT)));
    }
    probe_run_together(probe, calls, CALLS);
    for (size_t i = 0; i < CALLS; i++) {
        assert_int_equal(calls[i]->status, statuses[i % 3]);
        assert_int_equal(probe_get(probe, STAMP, probe_key(probe, i)).version,
                         i % 3 == 0 ? i + 1 : VERSION_ABSENT);
    }
}

static void one_of_rival_commits_wins(void **state)
{
    enum {
        CALLS = 20
    };
    struct probe *probe = *state;
    struct shard_call *calls[CALLS];
    uint64_t current = VERSION_ABSENT, next = 1;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < CALLS; i++, next++)
            calls[i] = call_commit(probe, CHANGES(PUT_IF(STAMP, A, A, next, current)));
        probe_run_together(probe, calls, CALLS);
        current = probe_get(probe, STAMP, A).version;
        assert_in_range(current, next - CALLS, next - 1);
        for (size_t i = 0; i < CALLS; i++)
            assert_int_equal(calls[i]->status, calls[i]->commit.changes->row.version == current
                                                   ? ST_OK
                                                   : ST_CONFLICT);
    }

    calls[0] = call_commit(probe, CHANGES(PUT(STAMP, B, B, 100), CHECK(STAMP, C, VERSION_ABSENT)));
    calls[1] = call_commit(probe, CHANGES(PUT(STAMP, C, C, 101), CHECK(STAMP, B, VERSION_ABSENT)));
    probe_run_together(probe, calls, 2);
    assert_int_equal(calls[0]->status + calls[1]->status, ST_OK + ST_CONFLICT);
}

static void a_commit_spans_tables(void **state)
{
    struct probe *probe = *state;
    struct stamp other = {FENCE_DROPPED - 1, 5}, stale = {other.table, 4};
    probe_fence(probe, other);
    assert_int_equal(probe_commit(probe, CHANGES(PUT(STAMP, A, A, 1), PUT(other, A, B, 2),
                                                 PUT(SYSTEM, A, C, 3))),
                     ST_OK);
    assert_int_equal(probe_commit(probe, CHANGES(DELETE_IF(STAMP, A, 1), CHECK(other, A, 1))),
                     ST_CONFLICT);
    struct shard_call *call = call_commit(
        probe, CHANGES(DELETE_IF(STAMP, A, 1), PUT(other, B, B, 4), PUT(stale, C, C, 5)));
    assert_int_equal(probe_run(probe, call), ST_STALE_MAP);
    assert_int_equal(call->refusal.stamp.table, other.table);

    const struct stamp stamps[] = {STAMP, other, SYSTEM};
    const bytes_t values[] = {A, B, C};
    for (size_t i = 0; i < COUNT_OF(stamps); i++) {
        struct shard_scan scan = probe_scan(probe, stamps[i], scan_of(ALL_KEYS, SCAN_ROWS));
        assert_int_equal(scan.count, 1);
        assert_row(scan.rows[0], values[i], i + 1);
    }
}

/* The commit's check would fail too: the fence comes first. */
static void assert_refused(struct probe *probe, struct stamp stamp, uint64_t fence, bytes_t payload)
{
    struct shard_call *calls[] = {
        call_get(probe, stamp, &A, 1),
        call_scan(probe, stamp, scan_of(ALL_KEYS, SCAN_ROWS)),
        call_scan(probe, stamp, scan_of((struct cleave_key_range){B, A}, SCAN_TOTALS)),
        call_commit(probe, CHANGES(PUT(stamp, A, C, 50))),
        call_commit(probe, CHANGES(CHECK(stamp, A, 51))),
    };
    probe_run_together(probe, calls, COUNT_OF(calls));
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        assert_int_equal(calls[i]->status, ST_STALE_MAP);
        assert_int_equal(calls[i]->refusal.stamp.table, stamp.table);
        assert_int_equal(calls[i]->refusal.stamp.map_version, fence);
        assert_bytes_equal(calls[i]->refusal.payload, payload);
    }
}

static void a_fence_refuses_older_stamps(void **state)
{
    struct probe *probe = *state;
    struct stamp older = {2, 4}, fence = {2, 5}, newer = {2, 6};
    bytes_t payload = BYTES("the\0map");
    assert_refused(probe, fence, 0, NOTHING);
    assert_int_equal(probe_run(probe, call_fence(probe, fence, payload)), ST_OK);
    assert_int_equal(probe_run(probe, call_fence(probe, fence, payload)), ST_OK);
    assert_int_equal(probe_commit(probe, CHANGES(PUT(newer, A, A, 1))), ST_OK);

    struct shard_call *lower = call_fence(probe, older, B);
    assert_int_equal(probe_run(probe, lower), ST_STALE_MAP);
    assert_int_equal(lower->refusal.stamp.map_version, fence.map_version);
    assert_bytes_equal(lower->refusal.payload, payload);

    contract_restart(probe);
    assert_refused(probe, older, fence.map_version, payload);
    assert_row(probe_get(probe, fence, A), A, 1);
    payload = probe_noise(probe, 3, 200000);
    assert_int_equal(probe_run(probe, call_fence(probe, newer, payload)), ST_OK);
    assert_refused(probe, fence, newer.map_version, payload);
    assert_row(probe_get(probe, newer, A), A, 1);
    assert_row(probe_get(probe, STAMP, A), NOTHING, VERSION_ABSENT);
}

static void a_drop_is_for_ever_and_spares_other_tables(void **state)
{
    struct probe *probe = *state;
    struct stamp dropped = {2, 1}, after = {3, 1}, unknown = {4, 1};
    probe_fence(probe, dropped);
    probe_fence(probe, after);
    put_numbered(probe, STAMP, 10);
    put_numbered(probe, dropped, 2000);
    put_numbered(probe, after, 10);
    probe_drop(probe, dropped.table);
    probe_drop(probe, dropped.table);
    probe_drop(probe, unknown.table);
    for (int round = 0; round < 2; round++) {
        assert_refused(probe, (struct stamp){dropped.table, FENCE_DROPPED - 1}, FENCE_DROPPED,
                       NOTHING);
        assert_int_equal(probe_run(probe, call_fence(probe, dropped, A)), ST_STALE_MAP);
        assert_int_equal(probe_run(probe, call_fence(probe, unknown, A)), ST_STALE_MAP);
        assert_int_equal(probe_scan(probe, STAMP, scan_of(ALL_KEYS, SCAN_KEYS)).count, 10);
        assert_int_equal(probe_scan(probe, after, scan_of(ALL_KEYS, SCAN_KEYS)).count, 10);
        contract_restart(probe);
    }
}

/* Twenty rows of 8 + 2 bytes; the range holds the ten from 5 to 14. */
static void check_limits(struct probe *probe, bool reverse, enum scan_detail detail)
{
    size_t row_size = detail == SCAN_KEYS ? 8 : 10;
    const struct {
        size_t row_limit, size_limit, count;
    } cases[] = {
        {1, SIZE_MAX, 1},           {9, SIZE_MAX, 9},     {11, SIZE_MAX, 10},
        {SIZE_MAX, SIZE_MAX, 10},   {100, 1, 1},          {100, 3 * row_size, 3},
        {100, 3 * row_size + 1, 4}, {2, 3 * row_size, 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct shard_scan scan = {.range = {probe_key(probe, 5), probe_key(probe, 15)},
                                  reverse,
                                  detail,
                                  cases[i].row_limit,
                                  cases[i].size_limit,
                                  .count = 99,
                                  .more = true};
        scan = probe_scan(probe, STAMP, scan);
        assert_int_equal(scan.count, cases[i].count);
        assert_int_equal(scan.size, scan.count * row_size);
        assert_int_equal(scan.more, scan.count < 10);
        assert_bytes_equal(scan.last_key,
                           probe_key(probe, reverse ? 15 - scan.count : 4 + scan.count));
        for (size_t at = 0; detail != SCAN_TOTALS && at < scan.count; at++) {
            size_t number = reverse ? 14 - at : 5 + at;
            assert_bytes_equal(scan.rows[at].key, probe_key(probe, number));
            assert_row(scan.rows[at], detail == SCAN_ROWS ? BYTES("12") : NOTHING, number + 1);
        }
    }
}

static void scans_stop_at_their_limits(void **state)
{
    struct probe *probe = *state;
    put_numbered(probe, STAMP, 20);
    bytes_t key = probe_key(probe, 5);
    const struct cleave_key_range empty[] = {
        {key, key}, {A, key}, {A, B}, {NOTHING, NOTHING}, {key, NOTHING}};
    for (int reverse = 0; reverse < 2; reverse++) {
        for (enum scan_detail detail = SCAN_ROWS; detail <= SCAN_TOTALS; detail++)
            check_limits(probe, reverse, detail);
        for (size_t i = 0; i < COUNT_OF(empty); i++) {
            struct shard_scan scan = scan_of(empty[i], SCAN_ROWS);
            scan.reverse = reverse;
            scan = probe_scan(probe, STAMP, scan);
            assert_int_equal(scan.count, 0);
            assert_false(scan.more);
        }
    }
}

struct test_guard {
    struct shard_guard guard;
    int asked;
};

static enum status admit_only_b(struct shard_guard *guard, struct scope *scope, bytes_t identity)
{
    CONTAINER_OF(guard, struct test_guard, guard)->asked++;
    if (bytes_equal(identity, B))
        return ST_OK;
    return fail(scope, ST_INVALID, "found '%.*s'", BYTES_ARG(identity));
}

static void assert_guarded(struct probe *probe, const char *reason)
{
    struct shard_call *calls[] = {
        call_get(probe, STAMP, &A, 1),
        call_scan(probe, STAMP, scan_of(ALL_KEYS, SCAN_ROWS)),
        call_commit(probe, CHANGES(PUT(STAMP, A, A, 9))),
        call_fence(probe, (struct stamp){STAMP.table, 9}, A),
        call_drop(probe, STAMP.table),
    };
    probe_run_together(probe, calls, COUNT_OF(calls));
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        assert_int_equal(calls[i]->status, ST_UNAVAILABLE);
        assert_non_null(strstr(calls[i]->scope->error, reason));
    }
}

static void nothing_is_served_until_the_guard_admits(void **state)
{
    struct probe *probe = *state;
    struct test_guard guard = {{admit_only_b}, 0};
    struct probe guarded = contract_open(&guard.guard);
    assert_guarded(&guarded, "found ''");
    probe_close(&guarded);

    assert_int_equal(probe_commit(probe, CHANGES(PUT(SYSTEM, SHARD_IDENTITY_KEY, A, 1))), ST_OK);
    contract_restart(probe);
    guarded = contract_open(&guard.guard);
    assert_guarded(&guarded, "found 'a'");
    assert_int_equal(probe_commit(probe, CHANGES(PUT(SYSTEM, SHARD_IDENTITY_KEY, B, 2))), ST_OK);
    assert_row(probe_get(&guarded, STAMP, A), NOTHING, VERSION_ABSENT);
    int asked = guard.asked;
    assert_row(probe_get(&guarded, STAMP, A), NOTHING, VERSION_ABSENT);
    assert_int_equal(guard.asked, asked);
    probe_close(&guarded);
}

static int set_up(void **state)
{
    static struct probe probe;
    factory->create();
    probe = contract_open(NULL);
    probe_fence(&probe, STAMP);
    *state = &probe;
    return 0;
}

static int tear_down(void **state)
{
    probe_close(*state);
    if (factory->destroy)
        factory->destroy();
    return 0;
}

#define CONTRACT_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int contract_run(const char *name, const struct shard_factory *tested)
{
    const struct CMUnitTest tests[] = {
        CONTRACT_TEST(gets_give_what_was_committed),
        CONTRACT_TEST(the_longest_keys_keep_their_order),
        CONTRACT_TEST(a_failed_check_changes_nothing),
        CONTRACT_TEST(one_refusal_fails_no_neighbour),
        CONTRACT_TEST(one_of_rival_commits_wins),
        CONTRACT_TEST(a_commit_spans_tables),
        CONTRACT_TEST(a_fence_refuses_older_stamps),
        CONTRACT_TEST(a_drop_is_for_ever_and_spares_other_tables),
        CONTRACT_TEST(scans_stop_at_their_limits),
        CONTRACT_TEST(nothing_is_served_until_the_guard_admits),
        CONTRACT_TEST(contract_matches_a_model),
        CONTRACT_TEST(contract_opposite_absence_checks_never_both_pass),
        CONTRACT_TEST(contract_reads_see_whole_commits_in_order),
        CONTRACT_TEST(contract_no_stale_write_follows_a_fence),
        CONTRACT_TEST(contract_a_snapshot_outlasts_every_change),
        CONTRACT_TEST(contract_a_hold_lapses_and_says_so),
    };
    factory = tested;
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}
