#include "postgres_fixture.h"

#include <stdlib.h>

#include "runtime/event_loop.h"

#define PATIENCE_US (20 * SECOND_US)

struct fixture fixture;

static PGconn *holder;

int fixture_set_up(UNUSED_STATE)
{
    struct server *server = fixture.server ? fixture.server : server_new("first");
    const char *database = server_new_database(server);
    fixture = (struct fixture){
        .server = server,
        .database = database,
        .url = server_url(server, database),
        .admin = server_connect(server, database),
        .loop = event_loop_new(),
        .patience_us = PATIENCE_US,
    };
    return 0;
}

int fixture_tear_down(UNUSED_STATE)
{
    /* The test failed with calls outstanding, so nothing can be closed. */
    if (task_count(fixture.loop) > 0)
        exit(EXIT_FAILURE);
    close_handles();
    event_loop_free(fixture.loop);
    PQfinish(fixture.admin);
    arena_free(&fixture.scope.arena);
    return 0;
}

struct shard *open_handle(const char *url, bool may_create, struct shard_guard *guard)
{
    assert_true(fixture.handle_count < COUNT_OF(fixture.handles));
    struct shard *shard = postgres_shard(url, may_create, fixture.loop, guard);
    return fixture.handles[fixture.handle_count++] = shard;
}

void close_handles(void)
{
    while (fixture.handle_count > 0) {
        struct shard *shard = fixture.handles[--fixture.handle_count];
        shard->close(shard);
    }
}

struct shard *new_router(void)
{
    struct shard *shard = open_handle(fixture.url, true, NULL);
    struct shard_call *fence = start_fence(shard, FIRST_STAMP);
    if (finish(fence) != ST_OK && fence->status != ST_STALE_MAP)
        assert_string_equal(fence->scope->error, "");
    struct stamp system = {SHARD_SYSTEM_TABLE, 0};
    assert_int_equal(finish(start_get(shard, system, SHARD_IDENTITY_KEY)), ST_OK);
    return shard;
}

static void run_call(struct task *task, void *call)
{
    shard_run(task, call);
    event_loop_stop(task_loop(task));
}

struct shard_call *start(struct shard *shard, struct shard_call call)
{
    struct shard_call *started = ARENA_NEW(&fixture.scope.arena, struct shard_call, 1);
    *started = call;
    started->shard = shard;
    started->scope = scope_child(&fixture.scope);
    started->deadline_us = loop_now_us(fixture.loop) + fixture.patience_us;
    assert_true(task_start(fixture.loop, run_call, started));
    return started;
}

static void wait_briefly(struct task *task, void *duration_us)
{
    task_sleep(task, *(uint64_t *)duration_us);
}

enum status finish(struct shard_call *call)
{
    while (!call->ended)
        event_loop_run(fixture.loop);
    /* Its task may not have run since. */
    loop_turn(fixture.loop);
    return call->status;
}

struct shard_call *start_get(struct shard *shard, struct stamp stamp, bytes_t key)
{
    struct row *row = ARENA_NEW(&fixture.scope.arena, struct row, 1);
    row->key = key;
    return start(shard, (struct shard_call){.kind = SHARD_GET, .stamp = stamp, .get = {row, 1}});
}

struct shard_call *start_scan(struct shard *shard, struct shard_scan scan)
{
    return start(shard,
                 (struct shard_call){.kind = SHARD_SCAN, .stamp = FIRST_STAMP, .scan = scan});
}

struct shard_call *start_fence(struct shard *shard, struct stamp stamp)
{
    return start(shard, (struct shard_call){
                            .kind = SHARD_FENCE, .stamp = stamp, .fence_payload = BYTES("map")});
}

struct shard_call *start_commit(struct shard *shard, const struct change *changes, size_t count)
{
    struct change *copy = ARENA_NEW(&fixture.scope.arena, struct change, count);
    memcpy(copy, changes, count * sizeof *copy);
    return start(shard, (struct shard_call){.kind = SHARD_COMMIT, .commit = {copy, count}});
}

struct shard_call *start_put(struct shard *shard, const char *key, uint64_t version)
{
    struct change change = put(key, VERSION_ANY, version);
    return start_commit(shard, &change, 1);
}

struct change put(const char *key, uint64_t expected, uint64_t version)
{
    return (struct change){FIRST_STAMP, CHANGE_PUT, expected,
                           .row = {bytes_of(key), BYTES("value"), version}};
}

struct change check(const char *key, uint64_t expected)
{
    return (struct change){FIRST_STAMP, CHANGE_CHECK, expected, .row.key = bytes_of(key)};
}

struct shard_scan scan_of_all(void)
{
    return (struct shard_scan){
        .range = {BYTES(""), CLEAVE_KEY_END}, .row_limit = SIZE_MAX, .size_limit = SIZE_MAX};
}

uint64_t version_of(struct shard *shard, const char *key)
{
    struct shard_call *get = start_get(shard, FIRST_STAMP, bytes_of(key));
    assert_int_equal(finish(get), ST_OK);
    return get->get.rows[0].version;
}

void await_sql(const char *query)
{
    uint64_t end_us = loop_now_us(fixture.loop) + PATIENCE_US / 4, pause_us = 2 * MILLISECOND_US;
    while (strcmp(sql(fixture.admin, query), "t") != 0) {
        if (loop_now_us(fixture.loop) > end_us)
            assert_string_equal(query, "true in time");
        event_loop_run_task(fixture.loop, wait_briefly, &pause_us);
    }
}

void await_waiters(const char *event, int count)
{
    await_sql(text_of("SELECT count(*) = %d FROM pg_stat_activity WHERE datname = '%s'"
                      " AND '%s' IN (wait_event, wait_event_type)",
                      count, fixture.database, event));
}

void hold_commits(void)
{
    holder = server_connect(fixture.server, fixture.database);
    sql(holder, "BEGIN; LOCK cleave.rows IN SHARE MODE");
}

void release_commits(void)
{
    PQfinish(holder);
}
