/* http_client.h - one kept-alive HTTP connection, plain or TLS, with one request at a time.
 *
 *   CLOSED -> CONNECTING -> SHAKING_HANDS -> IDLE <-> SENDING, RECEIVING
 *
 * A failure, or the server's hanging up, leads back to CLOSED; the next request reconnects.
 * Callbacks come only from the loop, never from inside a call.
 */
#pragma once

#include <openssl/types.h>
#include <uv.h>

#include "cli/bench/reply_reader.h"
#include "cli/client.h"

struct http_origin {
    struct endpoint endpoint;
    struct addrinfo *addresses;
    SSL_CTX *tls; /* or NULL */
};

enum http_client_state {
    HTTP_CLIENT_CLOSED,
    HTTP_CLIENT_CONNECTING,
    HTTP_CLIENT_SHAKING_HANDS,
    HTTP_CLIENT_IDLE,
    HTTP_CLIENT_SENDING,
    HTTP_CLIENT_RECEIVING
};

enum http_outcome {
    HTTP_CONNECTED,  /* with no request to send */
    HTTP_ANSWERED,   /* see `reply` */
    HTTP_BROKEN,     /* see `error` */
    HTTP_UNREACHABLE /* see `error` */
};

struct http_client {
    /* Set by the owner, with the arenas of both buffers. The rest starts zeroed. */
    uv_loop_t *loop;
    const struct http_origin *origin;
    void (*on_outcome)(struct http_client *client, enum http_outcome outcome);
    struct buffer request; /* emptied once it is answered or has failed */

    struct reply_reader reply; /* valid until the next request */
    char error[256];

    enum http_client_state state;
    const struct addrinfo *address;
    int socket;
    SSL *tls;
    uv_poll_t *poll;
    int events;
    size_t sent;
    struct buffer input;
};

/* Resolves the host and, for https, loads what to trust. It goes with the scope's arena. */
enum status http_origin_open(struct scope *scope, const char *url, const char *ca_bundle,
                             struct http_origin *out);

/* Connects if need be, and sends `request` unless it is empty. Exactly one outcome follows, unless
 * this returns false, with `error` set, because the origin is unreachable. */
bool http_client_start(struct http_client *client);

/* No outcome follows. The loop must run once more before it is closed. */
void http_client_close(struct http_client *client);
