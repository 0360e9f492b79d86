#include "api/http/http_server.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/http/exchange.h"
#include "base/memory.h"
#include "router/router.h"

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-RSA:-SHA1:%SERVER_PRECEDENCE"

/* For clients to finish sending their last requests, and again to read the responses. */
#define CLOSE_PATIENCE_US (2 * SECOND_US)

/* A signature covers the path as it was sent. */
static size_t leave_escaped(void *context, struct MHD_Connection *carrier, char *text)
{
    (void)context, (void)carrier;
    return strlen(text);
}

/* libmicrohttpd insists on this or one fixed certificate, but each connection is given its own. */
static int offer_no_certificate(void)
{
    return -1;
}

static struct MHD_Daemon *start_daemon(struct http_server *server)
{
    struct MHD_OptionItem tls_options[] = {
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
        {MHD_OPTION_HTTPS_CERT_CALLBACK, 0, (void *)offer_no_certificate},
        {MHD_OPTION_END, 0, NULL},
    };
    bool tls = server->connections.keyring->tls != NULL;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_CONNECTION_LIMIT, INT_MAX, NULL},
        /* For the headers, and the body a piece at a time. It is cleared after every request. */
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, HTTP_SMALL_SIZE, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)exchange_complete, server},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)connections_notify, &server->connections},
        {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)leave_escaped, NULL},
        {tls ? MHD_OPTION_ARRAY : MHD_OPTION_END, 0, tls_options},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME;
    return MHD_start_daemon(flags | (tls ? MHD_USE_TLS : 0), 0, NULL, NULL, exchange_advance,
                            server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
}

struct http_server *http_server_new(struct http_service *service, struct router *router)
{
    struct http_server *server = must_calloc(1, sizeof *server);
    server->service = service;
    server->router = router;
    server->metrics = metrics_join(service->registry, router);
    server->log = (struct request_log){.node = router->node, .logs_all = service->log_requests};
    connections_init(&server->connections, service, router->loop);
    struct MHD_Daemon *daemon = start_daemon(server);
    if (!daemon) {
        perror("cleave: cannot start the HTTP server");
        exit(EXIT_FAILURE);
    }
    pump_start(&server->pump, router->loop, daemon);
    return server;
}

void http_server_adopt(struct http_server *server, int socket, const struct sockaddr *peer,
                       socklen_t peer_size)
{
    struct http_service *service = server->service;
    if (service->connections < service->connections_max + SURPLUS_CONNECTIONS_MAX) {
        MHD_add_connection(server->pump.daemon, socket, peer, peer_size);
    } else {
        service->throttled[LIMIT_CONNECTIONS]++;
        close(socket);
    }
}

void http_server_close(struct task *task, struct http_server *server)
{
    struct loop *loop = server->pump.loop;
    /* Requests that have arrived and not been read are in flight too. */
    pump_wake(&server->pump);
    task_yield(task);
    server->closing = true;
    uint64_t deadline_us = loop_now_us(loop) + CLOSE_PATIENCE_US;
    while (server->task_count > 0 ||
           (server->exchange_count > 0 && loop_now_us(loop) < deadline_us)) {
        if (server->task_count > 0)
            deadline_us = loop_now_us(loop) + CLOSE_PATIENCE_US;
        task_sleep(task, MILLISECOND_US);
    }
    pump_stop(task, &server->pump);
    connections_destroy(&server->connections);
    metrics_leave(task, server->metrics);
    free(server);
}
