#include "shard/postgres/link.h"

#include <fcntl.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "shard/postgres/wire.h"

struct link {
    PGconn *connection; /* NULL once closed */
    struct link_listener *listener;
    /* A duplicate, because libpq closes its own at will, which libuv does not allow. */
    int descriptor;
    uv_poll_t poll;
    int events;
    bool in_pipeline;
    bool send_failed;
    struct arena messages;
    const char *warning;
};

static void note_warning(void *argument, const PGresult *notice)
{
    struct link *link = argument;
    const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    if (!link->warning && severity && strcmp(severity, "WARNING") == 0)
        link->warning = wire_error(&link->messages, link->connection, notice);
}

static void report_failure(struct link *link, const PGresult *error)
{
    link->listener->on_failure(link->listener, wire_error(&link->messages, link->connection, error),
                               error);
}

static void deliver_results(struct link *link)
{
    while (link->connection && link->in_pipeline && !PQisBusy(link->connection)) {
        PGresult *result = PQgetResult(link->connection);
        if (!result && PQstatus(link->connection) == CONNECTION_OK)
            continue;
        ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_TUPLES_OK) {
            link->listener->on_result(link->listener, result);
            continue;
        }
        if (status == PGRES_PIPELINE_SYNC) {
            link->in_pipeline = false;
            link->listener->on_pipeline_end(link->listener);
        } else {
            report_failure(link, result);
        }
        PQclear(result);
    }
}

/* libpq may take only part of a TLS record, and no poll reports the rest. */
static bool has_unread_record(PGconn *connection)
{
    const SSL *tls = PQsslStruct(connection, "OpenSSL");
    return tls && SSL_pending(tls) > 0;
}

static bool finish_reading(PGconn *connection)
{
    while (has_unread_record(connection)) {
        if (!PQconsumeInput(connection))
            return false;
    }
    return true;
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void watch(struct link *link, int events)
{
    if (events != link->events)
        uv_poll_start(&link->poll, events, on_ready);
    link->events = events;
}

static void write_some(struct link *link)
{
    int unsent = link->send_failed ? -1 : PQflush(link->connection);
    if (unsent < 0 || !finish_reading(link->connection)) {
        report_failure(link, NULL);
        return;
    }
    watch(link, unsent ? UV_READABLE | UV_WRITABLE : UV_READABLE);
    /* libpq reads while it cannot write. */
    deliver_results(link);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct link *link = CONTAINER_OF(poll, struct link, poll);
    if (!PQconsumeInput(link->connection) || status < 0)
        report_failure(link, NULL);
    else
        write_some(link);
}

struct link *link_open(uv_loop_t *uv, PGconn *connection, struct link_listener *listener)
{
    struct link *link = must_calloc(1, sizeof *link);
    link->descriptor = fcntl(PQsocket(connection), F_DUPFD_CLOEXEC, 0);
    if (link->descriptor < 0 || uv_poll_init(uv, &link->poll, link->descriptor) < 0) {
        if (link->descriptor >= 0)
            close(link->descriptor);
        PQfinish(connection);
        free(link);
        return NULL;
    }
    link->connection = connection;
    link->listener = listener;
    PQsetNoticeReceiver(connection, note_warning, link);
    watch(link, UV_READABLE);
    return link;
}

static void free_link(uv_handle_t *poll)
{
    struct link *link = CONTAINER_OF(poll, struct link, poll);
    arena_free(&link->messages);
    free(link);
}

void link_close(struct link *link)
{
    uv_close((uv_handle_t *)&link->poll, free_link);
    close(link->descriptor);
    PQfinish(link->connection);
    link->connection = NULL;
}

void link_send(struct link *link, enum statement statement, const bytes_t *parameters, size_t count)
{
    struct wire_parameters wire = wire_parameters(parameters, count);
    if (!link->send_failed)
        link->send_failed =
            !PQsendQueryPrepared(link->connection, sql_statements[statement].name, wire.count,
                                 wire.values, wire.sizes, wire.formats, 1);
}

void link_flush(struct link *link)
{
    link->in_pipeline = true;
    if (!link->send_failed)
        link->send_failed = !PQpipelineSync(link->connection);
    write_some(link);
}

const char *link_warning(const struct link *link)
{
    return link->warning;
}
