/* Servers that crash, fail over, stall, or are set up so that they could lose writes. */
#include "postgres_fixture.h"

#include <signal.h>
#include <stdlib.h>

static struct shard_call *start_identity_get(struct shard *shard)
{
    return start_get(shard, (struct stamp){SHARD_SYSTEM_TABLE, 0}, SHARD_IDENTITY_KEY);
}

static void a_database_with_no_schema_or_a_newer_one_is_refused(UNUSED_STATE)
{
    struct shard *shard = open_handle(fixture.url, false, NULL);
    assert_ends(start_identity_get(shard), ST_UNAVAILABLE, "holds no Cleave shard");
    assert_string_equal(sql(fixture.admin, "SELECT to_regnamespace('cleave')"), "");
    new_router();
    sql(fixture.admin, "UPDATE cleave.format SET version = 99");
    assert_ends(start_identity_get(shard), ST_UNAVAILABLE, "has format 99");
}

static void settings_that_can_lose_writes_are_refused(UNUSED_STATE)
{
    struct shard *shard = new_router();
    const char *settings[][3] = {
        {"fsync", "off", "on"},
        {"full_page_writes", "off", "on"},
        {"zero_damaged_pages", "on", "off"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *reason = text_of("%s is %s", settings[i][0], settings[i][1]);
        server_set(fixture.server, settings[i][0], settings[i][1]);
        /* On the connection that was open, and then on a new one. */
        assert_ends(start_put(shard, "a", 1), ST_UNAVAILABLE, reason);
        assert_ends(start_put(shard, "a", 1), ST_UNAVAILABLE, reason);
        server_set(fixture.server, settings[i][0], settings[i][2]);
        assert_int_equal(finish(start_put(shard, "b", 1)), ST_OK);
    }
    assert_int_equal(version_of(shard, "a"), VERSION_ABSENT);
    sql(fixture.admin, "ALTER TABLE cleave.rows SET UNLOGGED");
    assert_ends(start_identity_get(open_handle(fixture.url, true, NULL)), ST_UNAVAILABLE,
                "cleave.rows is unlogged");
}

static void failover_with_no_synchronous_standby_is_refused(UNUSED_STATE)
{
    const char *address = server_address(fixture.server);
    const char *url = text_of("postgresql://cleave@%s,%s/%s", address, address, fixture.database);
    assert_ends(start_identity_get(open_handle(url, true, NULL)), ST_UNAVAILABLE,
                "synchronous_standby_names is empty");
}

static void a_password_in_a_url_is_refused_and_never_repeated(UNUSED_STATE)
{
    const char *urls[] = {
        "postgresql://cleave:hunter2@%2Fnowhere/db",
        "postgresql://cleave:hunter2/x@%2Fnowhere/db",
        "postgresql://cleave:x@hunter2@%2Fnowhere/db",
        "postgresql://%2Fnowhere/db?password=hunter2",
        "postgresql://%2Fnowhere/db?sslpassword=hunter2",
        "postgresql://%2Fnowhere/db?pasword=hunter2",
        "host=/nowhere password=hunter2",
    };
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        assert_int_equal(postgres_check_url(&fixture.scope, urls[i]), ST_INVALID);
        assert_null(strstr(fixture.scope.error, "hunter2"));
        struct shard_call *get = start_identity_get(open_handle(urls[i], true, NULL));
        assert_ends(get, ST_UNAVAILABLE, "URL");
        assert_null(strstr(get->scope->error, "hunter2"));
    }
}

static void a_crash_loses_nothing_and_the_shard_reconnects(UNUSED_STATE)
{
    sql(fixture.admin, text_of("ALTER DATABASE %s SET synchronous_commit = off", fixture.database));
    server_set(fixture.server, "wal_writer_delay", "10s");
    struct shard *shard = new_router();
    assert_int_equal(finish(start_put(shard, "a", 1)), ST_OK);
    server_crash(fixture.server);
    assert_ends(start_get(shard, FIRST_STAMP, BYTES("a")), ST_UNAVAILABLE, "PostgreSQL");
    assert_ends(start_put(shard, "a", 2), ST_UNAVAILABLE, "PostgreSQL");
    server_start(fixture.server);
    assert_int_equal(version_of(shard, "a"), 1);
    assert_int_equal(finish(start_put(shard, "a", 3)), ST_OK);
}

static void a_server_that_stalls_ends_calls_at_their_deadlines(UNUSED_STATE)
{
    struct shard *shard = new_router();
    const char *query = "SELECT string_agg(pid::text, ' ') FROM pg_stat_activity"
                        " WHERE application_name = 'cleave' AND datname = current_database()";
    char *rest;
    pid_t first = (pid_t)strtol(sql(fixture.admin, query), &rest, 10);
    pid_t second = (pid_t)strtol(rest, NULL, 10);
    assert_true(first > 0 && second > 0);
    kill(first, SIGSTOP);
    kill(second, SIGSTOP);
    uint64_t patience_us = fixture.patience_us;
    fixture.patience_us = 200 * MILLISECOND_US;
    enum status read = finish(start_get(shard, FIRST_STAMP, BYTES("a")));
    enum status sent = finish(start_put(shard, "a", 1));
    enum status unsent = finish(start_put(shard, "b", 1));
    kill(first, SIGCONT);
    kill(second, SIGCONT);
    assert_int_equal(read, ST_UNAVAILABLE);
    assert_int_equal(sent, ST_UNKNOWN);
    assert_int_equal(unsent, ST_UNAVAILABLE);
    fixture.patience_us = patience_us;
    assert_int_equal(finish(start_put(shard, "c", 1)), ST_OK);
    assert_int_equal(version_of(shard, "b"), VERSION_ABSENT);
}

static void few_calls_wait_for_a_silent_server(UNUSED_STATE)
{
    struct shard *shard = new_router();
    sql(fixture.admin, "SELECT pg_advisory_lock(7)");
    struct shard_call *sent = start_put(shard, "sent", 1), *calls[500];
    await_waiters("Lock", 1);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        calls[i] = start_put(shard, text_of("key %zu", i), 1);
    assert_ends(calls[COUNT_OF(calls) - 100], ST_UNAVAILABLE, "did not answer");
    sql(fixture.admin, "SELECT pg_advisory_unlock(7)");
    finish(sent);
    size_t applied = 0;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        applied += finish(calls[i]) == ST_OK;
    assert_in_range(applied, 1, 99);
}

static struct server *standby;

/* From here on, the fixture's URL names both servers, the standby first. */
static void add_standby(void)
{
    if (!standby) {
        server_set(fixture.server, "synchronous_standby_names", "*");
        standby = server_new_standby("second", fixture.server);
    }
    await_sql("SELECT sync_state = 'sync' AND replay_lsn >= pg_current_wal_flush_lsn()"
              " FROM pg_stat_replication");
    fixture.url = text_of("postgresql://cleave@%s,%s/%s", server_address(standby),
                          server_address(fixture.server), fixture.database);
}

static void a_cancelled_wait_for_the_standby_is_unknown_and_is_not_shown(UNUSED_STATE)
{
    add_standby();
    sql(fixture.admin,
        text_of("ALTER DATABASE %s SET client_min_messages = error", fixture.database));
    struct shard *shard = new_router();
    server_stop(standby);
    struct shard_call *commit = start_put(shard, "a", 1);
    await_waiters("SyncRep", 1);
    assert_int_equal(version_of(shard, "a"), VERSION_ABSENT);
    sql(fixture.admin,
        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    assert_ends(commit, ST_UNKNOWN, "synchronous replication");

    /* The primary now shows a row that a failover would lose. */
    struct shard_call *get = start_get(shard, FIRST_STAMP, BYTES("a"));
    await_waiters("SyncRep", 1);
    assert_false(get->ended);
    server_start(standby);
    assert_int_equal(finish(get), ST_OK);
    assert_int_equal(get->get.rows[0].version, 1);
}

static void a_failover_is_followed_and_keeps_every_acknowledged_write(UNUSED_STATE)
{
    add_standby();
    struct shard *shard = new_router();
    assert_int_equal(finish(start_put(shard, "acknowledged", 1)), ST_OK);
    server_stop(standby);
    struct shard_call *commit = start_put(shard, "unreplicated", 1);
    await_waiters("SyncRep", 1);
    server_crash(fixture.server);
    assert_int_equal(finish(commit), ST_UNKNOWN);

    server_start(standby);
    assert_ends(start_get(shard, FIRST_STAMP, BYTES("a")), ST_UNAVAILABLE, "read-only");
    PGconn *admin = server_connect(standby, fixture.database);
    sql(admin, "SELECT pg_promote()");
    PQfinish(admin);
    server_new_standby("third", standby);
    assert_int_equal(version_of(shard, "acknowledged"), 1);
    assert_int_equal(version_of(shard, "unreplicated"), VERSION_ABSENT);
    assert_int_equal(finish(start_put(shard, "later", 1)), ST_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_database_with_no_schema_or_a_newer_one_is_refused),
        FIXTURE_TEST(settings_that_can_lose_writes_are_refused),
        FIXTURE_TEST(failover_with_no_synchronous_standby_is_refused),
        FIXTURE_TEST(a_password_in_a_url_is_refused_and_never_repeated),
        FIXTURE_TEST(a_crash_loses_nothing_and_the_shard_reconnects),
        FIXTURE_TEST(a_server_that_stalls_ends_calls_at_their_deadlines),
        FIXTURE_TEST(few_calls_wait_for_a_silent_server),
        /* These change the first server for good. */
        FIXTURE_TEST(a_cancelled_wait_for_the_standby_is_unknown_and_is_not_shown),
        FIXTURE_TEST(a_failover_is_followed_and_keeps_every_acknowledged_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
