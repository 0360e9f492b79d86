/* The contract, and what store.h adds to it, on each engine. */
#include "unit.h"

#include "contract.h"
#include "store_fixture.h"

#define SYSTEM ((struct stamp){SHARD_SYSTEM_TABLE, 0})
#define KEY BYTES("key")

static struct fixture fixture;

static void create_in_memory(void)
{
    fixture = (struct fixture){.store = store_open_memory(SIZE_MAX)};
}

static void create_directory(void)
{
    fixture_create(&fixture, 256 << 20);
}

/* Caches of a few rows, and a flush every few commits. */
static void create_starved_directory(void)
{
    fixture_create(&fixture, 256 << 10);
}

static struct shard *open_shard(struct loop *loop, struct shard_guard *guard)
{
    return store_shard(fixture.store, 1, loop, guard);
}

static void restart(void)
{
    fixture_restart(&fixture);
}

static void destroy(void)
{
    fixture_destroy(&fixture);
}

static struct probe open_probe(uint32_t id)
{
    struct probe probe = fixture_probe(&fixture, id);
    probe_fence(&probe, STAMP);
    return probe;
}

static void shards_are_apart(UNUSED_STATE)
{
    struct probe first = open_probe(1), second = fixture_probe(&fixture, 2);
    assert_int_equal(probe_commit(&first, CHANGES(PUT(STAMP, KEY, KEY, 1))), ST_OK);
    assert_int_equal(probe_run(&second, call_get(&second, STAMP, &KEY, 1)), ST_STALE_MAP);
    probe_fence(&second, STAMP);
    assert_int_equal(probe_scan(&second, STAMP, scan_of(ALL_KEYS, SCAN_ROWS)).count, 0);
    probe_drop(&second, STAMP.table);
    assert_row(probe_get(&first, STAMP, KEY), KEY, 1);
    probe_close(&first);
    probe_close(&second);
}

static void shards_with_identities_are_listed(UNUSED_STATE)
{
    const uint32_t ids[] = {1, 2, 256, 257, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        struct probe probe = open_probe(ids[i]);
        bytes_t key = i % 2 == 0 ? SHARD_IDENTITY_KEY : KEY;
        assert_int_equal(probe_commit(&probe, CHANGES(PUT(SYSTEM, key, KEY, 1))), ST_OK);
        probe_close(&probe);
    }
    const uint32_t listed[] = {1, 256, UINT32_MAX, 0};
    struct scope scope = {0};
    uint32_t id = 0;
    for (size_t i = 0; i < COUNT_OF(listed); i++) {
        assert_int_equal(store_next_shard(&scope, fixture.store, id, &id), ST_OK);
        assert_int_equal(id, listed[i]);
    }
    arena_free(&scope.arena);
}

static enum status admit_if_named(struct shard_guard *guard, struct scope *scope, bytes_t identity)
{
    (void)guard;
    return identity.size > 0 ? ST_OK : fail(scope, ST_INVALID, "no identity");
}

static void a_commit_spans_siblings(UNUSED_STATE)
{
    struct shard_guard guard = {admit_if_named};
    struct probe first = open_probe(1), second = fixture_probe(&fixture, 2);
    struct change changes[] = {PUT(STAMP, KEY, BYTES("1"), 1),
                               PUT_IF(STAMP, KEY, BYTES("2"), 2, 7)};
    struct shard *sibling = changes[1].sibling = store_shard(fixture.store, 2, first.loop, &guard);
    assert_non_null(sibling->engine);
    assert_ptr_equal(sibling->engine, first.shard->engine);

    assert_int_equal(probe_commit(&first, changes, 2), ST_UNAVAILABLE);
    assert_int_equal(probe_commit(&second, CHANGES(PUT(SYSTEM, SHARD_IDENTITY_KEY, KEY, 1))),
                     ST_OK);
    assert_int_equal(probe_commit(&first, changes, 2), ST_STALE_MAP);
    probe_fence(&second, STAMP);
    assert_int_equal(probe_commit(&first, changes, 2), ST_CONFLICT);
    assert_int_equal(probe_get(&first, STAMP, KEY).version, VERSION_ABSENT);

    changes[1].expected = VERSION_ABSENT;
    assert_int_equal(probe_commit(&first, changes, 2), ST_OK);
    assert_row(probe_get(&first, STAMP, KEY), BYTES("1"), 1);
    assert_row(probe_get(&second, STAMP, KEY), BYTES("2"), 2);
    sibling->close(sibling);
    probe_close(&first);
    probe_close(&second);
}

static void impossible_keys_and_drops_are_refused(UNUSED_STATE)
{
    struct probe probe = open_probe(1);
    const bytes_t keys[] = {BYTES(""), probe_noise(&probe, 1, SHARD_KEY_SIZE_MAX + 1)};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_int_equal(probe_commit(&probe, CHANGES(PUT(STAMP, keys[i], KEY, 9))), ST_INVALID);
        assert_int_equal(probe_run(&probe, call_get(&probe, STAMP, &keys[i], 1)), ST_INVALID);
    }
    assert_int_equal(probe_run(&probe, call_drop(&probe, SHARD_SYSTEM_TABLE)), ST_INVALID);
    probe_close(&probe);
}

static const struct shard_factory *factory;

static int set_up(UNUSED_STATE)
{
    factory->create();
    return 0;
}

static int tear_down(UNUSED_STATE)
{
    destroy();
    return 0;
}

static int run_all(const char *name, const struct shard_factory *tested)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(shards_are_apart, set_up, tear_down),
        cmocka_unit_test_setup_teardown(shards_with_identities_are_listed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_commit_spans_siblings, set_up, tear_down),
        cmocka_unit_test_setup_teardown(impossible_keys_and_drops_are_refused, set_up, tear_down),
    };
    factory = tested;
    return contract_run(name, tested) + cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

int main(void)
{
    const struct shard_factory memory = {create_in_memory, open_shard, NULL, destroy};
    const struct shard_factory directory = {create_directory, open_shard, restart, destroy};
    const struct shard_factory starved = {create_starved_directory, open_shard, restart, destroy};
    return run_all("memory", &memory) + run_all("directory", &directory) +
           run_all("starved directory", &starved);
}
