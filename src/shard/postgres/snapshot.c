/* A snapshot is a REPEATABLE READ transaction, on a connection and a thread of its own.
 *
 * Every write shares the advisory lock (0, 0) until its commit is visible, and a hold takes that
 * lock alone. The server ends a session that stays silent while it holds, so a router that stalls
 * cannot keep writes waiting.
 */
#include "shard/postgres/snapshot.h"

#include <stdlib.h>

#include "base/memory.h"
#include "shard/postgres/lane.h"
#include "shard/postgres/wire.h"
#include "shard/workers.h"

#define BEGIN_READING "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
#define SILENCE_MAX(time) "SET LOCAL idle_in_transaction_session_timeout = '" time "';"
/* An open snapshot keeps vacuum from removing rows. */
#define READING_SILENCE_MAX SILENCE_MAX("5min")

/* Writes queue behind the request for the lock too, so the two times make up the pause. */
_Static_assert((35 + 45) * MILLISECOND_US == SNAPSHOT_PAUSE_MAX_US, "see SNAPSHOT_HOLD");

static const char *const step_sql[] = {
    [SNAPSHOT_TAKE] = BEGIN_READING READING_SILENCE_MAX "SELECT 1",
    [SNAPSHOT_HOLD] = "BEGIN; SET LOCAL lock_timeout = '35ms'; SELECT pg_advisory_lock(0, 0);"
                      "COMMIT;" BEGIN_READING SILENCE_MAX("45ms") "SELECT 1",
    [SNAPSHOT_RESUME] = READING_SILENCE_MAX "SELECT pg_advisory_unlock(0, 0)",
};

struct postgres_snapshot {
    struct snapshot snapshot;
    struct database *database;
    struct workers thread;
    struct session session;
};

/* Lives in its call's scope. */
struct errand {
    struct message message;
    struct postgres_snapshot *snapshot;
    enum snapshot_step step;
    struct shard_call *call;
};

static enum status open_session(struct postgres_snapshot *snapshot, struct scope *scope)
{
    struct session_request request = {.url = snapshot->database->url};
    TRY(session_open(scope, &request, &snapshot->session));
    PQexitPipelineMode(snapshot->session.connection);
    PQsetnonblocking(snapshot->session.connection, 0);
    return ST_OK;
}

static enum status keep(struct scope *scope, PGconn *connection, PGresult *result,
                        enum status failure)
{
    wire_keep(&scope->arena, result);
    if (PQresultStatus(result) == PGRES_TUPLES_OK)
        return ST_OK;
    return fail(scope, failure, "%s", wire_error(&scope->arena, connection, result));
}

static enum status scan_rows(PGconn *connection, struct shard_call *call)
{
    struct arena *arena = &call->scope->arena;
    struct shard_scan *scan = &call->scan;
    bytes_t parameters[] = {
        wire_int8(arena, call->stamp.table),
        scan->range.start,
        scan->range.end,
        wire_int8(arena, LEAST(scan->row_limit, INT64_MAX)),
        wire_int8(arena, LEAST(scan->size_limit, INT64_MAX)),
    };
    struct wire_parameters wire = wire_parameters(parameters, COUNT_OF(parameters));
    PGresult *result =
        PQexecParams(connection, "SELECT * FROM cleave.walk($1, '', $2, $3, false, true, $4, $5)",
                     wire.count, NULL, wire.values, wire.sizes, wire.formats, 1);
    TRY(keep(call->scope, connection, result, ST_UNAVAILABLE));

    scan->count = (size_t)PQntuples(result);
    scan->rows = arena_alloc(arena, scan->count * sizeof *scan->rows);
    scan->size = 0;
    for (int i = 0; i < PQntuples(result); i++) {
        scan->last_key = wire_field(result, i, 0);
        scan->rows[i] = (struct row){scan->last_key, wire_field(result, i, 2),
                                     wire_read_int8(PQgetvalue(result, i, 1))};
        scan->size += scan->last_key.size + scan->rows[i].value.size;
    }
    scan->more = scan->count >= scan->row_limit || scan->size >= scan->size_limit;
    return ST_OK;
}

/* On the call's loop. */
static void ask_guard(struct message *message)
{
    struct errand *errand = CONTAINER_OF(message, struct errand, message);
    struct shard_guard *guard = errand->snapshot->database->guard;
    bytes_t identity = errand->snapshot->session.identity;
    bool admitted = !guard || guard->admit(guard, errand->call->scope, identity) == ST_OK;
    shard_call_end(errand->call, admitted ? ST_OK : ST_UNAVAILABLE);
}

static void run_errand(struct message *message)
{
    struct errand *errand = CONTAINER_OF(message, struct errand, message);
    struct shard_call *call = errand->call;
    PGconn *connection = errand->snapshot->session.connection;
    if (errand->step == SNAPSHOT_SCAN) {
        shard_call_post(call, scan_rows(connection, call));
    } else if (errand->step != SNAPSHOT_PREPARE) {
        PGresult *result = PQexec(connection, step_sql[errand->step]);
        enum status failure = errand->step == SNAPSHOT_TAKE ? ST_UNAVAILABLE : ST_CONFLICT;
        shard_call_post(call, keep(call->scope, connection, result, failure));
    } else if (open_session(errand->snapshot, call->scope) != ST_OK) {
        shard_call_post(call, ST_UNAVAILABLE);
    } else {
        message->deliver = ask_guard;
        loop_post(task_loop(call->task), message);
    }
}

static void submit(struct snapshot *base, enum snapshot_step step, struct shard_call *call)
{
    struct postgres_snapshot *snapshot = CONTAINER_OF(base, struct postgres_snapshot, snapshot);
    struct errand *errand = arena_alloc(&call->scope->arena, sizeof *errand);
    *errand = (struct errand){{.deliver = run_errand}, snapshot, step, call};
    workers_send(&snapshot->thread, &errand->message);
}

static void close_snapshot(struct snapshot *base)
{
    struct postgres_snapshot *snapshot = CONTAINER_OF(base, struct postgres_snapshot, snapshot);
    workers_destroy(&snapshot->thread);
    PQfinish(snapshot->session.connection);
    free(snapshot);
}

struct snapshot *postgres_snapshot(struct shard *shard)
{
    struct postgres_snapshot *snapshot = must_calloc(1, sizeof *snapshot);
    snapshot->snapshot = (struct snapshot){submit, close_snapshot};
    snapshot->database = CONTAINER_OF(shard, struct database, shard);
    workers_init(&snapshot->thread, "cleave-snapshot", 1);
    return &snapshot->snapshot;
}
