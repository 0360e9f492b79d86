#include "api/http/exchange.h"

#include "api/http/origins.h"
#include "api/http/response.h"
#include "api/http/routes.h"

enum {
    HOLD_US = 10000,
    BACKLOG_REQUESTS = 256,
    BACKLOG_US = 250000,
    SPARE_REQUESTS = 32,
    /* A body is given room for this much before it comes, which is enough for any one item. So
     * under load some are refused whole, rather than all of them halfway. */
    RESERVED_SIZE_MAX = 512 * 1024,
    /* A refused body is read to its end, up to this size: a client that is cut off while it sends
     * reports a broken connection, and not the reason. */
    DISCARDED_SIZE_MAX = 4 * HTTP_BODY_SIZE_MAX,
};

enum phase {
    RECEIVING,
    RUNNING,
    HELD,
    SUSPENDED,
    ANSWERED,
};

/* Lives in its own arena. */
struct exchange {
    struct scope scope;
    struct http_server *server;
    struct MHD_Connection *carrier; /* NULL once libmicrohttpd has let go */
    struct connection *connection;  /* goes with the carrier */
    enum phase phase;
    uint64_t id;
    uint64_t started_us;
    uint64_t received_size;
    struct scope large; /* a large body and the work on it, which are given back early */
    struct buffer body;
    struct http_request request;
    struct http_response response; /* while RECEIVING, set only to refuse the request */
};

static void drop_body(struct exchange *exchange)
{
    arena_free(&exchange->large.arena);
    exchange->body = (struct buffer){0};
    service_charge(exchange->server->service, &exchange->request.charged, 0);
}

static void exchange_free(struct exchange *exchange)
{
    exchange->server->exchange_count--;
    drop_body(exchange);
    arena_free(&exchange->scope.arena);
}

static void set_phase(struct exchange *exchange, enum phase phase)
{
    exchange->server->pump.held += (phase == HELD) - (exchange->phase == HELD);
    exchange->phase = phase;
}

/* The response is ready. */
static void conclude(struct exchange *exchange)
{
    struct http_server *server = exchange->server;
    struct request_record *record = &exchange->response.record;
    uint64_t now_us = loop_now_us(server->pump.loop);
    record->duration_us = now_us - exchange->started_us;
    if (record->operation || record->status != ST_OK) {
        metrics_record(server->metrics, record);
        request_log_add(&server->log, exchange->carrier, &exchange->response, exchange->id, now_us);
    }
    drop_body(exchange);
    size_t *charged = &exchange->request.charged;
    service_charge(server->service, charged, exchange->response.body.size);
    if (exchange->carrier) {
        exchange->connection->waiting_since_us = now_us;
        exchange->connection->holds_buffers = *charged > 0;
    }
    set_phase(exchange, ANSWERED);
}

static void refuse_oversized(struct exchange *exchange)
{
    scope_explain(&exchange->scope, "The request body is larger than %d bytes", HTTP_BODY_SIZE_MAX);
    http_refuse(&exchange->response, MHD_HTTP_CONTENT_TOO_LARGE, ST_INVALID, exchange->scope.error);
    drop_body(exchange);
}

static enum MHD_Result keep_header(void *argument, enum MHD_ValueKind kind, const char *name,
                                   size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    struct http_request *request = argument;
    struct header header = {{name, name_size}, {value ? value : "", value_size}};
    http_request_add_header(request, header.name, header.value);
    if (request->keys)
        request->sent.headers[request->sent.header_count++] = header;
    return MHD_YES;
}

static void read_headers(struct exchange *exchange)
{
    struct http_server *server = exchange->server;
    struct http_request *request = &exchange->request;
    struct arena *arena = &exchange->scope.arena;
    if (server->connections.keyring->keys.count > 0) {
        vault_refresh(server->service->vault, &server->connections.keyring);
        struct keyring *keyring = keyring_hold(server->connections.keyring);
        arena_on_free(arena, keyring_release, keyring);
        request->keys = &keyring->keys;
        int count = MHD_get_connection_values_n(exchange->carrier, MHD_HEADER_KIND, NULL, NULL);
        request->sent.headers = arena_alloc(arena, (size_t)count * sizeof(struct header));
    }
    MHD_get_connection_values_n(exchange->carrier, MHD_HEADER_KIND, keep_header, request);
}

/* Refuses what can be refused without the body. `size` is the body's, or 0 if it is not known. */
static void screen(struct exchange *exchange, uint64_t size, bool large)
{
    struct http_server *server = exchange->server;
    struct http_request *request = &exchange->request;
    struct verdict verdict;
    if (exchange->connection->surplus)
        http_throttle(&exchange->response, server->service, LIMIT_CONNECTIONS);
    else if (server->closing)
        http_refuse(&exchange->response, 0, ST_UNAVAILABLE, "The router is shutting down");
    else if (size > HTTP_BODY_SIZE_MAX)
        refuse_oversized(exchange);
    else if (large && request->keys &&
             authenticate_headers(&exchange->scope, request->keys, &request->sent,
                                  loop_wall_us(server->pump.loop) / SECOND_US, &verdict) != ST_OK)
        http_deny(&exchange->response, &verdict, exchange->scope.error);
}

/* Charges the body for `size` bytes, unless it has been charged for more, or else refuses it. */
static void make_room(struct exchange *exchange, size_t size)
{
    struct http_service *service = exchange->server->service;
    size_t *charged = &exchange->request.charged;
    if (size > *charged && !service_charge(service, charged, size)) {
        http_throttle(&exchange->response, service, LIMIT_BUFFERS);
        drop_body(exchange);
    } else if (size > exchange->body.size) {
        buffer_reserve(&exchange->body, size - exchange->body.size);
    }
    exchange->connection->holds_buffers = *charged > 0;
}

static struct exchange *exchange_new(struct http_server *server, struct MHD_Connection *carrier,
                                     const char *method, const char *path)
{
    struct scope scope = {0};
    struct exchange *exchange = arena_alloc(&scope.arena, sizeof *exchange);
    *exchange = (struct exchange){
        .scope = scope,
        .server = server,
        .carrier = carrier,
        .connection =
            MHD_get_connection_info(carrier, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context,
        .id = loop_random(server->pump.loop),
        .started_us = server->pump.now_us,
        .request = {server->service, &server->forecasts,
                    .sent = {bytes_of(method), bytes_of(path)}},
        .response.body.arena = &exchange->scope.arena,
    };
    server->exchange_count++;
    exchange->connection->waiting_since_us = server->pump.now_us;
    read_headers(exchange);

    uint64_t size;
    bool chunked = exchange->request.transfer_encoding.data != NULL;
    if (chunked || !bytes_to_number(exchange->request.content_length, UINT64_MAX, &size))
        size = 0;
    bool large = chunked || size > HTTP_SMALL_SIZE;
    exchange->body.arena = large ? &exchange->large.arena : &exchange->scope.arena;
    screen(exchange, size, large);
    if (large && !exchange->response.status)
        make_room(exchange, LEAST(size, RESERVED_SIZE_MAX));
    if (exchange->response.status && (size > DISCARDED_SIZE_MAX || exchange->request.expect.data))
        conclude(exchange);
    return exchange;
}

/* False if the connection should be dropped. */
static bool receive(struct exchange *exchange, bytes_t piece)
{
    exchange->received_size += piece.size;
    if (exchange->response.status)
        return exchange->received_size <= DISCARDED_SIZE_MAX;
    if (exchange->received_size > HTTP_BODY_SIZE_MAX)
        refuse_oversized(exchange);
    else
        make_room(exchange, exchange->received_size);
    if (!exchange->response.status)
        buffer_append(&exchange->body, piece);
    return true;
}

static void run_request(struct task *task, void *argument)
{
    struct exchange *exchange = argument;
    struct http_server *server = exchange->server;
    server->task_count++;
    bool large = exchange->request.charged > 0 || exchange->request.content_encoding.data;
    struct work work =
        work_begin(task, large ? &exchange->large : &exchange->scope, server->router);
    routes_answer(&work, &exchange->request, &exchange->response);
    server->task_count--;

    enum phase phase = exchange->phase;
    conclude(exchange);
    if (!exchange->carrier) {
        exchange_free(exchange);
        return;
    }
    if (phase == SUSPENDED)
        MHD_resume_connection(exchange->carrier);
    if (phase != RUNNING)
        pump_wake(&server->pump);
}

/* Requests that need not wait for a shard queue in their sockets, where no limit sees them. But one
 * that a run reaches this late has queued at least this long. */
static bool is_backlog(struct pump *pump)
{
    return ++pump->started > BACKLOG_REQUESTS &&
           loop_now_us(pump->loop) - pump->now_us > BACKLOG_US;
}

/* False if the request is over a limit, and has been refused. */
static bool start_task(struct exchange *exchange)
{
    struct http_server *server = exchange->server;
    struct http_service *service = server->service;
    /* A router that is only busy still answers its load balancer and its monitoring. */
    bool is_page = !bytes_equal(exchange->request.sent.method, BYTES("POST"));
    /* A response's size is not known until it is too late to refuse, so those that wait for slow
     * readers can pass the limit. Well past it, nothing more is started. */
    if (service->buffers > 2 * service->buffers_max)
        http_throttle(&exchange->response, service, LIMIT_BUFFERS);
    else if (!is_page && is_backlog(&server->pump))
        http_throttle(&exchange->response, service, LIMIT_BACKLOG);
    else if (server->task_count >= service->requests_max + (is_page ? SPARE_REQUESTS : 0) ||
             !task_start(server->pump.loop, run_request, exchange))
        http_throttle(&exchange->response, service, LIMIT_REQUESTS);
    else
        return true;
    return false;
}

static void start(struct exchange *exchange)
{
    struct http_request *request = &exchange->request;
    request->sent.body = buffer_bytes(&exchange->body);
    /* The headers go with the connection, which may close while the task waits. */
    if (request->host.data)
        request->host = arena_copy(&exchange->scope.arena, request->host);
    exchange->started_us = exchange->server->pump.now_us;
    exchange->connection->waiting_since_us = NEVER_US;

    set_phase(exchange, RUNNING);
    if (exchange->response.status || !start_task(exchange))
        conclude(exchange);
    else if (exchange->phase == RUNNING)
        set_phase(exchange, HELD);
}

static enum MHD_Result respond(struct exchange *exchange)
{
    if (exchange->request.origin.data)
        origins_add_headers(&exchange->request, &exchange->response);
    if (exchange->connection->surplus || exchange->server->closing)
        http_response_add_header(&exchange->response, "Connection", BYTES("close"));
    return response_queue(exchange->carrier, &exchange->response, exchange->id);
}

enum MHD_Result exchange_advance(void *context, struct MHD_Connection *carrier, const char *path,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **slot)
{
    (void)version;
    struct http_server *server = context;
    struct exchange *exchange = *slot;
    if (exchange && exchange->phase == HELD) {
        if (server->pump.now_us - exchange->started_us > HOLD_US) {
            set_phase(exchange, SUSPENDED);
            MHD_suspend_connection(carrier);
        }
        return MHD_YES;
    }

    server->pump.progressed = true;
    if (!exchange) {
        *slot = exchange = exchange_new(server, carrier, method, path);
    } else if (*upload_size > 0) {
        bytes_t piece = {upload, *upload_size};
        *upload_size = 0;
        return receive(exchange, piece) ? MHD_YES : MHD_NO;
    } else if (exchange->phase == RECEIVING) {
        start(exchange);
    }
    return exchange->phase == ANSWERED ? respond(exchange) : MHD_YES;
}

void exchange_complete(void *context, struct MHD_Connection *carrier, void **slot,
                       enum MHD_RequestTerminationCode reason)
{
    (void)carrier, (void)reason;
    struct http_server *server = context;
    struct exchange *exchange = *slot;
    server->pump.progressed = true;
    if (!exchange)
        return;
    *slot = NULL;
    exchange->connection->waiting_since_us = server->pump.now_us;
    exchange->connection->holds_buffers = false;
    bool task_running = exchange->phase == HELD;
    set_phase(exchange, RUNNING);
    exchange->carrier = NULL;
    if (!task_running)
        exchange_free(exchange);
}
