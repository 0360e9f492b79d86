/* postgres_fixture.h - a shard's database, routers' handles on it, and a superuser who meddles.
 *
 * Tests run on the main stack, and the loop turns only while they wait.
 */
#pragma once

#include "unit.h"

#include "postgres_server.h"
#include "shard/postgres/postgres.h"

#define TABLE UINT64_C(7)
#define FIRST_STAMP ((struct stamp){TABLE, 1})

struct fixture {
    struct server *server;
    const char *database;
    const char *url;
    PGconn *admin;
    struct loop *loop;
    struct scope scope;
    uint64_t patience_us; /* sets the deadlines of calls */
    struct shard *handles[32];
    size_t handle_count;
};

extern struct fixture fixture;

/* For cmocka, around each test: a database with no schema, on the first server unless one is set.
 */
int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)

/* Not yet connected. The fixture closes it. */
struct shard *open_handle(const char *url, bool may_create, struct shard_guard *guard);
void close_handles(void);

/* Connected for reads and writes, with TABLE fenced at FIRST_STAMP or later. */
struct shard *new_router(void);

struct shard_call *start(struct shard *shard, struct shard_call call);
struct shard_call *start_get(struct shard *shard, struct stamp stamp, bytes_t key);
struct shard_call *start_scan(struct shard *shard, struct shard_scan scan);
struct shard_call *start_fence(struct shard *shard, struct stamp stamp);
struct shard_call *start_commit(struct shard *shard, const struct change *changes, size_t count);
struct shard_call *start_put(struct shard *shard, const char *key, uint64_t version);

struct change put(const char *key, uint64_t expected, uint64_t version);
struct change check(const char *key, uint64_t expected);
struct shard_scan scan_of_all(void);

enum status finish(struct shard_call *call);

/* The call ends so, and its error holds `words`. */
#define assert_ends(call, expected, words)                   \
    do {                                                     \
        struct shard_call *call_ = (call);                   \
        assert_int_equal(finish(call_), expected);           \
        if (!strstr(call_->scope->error, words))             \
            assert_string_equal(call_->scope->error, words); \
    } while (0)

uint64_t version_of(struct shard *shard, const char *key);

/* Turns the loop until the query, run as the superuser, gives true. */
void await_sql(const char *query);

/* Until this many of the database's connections wait so: "Lock", "SyncRep", ... */
void await_waiters(const char *event, int count);

/* Holds up each commit after its checks and before its writes. */
void hold_commits(void);
void release_commits(void);
