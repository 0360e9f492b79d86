/* Random calls, each compared with an array of rows. */
#include "unit.h"

#include "contract.h"

#include <stdlib.h>

#include "base/random.h"

enum {
    KEYS = 4 + 16 + 64, /* every string of up to three bytes from ALPHABET */
    TABLES = 2,
    STEPS = 3000,
    STEPS_BETWEEN_RESTARTS = 750,
    CHANGES_MAX = 6,
};

#define ALPHABET "\x00\x01\x80\xff"

struct model {
    struct probe *probe;
    struct random random;
    char key_bytes[KEYS][3];
    bytes_t keys[KEYS]; /* ascending */
    uint64_t fences[TABLES];
    uint64_t versions[TABLES][KEYS];
    uint64_t last_version;
};

static size_t pick(struct model *model, size_t bound)
{
    return random_below(&model->random, bound);
}

static void make_keys(struct model *model)
{
    size_t count = 0;
    for (size_t size = 1; size <= 3; size++) {
        for (size_t digits = 0; digits < 1U << 2 * size; digits++, count++) {
            for (size_t i = 0; i < size; i++)
                model->key_bytes[count][i] = ALPHABET[digits >> 2 * i & 3];
            model->keys[count] = (bytes_t){model->key_bytes[count], size};
        }
    }
    qsort(model->keys, KEYS, sizeof *model->keys, bytes_order);
}

static bytes_t value_of(struct model *model, uint64_t version)
{
    return probe_noise(model->probe, version, version % 13 * 70);
}

/* Now and then a stale one. Table ids count from 1. */
static struct stamp pick_stamp(struct model *model)
{
    size_t table = pick(model, TABLES);
    uint64_t fence = model->fences[table];
    return (struct stamp){table + 1, pick(model, 30) == 0 ? fence - 1 : fence + pick(model, 2)};
}

static bool is_stale(const struct model *model, struct stamp stamp)
{
    return stamp.map_version < model->fences[stamp.table - 1];
}

static bool run_unless_stale(struct model *model, struct shard_call *call)
{
    bool stale = is_stale(model, call->stamp);
    assert_int_equal(probe_run(model->probe, call), stale ? ST_STALE_MAP : ST_OK);
    return !stale;
}

static void step_get(struct model *model)
{
    size_t count = 1 + pick(model, 4), picked[4];
    bytes_t keys[4];
    for (size_t i = 0; i < count; i++) {
        picked[i] = pick(model, KEYS);
        keys[i] = model->keys[picked[i]];
    }
    struct shard_call *call = call_get(model->probe, pick_stamp(model), keys, count);
    if (!run_unless_stale(model, call))
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t version = model->versions[call->stamp.table - 1][picked[i]];
        assert_row(call->get.rows[i], value_of(model, version), version);
    }
}

static void check_scan(struct model *model, const uint64_t *versions, const struct shard_scan *scan)
{
    size_t count = 0, size = 0;
    bytes_t last_key = {0};
    bool full = false, rows_remain = false;
    for (size_t step = 0; step < KEYS && !rows_remain; step++) {
        size_t at = scan->reverse ? KEYS - 1 - step : step;
        if (versions[at] == VERSION_ABSENT ||
            bytes_compare(model->keys[at], scan->range.start) < 0 ||
            bytes_compare(model->keys[at], scan->range.end) >= 0)
            continue;
        rows_remain = full;
        if (full)
            continue;
        last_key = model->keys[at];
        bytes_t value = scan->detail == SCAN_KEYS ? BYTES("") : value_of(model, versions[at]);
        assert_true(count < scan->count);
        if (scan->detail != SCAN_TOTALS) {
            assert_bytes_equal(scan->rows[count].key, last_key);
            assert_row(scan->rows[count], value, versions[at]);
        }
        size += last_key.size + value.size;
        full = ++count >= scan->row_limit || size >= scan->size_limit;
    }
    assert_int_equal(scan->count, count);
    assert_int_equal(scan->size, size);
    assert_true(scan->more ? full : !rows_remain);
    if (count > 0)
        assert_bytes_equal(scan->last_key, last_key);
}

static void step_scan(struct model *model)
{
    struct shard_scan scan = scan_of(ALL_KEYS, pick(model, 2) ? SCAN_ROWS : pick(model, 3));
    size_t start = pick(model, KEYS), end = start + pick(model, 30);
    if (pick(model, 8) > 0)
        scan.range.start = model->keys[start];
    if (end < KEYS)
        scan.range.end = model->keys[end];
    scan.reverse = pick(model, 2);
    scan.row_limit = 1 + pick(model, 30);
    scan.size_limit = 1 + pick(model, 10000);
    struct stamp stamp = pick_stamp(model);
    /* A shard may cache a scan that is repeated. */
    for (size_t left = 1 + pick(model, 3); left > 0; left--) {
        struct shard_call *call = call_scan(model->probe, stamp, scan);
        if (run_unless_stale(model, call))
            check_scan(model, model->versions[stamp.table - 1], &call->scan);
    }
}

static void step_commit(struct model *model)
{
    struct change changes[CHANGES_MAX];
    uint64_t *versions[CHANGES_MAX];
    size_t count = 1 + pick(model, CHANGES_MAX), first = pick(model, KEYS),
           stride = 1 + pick(model, 9);
    bool stale = false, conflict = false;
    for (size_t i = 0; i < count; i++) {
        size_t at = (first + i * stride) % KEYS;
        struct stamp stamp = pick_stamp(model);
        versions[i] = &model->versions[stamp.table - 1][at];
        uint64_t version = ++model->last_version;
        uint64_t expected = pick(model, 2) ? VERSION_ANY : *versions[i];
        if (pick(model, 15) == 0)
            expected = pick(model, 2) ? VERSION_ABSENT : version;
        changes[i] = PUT_IF(stamp, model->keys[at], value_of(model, version), version, expected);
        if (pick(model, 2))
            changes[i].action = (enum change_action)pick(model, 3);
        stale |= is_stale(model, stamp);
        conflict |= expected != VERSION_ANY && expected != *versions[i];
    }
    enum status status = probe_commit(model->probe, changes, count);
    assert_int_equal(status, stale ? ST_STALE_MAP : conflict ? ST_CONFLICT : ST_OK);
    for (size_t i = 0; status == ST_OK && i < count; i++) {
        if (changes[i].action != CHANGE_CHECK)
            *versions[i] =
                changes[i].action == CHANGE_PUT ? changes[i].row.version : VERSION_ABSENT;
    }
}

static void step_fence(struct model *model)
{
    struct stamp stamp = pick_stamp(model);
    if (run_unless_stale(model, call_fence(model->probe, stamp, BYTES("map"))))
        model->fences[stamp.table - 1] = stamp.map_version;
}

void contract_matches_a_model(void **state)
{
    struct model model = {.probe = *state, .random = {1}};
    make_keys(&model);
    for (size_t table = 0; table < TABLES; table++) {
        model.fences[table] = 2;
        probe_fence(model.probe, (struct stamp){table + 1, model.fences[table]});
    }
    for (size_t step = 1; step <= STEPS; step++) {
        size_t choice = pick(&model, 40);
        if (choice == 0)
            step_fence(&model);
        else if (choice < 10)
            step_commit(&model);
        else if (choice < 18)
            step_get(&model);
        else
            step_scan(&model);
        probe_forget(model.probe);
        if (step % STEPS_BETWEEN_RESTARTS == 0)
            contract_restart(model.probe);
    }
}
