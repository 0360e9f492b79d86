/* Calls that race from two threads, each with its own loop and handle. */
#include "unit.h"

#include "contract.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    ROUNDS = 200,
    ROWS_PER_COMMIT = 8
};

struct race {
    void (*rival)(struct race *race, struct probe *probe);
    pthread_t thread;
    pthread_barrier_t line;
    _Atomic uint64_t acknowledged;
    enum status statuses[2][ROUNDS];
};

static void *run_rival(void *argument)
{
    struct race *race = argument;
    struct probe probe = contract_open(NULL);
    race->rival(race, &probe);
    probe_close(&probe);
    return NULL;
}

static void race_start(struct race *race)
{
    pthread_barrier_init(&race->line, NULL, 2);
    assert_int_equal(pthread_create(&race->thread, NULL, run_rival, race), 0);
}

static void race_end(struct race *race)
{
    pthread_join(race->thread, NULL);
    pthread_barrier_destroy(&race->line);
}

static void put_if_other_absent(struct race *race, struct probe *probe, size_t side)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        bytes_t mine = probe_key(probe, 2 * round + side),
                other = probe_key(probe, 2 * round + !side);
        pthread_barrier_wait(&race->line);
        race->statuses[side][round] =
            probe_commit(probe, CHANGES(PUT(STAMP, mine, mine, 2 * round + side + 1),
                                        CHECK(STAMP, other, VERSION_ABSENT)));
    }
}

static void put_on_second_side(struct race *race, struct probe *probe)
{
    put_if_other_absent(race, probe, 1);
}

void contract_opposite_absence_checks_never_both_pass(void **state)
{
    struct race race = {.rival = put_on_second_side};
    race_start(&race);
    put_if_other_absent(&race, *state, 0);
    race_end(&race);
    for (size_t round = 0; round < ROUNDS; round++)
        assert_int_equal(race.statuses[0][round] + race.statuses[1][round], ST_OK + ST_CONFLICT);
    assert_int_equal(probe_scan(*state, STAMP, scan_of(ALL_KEYS, SCAN_TOTALS)).count, ROUNDS);
}

static enum status put_all(struct probe *probe, struct stamp stamp, uint64_t version)
{
    struct change changes[ROWS_PER_COMMIT];
    for (size_t i = 0; i < ROWS_PER_COMMIT; i++)
        changes[i] = PUT(stamp, probe_key(probe, i), probe_key(probe, version), version);
    return probe_commit(probe, changes, ROWS_PER_COMMIT);
}

static void put_rising_versions(struct race *race, struct probe *probe)
{
    for (uint64_t version = 2; version <= 2 * ROUNDS; version++) {
        assert_int_equal(put_all(probe, STAMP, version), ST_OK);
        race->acknowledged = version;
    }
}

static const struct row *read_all(struct probe *probe, bool by_scan)
{
    if (by_scan) {
        struct shard_scan scan = probe_scan(probe, STAMP, scan_of(ALL_KEYS, SCAN_ROWS));
        assert_int_equal(scan.count, ROWS_PER_COMMIT);
        return scan.rows;
    }
    bytes_t keys[ROWS_PER_COMMIT];
    for (size_t i = 0; i < ROWS_PER_COMMIT; i++)
        keys[i] = probe_key(probe, ROWS_PER_COMMIT - 1 - i);
    struct shard_call *call = call_get(probe, STAMP, keys, ROWS_PER_COMMIT);
    assert_int_equal(probe_run(probe, call), ST_OK);
    return call->get.rows;
}

void contract_reads_see_whole_commits_in_order(void **state)
{
    struct probe *probe = *state;
    assert_int_equal(put_all(probe, STAMP, 1), ST_OK);
    struct race race = {.rival = put_rising_versions};
    race_start(&race);
    for (uint64_t seen = 1, round = 0; seen < 2 * ROUNDS; round++) {
        uint64_t acknowledged = race.acknowledged;
        const struct row *rows = read_all(probe, round % 2);
        assert_true(rows[0].version >= seen && rows[0].version >= acknowledged);
        seen = rows[0].version;
        for (size_t i = 0; i < ROWS_PER_COMMIT; i++)
            assert_row(rows[i], probe_key(probe, seen), seen);
        probe_forget(probe);
    }
    race_end(&race);
}

/* In each round, writes with that round's stamp until it is refused. */
static void put_until_fenced(struct race *race, struct probe *probe)
{
    uint64_t version = 1;
    for (uint64_t round = 1; round <= ROUNDS / 4; round++) {
        pthread_barrier_wait(&race->line);
        enum status status;
        while ((status = put_all(probe, (struct stamp){STAMP.table, round}, version)) == ST_OK)
            race->acknowledged = version++;
        assert_int_equal(status, ST_STALE_MAP);
        probe_forget(probe);
        pthread_barrier_wait(&race->line);
    }
}

/* What a move relies on: a read after the fence has all that older stamps will ever write. */
void contract_no_stale_write_follows_a_fence(void **state)
{
    struct probe *probe = *state;
    struct race race = {.rival = put_until_fenced};
    race_start(&race);
    for (uint64_t round = 1; round <= ROUNDS / 4; round++) {
        struct stamp raised = {STAMP.table, round + 1};
        pthread_barrier_wait(&race.line);
        for (uint64_t delay = 0; delay < round % 5; delay++)
            probe_get(probe, raised, probe_key(probe, 0));
        probe_fence(probe, raised);
        uint64_t seen = probe_get(probe, raised, probe_key(probe, 0)).version;
        pthread_barrier_wait(&race.line);
        assert_int_equal(seen, race.acknowledged);
    }
    race_end(&race);
}
