/* The contract's tests of snapshot.h. */
#include "unit.h"

#include "contract.h"
#include "shard/snapshot.h"

struct stepping {
    struct snapshot *snapshot;
    enum snapshot_step step;
    struct shard_call *call;
};

static void run_step(struct task *task, void *argument)
{
    struct stepping *stepping = argument;
    snapshot_start(task, stepping->snapshot, stepping->step, stepping->call);
    shard_wait(stepping->call);
}

static struct shard_call *step(struct probe *probe, struct snapshot *snapshot,
                               enum snapshot_step which)
{
    struct stepping stepping = {snapshot, which,
                                call_scan(probe, STAMP, scan_of(ALL_KEYS, SCAN_ROWS))};
    event_loop_run_task(probe->loop, run_step, &stepping);
    return stepping.call;
}

static struct snapshot *take(struct probe *probe, enum snapshot_step how)
{
    struct snapshot *snapshot = probe->shard->snapshot(probe->shard);
    assert_int_equal(step(probe, snapshot, SNAPSHOT_PREPARE)->status, ST_OK);
    assert_int_equal(step(probe, snapshot, how)->status, ST_OK);
    return snapshot;
}

static void put(struct probe *probe, bytes_t key, bytes_t value, uint64_t version)
{
    assert_int_equal(probe_commit(probe, CHANGES(PUT(STAMP, key, value, version))), ST_OK);
}

static void assert_shows_the_first_rows(struct probe *probe, struct snapshot *snapshot)
{
    const struct shard_call *call = step(probe, snapshot, SNAPSHOT_SCAN);
    assert_int_equal(call->status, ST_OK);
    assert_int_equal(call->scan.count, 2);
    assert_false(call->scan.more);
    assert_bytes_equal(call->scan.rows[0].key, BYTES("b"));
    assert_row(call->scan.rows[0], BYTES("one"), 1);
    assert_row(call->scan.rows[1], BYTES("two"), 2);
}

void contract_a_snapshot_outlasts_every_change(void **state)
{
    struct probe *probe = *state;
    put(probe, BYTES("b"), BYTES("one"), 1);
    put(probe, BYTES("c"), BYTES("two"), 2);
    struct snapshot *snapshot = take(probe, SNAPSHOT_TAKE);
    put(probe, BYTES("a"), BYTES("new"), 3);
    put(probe, BYTES("b"), BYTES("changed"), 4);
    put(probe, BYTES("b"), BYTES("again"), 5);
    assert_int_equal(probe_commit(probe, CHANGES(DELETE_IF(STAMP, BYTES("c"), 2))), ST_OK);
    assert_shows_the_first_rows(probe, snapshot);
    assert_int_equal(probe_get(probe, STAMP, BYTES("c")).version, VERSION_ABSENT);
    assert_int_equal(probe_scan(probe, STAMP, scan_of(ALL_KEYS, SCAN_ROWS)).count, 2);
    snapshot->close(snapshot);
    assert_row(probe_get(probe, STAMP, BYTES("b")), BYTES("again"), 5);

    assert_int_equal(probe_commit(probe, CHANGES(DELETE_IF(STAMP, BYTES("a"), 3))), ST_OK);
    put(probe, BYTES("b"), BYTES("one"), 1);
    put(probe, BYTES("c"), BYTES("two"), 2);
    snapshot = take(probe, SNAPSHOT_TAKE);
    probe_drop(probe, STAMP.table);
    assert_shows_the_first_rows(probe, snapshot);
    snapshot->close(snapshot);
}

void contract_a_hold_lapses_and_says_so(void **state)
{
    struct probe *probe = *state;
    put(probe, BYTES("b"), BYTES("one"), 1);
    put(probe, BYTES("c"), BYTES("two"), 2);
    struct snapshot *snapshot = take(probe, SNAPSHOT_HOLD);
    put(probe, BYTES("c"), BYTES("two"), 2);
    assert_int_equal(step(probe, snapshot, SNAPSHOT_RESUME)->status, ST_CONFLICT);
    snapshot->close(snapshot);

    /* On a busy machine, a hold can lapse before the very next step. */
    for (int attempt = 0;; attempt++) {
        assert_true(attempt < 20);
        snapshot = take(probe, SNAPSHOT_HOLD);
        if (step(probe, snapshot, SNAPSHOT_RESUME)->status == ST_OK)
            break;
        snapshot->close(snapshot);
    }
    put(probe, BYTES("a"), BYTES("new"), 3);
    assert_shows_the_first_rows(probe, snapshot);
    snapshot->close(snapshot);
}
