#include "unit.h"

#include "contract_probe.h"

#include "base/random.h"

void probe_close(struct probe *probe)
{
    probe->shard->close(probe->shard);
    event_loop_free(probe->loop);
    probe_forget(probe);
}

void probe_forget(struct probe *probe)
{
    arena_free(&probe->scope.arena);
}

static struct shard_call *new_call(struct probe *probe, enum shard_call_kind kind,
                                   struct stamp stamp)
{
    struct shard_call *call = ARENA_NEW(&probe->scope.arena, struct shard_call, 1);
    call->shard = probe->shard;
    call->scope = scope_child(&probe->scope);
    call->deadline_us = loop_now_us(probe->loop) + 60 * SECOND_US;
    call->kind = kind;
    call->stamp = stamp;
    return call;
}

struct shard_call *call_get(struct probe *probe, struct stamp stamp, const bytes_t *keys,
                            size_t count)
{
    struct shard_call *call = new_call(probe, SHARD_GET, stamp);
    call->get = (struct shard_get){ARENA_NEW(&probe->scope.arena, struct row, count), count};
    for (size_t i = 0; i < count; i++)
        call->get.rows[i] = (struct row){keys[i], BYTES("left over"), 999};
    return call;
}

struct shard_call *call_scan(struct probe *probe, struct stamp stamp, struct shard_scan scan)
{
    struct shard_call *call = new_call(probe, SHARD_SCAN, stamp);
    call->scan = scan;
    return call;
}

struct shard_call *call_commit(struct probe *probe, const struct change *changes, size_t count)
{
    struct shard_call *call = new_call(probe, SHARD_COMMIT, (struct stamp){0});
    struct change *copy = ARENA_NEW(&probe->scope.arena, struct change, count);
    call->commit.changes = memcpy(copy, changes, count * sizeof *changes);
    call->commit.count = count;
    return call;
}

struct shard_call *call_fence(struct probe *probe, struct stamp stamp, bytes_t payload)
{
    struct shard_call *call = new_call(probe, SHARD_FENCE, stamp);
    call->fence_payload = payload;
    return call;
}

struct shard_call *call_drop(struct probe *probe, uint64_t table)
{
    return new_call(probe, SHARD_DROP, (struct stamp){table, FENCE_DROPPED});
}

struct together {
    struct shard_call **calls;
    size_t count;
};

static void run_together(struct task *task, void *argument)
{
    const struct together *together = argument;
    for (size_t i = 0; i < together->count; i++)
        shard_start(task, together->calls[i]);
    for (size_t i = 0; i < together->count; i++)
        shard_wait(together->calls[i]);
}

void probe_run_together(struct probe *probe, struct shard_call **calls, size_t count)
{
    event_loop_run_task(probe->loop, run_together, &(struct together){calls, count});
}

enum status probe_run(struct probe *probe, struct shard_call *call)
{
    probe_run_together(probe, &call, 1);
    return call->status;
}

enum status probe_commit(struct probe *probe, const struct change *changes, size_t count)
{
    return probe_run(probe, call_commit(probe, changes, count));
}

static struct shard_call *succeed(struct probe *probe, struct shard_call *call)
{
    if (probe_run(probe, call) != ST_OK)
        print_error("%s\n", call->scope->error ? call->scope->error : "no reason given");
    assert_int_equal(call->status, ST_OK);
    return call;
}

struct row probe_get(struct probe *probe, struct stamp stamp, bytes_t key)
{
    return succeed(probe, call_get(probe, stamp, &key, 1))->get.rows[0];
}

struct shard_scan probe_scan(struct probe *probe, struct stamp stamp, struct shard_scan scan)
{
    return succeed(probe, call_scan(probe, stamp, scan))->scan;
}

void probe_fence(struct probe *probe, struct stamp stamp)
{
    succeed(probe, call_fence(probe, stamp, BYTES("map")));
}

void probe_drop(struct probe *probe, uint64_t table)
{
    while (succeed(probe, call_drop(probe, table))->rows_remain)
        continue;
}

bytes_t probe_key(struct probe *probe, size_t number)
{
    return bytes_of(arena_printf(&probe->scope.arena, "%08zu", number));
}

bytes_t probe_noise(struct probe *probe, uint64_t seed, size_t size)
{
    struct random random = {seed};
    size_t count = size / sizeof(uint64_t) + 1;
    uint64_t *words = arena_alloc(&probe->scope.arena, count * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = random_next(&random);
    return (bytes_t){(const char *)words, size};
}

struct shard_scan scan_of(struct cleave_key_range range, enum scan_detail detail)
{
    return (struct shard_scan){
        .range = range, .detail = detail, .row_limit = SIZE_MAX, .size_limit = SIZE_MAX};
}

void assert_row(struct row row, bytes_t value, uint64_t version)
{
    assert_int_equal(row.version, version);
    assert_bytes_equal(row.value, value);
}
