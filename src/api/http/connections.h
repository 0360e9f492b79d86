/* connections.h - one loop's connections, and the time that their clients are given.
 *
 * libmicrohttpd's own timeout starts afresh with every byte, so a client that trickles would never
 * meet it. Here the time runs from when the client's turn began. While a limit is turning requests
 * away, those who are holding what ran out get much less of it.
 */
#pragma once

#include <microhttpd.h>

#include "api/http/service.h"

enum {
    /* Connections past the limit, which are kept only to be told so. */
    SURPLUS_CONNECTIONS_MAX = 256
};

struct connection {
    int socket;
    bool surplus;
    bool holds_buffers;
    uint64_t waiting_since_us; /* for the client; NEVER_US while it is the router's turn */
    struct keyring *keyring;   /* with TLS */
    struct connection *next, **link;
};

struct connections {
    struct http_service *service;
    struct loop *loop;
    struct keyring *keyring; /* the loop's latest */
    struct connection *first;
    struct timer sweep;
    uint64_t throttled[LIMIT_COUNT]; /* the service's, at the last sweep */
    uint64_t pressed_until_us[LIMIT_COUNT];
};

void connections_init(struct connections *connections, struct http_service *service,
                      struct loop *loop);

/* None is left. */
void connections_destroy(struct connections *connections);

/* For MHD_OPTION_NOTIFY_CONNECTION. A connection's socket context is its `struct connection`. */
void connections_notify(void *connections, struct MHD_Connection *carrier, void **slot,
                        enum MHD_ConnectionNotificationCode code);
