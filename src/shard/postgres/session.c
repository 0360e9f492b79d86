#include "shard/postgres/session.h"

#include <errno.h>
#include <poll.h>

#include "shard/postgres/postgres.h"
#include "shard/postgres/row_id.h"
#include "shard/postgres/sql.h"
#include "shard/postgres/wire.h"

enum {
    SERVER_VERSION_MIN = 150000,
    ANSWER_TIMEOUT_MS = 5000
};

/* Whatever the server, the database, the role or the URL has set. */
static const char pinned_settings[] =
    "SET search_path = pg_catalog, pg_temp;"
    "SET standard_conforming_strings = on;"
    "SET default_transaction_isolation = 'read committed';"
    "SET synchronous_commit = on;"
    /* A wait for a standby that is cut short shows the commit to all, and only a warning tells. */
    "SET client_min_messages = warning;"
    "SET statement_timeout = 0;"
    "SELECT set_config('transaction_timeout', '0', false)"
    "  WHERE current_setting('transaction_timeout', true) IS NOT NULL;"
    "SET idle_session_timeout = 0;"
    /* Commits queue behind a change of fence that is waiting. */
    "SET lock_timeout = '2s';"
    "SET plan_cache_mode = force_generic_plan;"
    "SET enable_seqscan = off;"
    "SET enable_bitmapscan = off;"
    "SET enable_hashjoin = off;"
    "SET enable_mergejoin = off;"
    "SET enable_memoize = off;"
    "SET enable_sort = off;"
    "SET enable_indexscan = on;"
    "SET enable_tidscan = on;"
    "SET enable_nestloop = on;"
    "SET max_parallel_workers_per_gather = 0;"
    "SET jit = off;"
    /* So that a router whose machine dies does not keep its connections for hours. */
    "SET tcp_keepalives_idle = 30;"
    "SET tcp_keepalives_interval = 10;";

/* One snapshot then serves a whole pipeline: its fences, and the rows of each of its scans. */
static const char reader_settings[] = "SET default_transaction_isolation = 'repeatable read'";

static void ignore_notice(void *argument, const PGresult *notice)
{
    (void)argument;
    (void)notice;
}

/* A connection that is being prepared. */
struct opening {
    struct scope *scope;
    PGconn *connection;
    const PGresult *result; /* the last, which lives in the scope */
};

static enum status fail_as_libpq_says(struct opening *opening, const PGresult *result)
{
    return fail(opening->scope, ST_UNAVAILABLE, "%s",
                wire_error(&opening->scope->arena, opening->connection, result));
}

static enum status await_result(struct opening *opening)
{
    while (PQisBusy(opening->connection)) {
        struct pollfd socket = {.fd = PQsocket(opening->connection), .events = POLLIN};
        int ready = poll(&socket, 1, ANSWER_TIMEOUT_MS);
        if (ready == 0 || (ready < 0 && errno != EINTR))
            return fail(opening->scope, ST_UNAVAILABLE, "PostgreSQL does not answer");
        if (!PQconsumeInput(opening->connection))
            return fail_as_libpq_says(opening, NULL);
    }
    return ST_OK;
}

/* Takes what one of libpq's PQsend functions returned. */
static enum status finish(struct opening *opening, int was_sent)
{
    if (!was_sent)
        return fail_as_libpq_says(opening, NULL);
    for (enum status status = ST_OK;;) {
        TRY(await_result(opening));
        PGresult *result = PQgetResult(opening->connection);
        if (!result)
            return status;
        wire_keep(&opening->scope->arena, result);
        opening->result = result;
        if (PQresultStatus(result) == PGRES_FATAL_ERROR && status == ST_OK)
            status = fail_as_libpq_says(opening, result);
    }
}

/* The server commits such a query without waiting to hear more from us. */
static enum status run(struct opening *opening, const char *sql)
{
    return finish(opening, PQsendQuery(opening->connection, sql));
}

/* The last result's first field; empty if that is NULL or there is no row. */
static bytes_t answer(const struct opening *opening)
{
    return PQntuples(opening->result) > 0 ? wire_field(opening->result, 0, 0) : BYTES("");
}

/* Asks libpq, because the hosts can also come from the environment or a service file. */
static bool has_several_hosts(PGconn *connection)
{
    bool several = false;
    PQconninfoOption *options = PQconninfo(connection);
    for (PQconninfoOption *option = options; option && option->keyword; option++) {
        if (strcmp(option->keyword, "host") == 0 || strcmp(option->keyword, "hostaddr") == 0)
            several |= option->val && strchr(option->val, ',');
    }
    PQconninfoFree(options);
    return several;
}

static enum status check_settings(struct opening *opening)
{
    if (PQserverVersion(opening->connection) < SERVER_VERSION_MIN)
        return fail(opening->scope, ST_UNAVAILABLE, "a shard needs PostgreSQL 15 or later, not %s",
                    PQparameterStatus(opening->connection, "server_version"));
    TRY(run(opening, pinned_settings));
    TRY(run(opening, has_several_hosts(opening->connection) ? "SET cleave.several_hosts = on"
                                                            : "SET cleave.several_hosts = off"));
    TRY(run(opening, sql_danger_query));
    if (answer(opening).size > 0)
        return fail(opening->scope, ST_UNAVAILABLE,
                    "PostgreSQL: %.*s, so an acknowledged write could vanish",
                    BYTES_ARG(answer(opening)));
    return ST_OK;
}

static enum status find_schema(struct opening *opening, bool *found)
{
    TRY(run(opening, "SELECT to_regclass('cleave.format')"));
    *found = answer(opening).size > 0;
    return ST_OK;
}

static enum status check_schema(struct opening *opening, bool may_create)
{
    bool found;
    TRY(find_schema(opening, &found));
    if (!found && !may_create)
        return fail(opening->scope, ST_UNAVAILABLE, "the database \"%s\" holds no Cleave shard",
                    PQdb(opening->connection));
    if (!found && run(opening, sql_schema) != ST_OK) {
        /* Another connection may have made it first. */
        const char *error = opening->scope->error;
        if (find_schema(opening, &found) != ST_OK || !found)
            return fail(opening->scope, ST_UNAVAILABLE, "cannot make Cleave's schema: %s", error);
    }
    TRY(run(opening, "SELECT version FROM cleave.format"));
    if (!bytes_equal(answer(opening), BYTES(SQL_FORMAT_VERSION)))
        return fail(opening->scope, ST_UNAVAILABLE,
                    "the database \"%s\" has format %.*s, and this build of Cleave reads only "
                    "format " SQL_FORMAT_VERSION "; use a newer build",
                    PQdb(opening->connection), BYTES_ARG(answer(opening)));
    return ST_OK;
}

static enum status read_identity(struct opening *opening, struct session *out)
{
    TRY(run(opening, "SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1e6)::int8"));
    bytes_to_number(answer(opening), UINT64_MAX, &out->server_started);

    bytes_t id = row_id(&opening->scope->arena, SHARD_SYSTEM_TABLE, SHARD_IDENTITY_KEY);
    int size = (int)id.size, binary = 1;
    TRY(finish(opening,
               PQsendQueryParams(opening->connection, "SELECT value FROM cleave.rows WHERE id = $1",
                                 1, NULL, &id.data, &size, &binary, binary)));
    out->identity = answer(opening);
    return ST_OK;
}

static void note_warning(void *warned, const PGresult *notice)
{
    (void)notice;
    *(bool *)warned = true;
}

/* After a restart, or a wait that was cut short, the server shows commits that no standby has. Once
 * a later commit is replicated, so are they. The row's lock lets only one connection at a time wait
 * for the standby, which matters because the server goes on waiting after we hang up. */
static enum status await_standby(struct opening *opening)
{
    bool warned = false;
    PQsetNoticeReceiver(opening->connection, note_warning, &warned);
    enum status status = run(opening, "UPDATE cleave.format SET version = version"
                                      " WHERE current_setting('synchronous_standby_names') <> ''");
    PQsetNoticeReceiver(opening->connection, ignore_notice, NULL);
    if (status != ST_OK || warned)
        return fail(opening->scope, ST_UNAVAILABLE, "no synchronous standby confirms commits (%s)",
                    status != ST_OK ? opening->scope->error : "the wait was cancelled");
    return ST_OK;
}

static enum status prepare(struct opening *opening, bool writes)
{
    for (size_t i = 0; i < STATEMENT_COUNT; i++) {
        const struct sql_statement *statement = &sql_statements[i];
        if (statement->writes == writes)
            TRY(finish(opening, PQsendPrepare(opening->connection, statement->name, statement->text,
                                              0, NULL)));
    }
    if (!writes)
        TRY(run(opening, reader_settings));
    if (PQsetnonblocking(opening->connection, 1) != 0 || !PQenterPipelineMode(opening->connection))
        return fail_as_libpq_says(opening, NULL);
    return ST_OK;
}

static enum status make_ready(struct opening *opening, const struct session_request *request,
                              struct session *out)
{
    if (PQstatus(opening->connection) != CONNECTION_OK)
        return fail_as_libpq_says(opening, NULL);
    PQsetNoticeReceiver(opening->connection, ignore_notice, NULL);
    TRY(check_settings(opening));
    TRY(check_schema(opening, request->may_create));
    TRY(read_identity(opening, out));
    TRY(await_standby(opening));
    return prepare(opening, request->writes);
}

static PGconn *connect_to_primary(const char *url)
{
    /* The URL overrides what comes before it. */
    const char *const options[][2] = {
        {"fallback_application_name", "cleave"},
        {"connect_timeout", "3"},
        {"keepalives_idle", "5"},
        {"keepalives_interval", "2"},
        {"tcp_user_timeout", "15000"},
        {"dbname", url},
        {"target_session_attrs", "read-write"},
    };
    const char *keywords[COUNT_OF(options) + 1] = {0}, *values[COUNT_OF(options) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        keywords[i] = options[i][0];
        values[i] = options[i][1];
    }
    return PQconnectdbParams(keywords, values, true);
}

enum status session_open(struct scope *scope, const struct session_request *request,
                         struct session *out)
{
    if (postgres_check_url(scope, request->url) != ST_OK)
        return ST_UNAVAILABLE;
    struct opening opening = {.scope = scope, .connection = connect_to_primary(request->url)};
    enum status status = make_ready(&opening, request, out);
    if (status == ST_OK)
        out->connection = opening.connection;
    else
        PQfinish(opening.connection);
    return status;
}
