/* Interleavings that lose writes under the obvious SQL, each forced by a lock of the superuser's.
 */
#include "postgres_fixture.h"

#include "shard/postgres/sql.h"

#define RAISED ((struct stamp){TABLE, 2})

static void a_fence_waits_for_a_commit_that_passed_the_old_one(UNUSED_STATE)
{
    struct shard *writer = new_router(), *mover = new_router();
    hold_commits();
    struct shard_call *commit = start_put(writer, "a", 1);
    await_waiters("Lock", 1);
    struct shard_call *fence = start_fence(mover, RAISED);
    await_waiters("Lock", 2);
    release_commits();
    assert_int_equal(finish(fence), ST_OK);
    assert_string_equal(sql(fixture.admin, "SELECT count(*) FROM cleave.rows"), "1");
    assert_int_equal(finish(commit), ST_OK);
}

static void a_commit_that_waited_for_a_fence_sees_it(UNUSED_STATE)
{
    sql(fixture.admin, text_of("ALTER DATABASE %s SET default_transaction_isolation ="
                               " 'repeatable read'",
                               fixture.database));
    struct shard *writer = new_router(), *mover = new_router();
    PGconn *holder = server_connect(fixture.server, fixture.database);
    sql(holder, "BEGIN; LOCK cleave.fences IN SHARE MODE");
    struct shard_call *fence = start_fence(mover, RAISED);
    await_waiters("Lock", 1);
    struct shard_call *commit = start_put(writer, "a", 1);
    await_waiters("Lock", 2);
    PQfinish(holder);
    assert_int_equal(finish(fence), ST_OK);
    assert_int_equal(finish(commit), ST_STALE_MAP);
    assert_string_equal(sql(fixture.admin, "SELECT count(*) FROM cleave.rows"), "0");
}

static void a_scan_shows_the_rows_as_of_the_fence_that_it_passed(UNUSED_STATE)
{
    struct shard *reader = new_router();
    assert_int_equal(finish(start_put(reader, "a", 1)), ST_OK);
    /* The policy holds the reader up just as it reads the fence. */
    sql(fixture.admin, "ALTER TABLE cleave.fences ENABLE ROW LEVEL SECURITY,"
                       " FORCE ROW LEVEL SECURITY; CREATE POLICY slow ON cleave.fences"
                       " USING (pg_advisory_xact_lock_shared(42)::text = '');"
                       "SELECT pg_advisory_lock(42)");
    struct shard_call *scan = start_scan(reader, scan_of_all());
    await_waiters("Lock", 1);
    sql(fixture.admin, "UPDATE cleave.fences SET version = 2; DELETE FROM cleave.rows");
    sql(fixture.admin, "SELECT pg_advisory_unlock(42)");
    assert_int_equal(finish(scan), ST_OK);
    assert_int_equal(scan->scan.count, 1);
}

/* `filler_count` more puts make a commit lock its whole table, and not its keys. */
static void assert_one_absence_check_fails(size_t filler_count)
{
    struct shard *first = new_router(), *second = new_router();
    struct change *changes = ARENA_NEW(&fixture.scope.arena, struct change, filler_count + 2);
    for (size_t i = 0; i < filler_count; i++)
        changes[i] = put(text_of("filler %zu", i), VERSION_ANY, 1);
    changes[filler_count] = put("a", VERSION_ANY, 1);
    changes[filler_count + 1] = check("b", VERSION_ABSENT);
    struct change opposite[] = {put("b", VERSION_ANY, 2), check("a", VERSION_ABSENT)};

    hold_commits();
    struct shard_call *winner = start_commit(first, changes, filler_count + 2);
    await_waiters("Lock", 1);
    struct shard_call *loser = start_commit(second, opposite, COUNT_OF(opposite));
    await_waiters("Lock", 2);
    release_commits();
    assert_int_equal(finish(winner), ST_OK);
    assert_int_equal(finish(loser), ST_CONFLICT);
}

static void opposite_absence_checks_do_not_both_pass(UNUSED_STATE)
{
    assert_one_absence_check_fails(0);
}

static void nor_do_they_when_one_commit_is_large(UNUSED_STATE)
{
    assert_one_absence_check_fails(1000);
}

#define KEY_LOCKS                                                                    \
    "SELECT classid::int8 << 32 | objid::int8 AS number FROM pg_locks WHERE granted" \
    " AND locktype = 'advisory' AND mode = 'ExclusiveLock' AND pid <> pg_backend_pid()"

/* Two batches that did not could deadlock. */
static void keys_are_locked_in_order(UNUSED_STATE)
{
    struct shard *shard = new_router();
    struct change changes[200];
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        changes[i] = put(text_of("key %zu", i), VERSION_ANY, 1);
    hold_commits();
    struct shard_call *commit = start_commit(shard, changes, COUNT_OF(changes));
    await_waiters("Lock", 1);
    sql(fixture.admin, "CREATE TABLE numbers AS " KEY_LOCKS);
    release_commits();
    assert_int_equal(finish(commit), ST_OK);

    const char *middle = sql(fixture.admin, "SELECT number FROM numbers ORDER BY 1 OFFSET 100");
    sql(fixture.admin, text_of("SELECT pg_advisory_lock('%s'::int8)", middle));
    commit = start_commit(shard, changes, COUNT_OF(changes));
    await_waiters("Lock", 1);
    const char *held = sql(
        fixture.admin,
        text_of("SELECT count(*) || ' ' || (max(number) < '%s') FROM (" KEY_LOCKS ") l", middle));
    sql(fixture.admin, "SELECT pg_advisory_unlock_all()");
    assert_int_equal(finish(commit), ST_OK);
    assert_string_equal(held, "100 true");
}

static void a_router_that_stalls_in_mid_pipeline_holds_no_lock(UNUSED_STATE)
{
    struct shard *mover = new_router();
    PGconn *stalled = PQconnectdb(fixture.url);
    const char *values[] = {"{7}", "{1}", "f", "{-5}", "{0}", "{id}", "{-1}", "{1}", "{v}"};
    sql(stalled, "SET cleave.several_hosts = off");
    assert_true(PQenterPipelineMode(stalled));
    assert_true(PQsendQueryParams(stalled, sql_statements[STATEMENT_COMMIT].text, COUNT_OF(values),
                                  NULL, values, NULL, NULL, 0));
    assert_true(PQsendFlushRequest(stalled) && PQflush(stalled) == 0);
    PGresult *result = PQgetResult(stalled);
    assert_string_equal(PQresultErrorMessage(result), "");
    PQclear(result);
    enum status status = finish(start_fence(mover, RAISED));
    PQfinish(stalled);
    assert_int_equal(status, ST_OK);
}

static void a_fence_that_cannot_be_raised_gives_way_to_writes(UNUSED_STATE)
{
    struct shard *writer = new_router(), *mover = new_router();
    sql(fixture.admin, "SELECT pg_advisory_lock_shared(7)");
    assert_ends(start_fence(mover, RAISED), ST_UNAVAILABLE, "lock timeout");
    assert_int_equal(finish(start_put(writer, "a", 1)), ST_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_fence_waits_for_a_commit_that_passed_the_old_one),
        FIXTURE_TEST(a_commit_that_waited_for_a_fence_sees_it),
        FIXTURE_TEST(a_scan_shows_the_rows_as_of_the_fence_that_it_passed),
        FIXTURE_TEST(opposite_absence_checks_do_not_both_pass),
        FIXTURE_TEST(nor_do_they_when_one_commit_is_large),
        FIXTURE_TEST(keys_are_locked_in_order),
        FIXTURE_TEST(a_router_that_stalls_in_mid_pipeline_holds_no_lock),
        FIXTURE_TEST(a_fence_that_cannot_be_raised_gives_way_to_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
