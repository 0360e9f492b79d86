/* listener.h - the server's listening socket. */
#pragma once

#include <sys/socket.h>

#include "base/status.h"
#include "runtime/event_loop.h"

struct peer {
    int socket; /* non-blocking */
    struct sockaddr_storage address;
    socklen_t address_size;
};

struct listener {
    int socket;
    bool loopback;
    const char *authority; /* HOST:PORT, with the port that was picked */

    void (*accepted)(struct listener *listener, const struct peer *peer);
    struct loop *loop;
    uv_poll_t poll;
    struct timer resume;
};

/* Binds HOST:PORT; the socket goes with the scope. ST_INVALID if `address` has another form. */
enum status listener_open(struct scope *scope, const char *address, struct listener *out);

/* Hands each new connection over to `accepted`. */
void listener_start(struct listener *listener, struct loop *loop);

/* From then on, connections are refused. */
void listener_stop(struct listener *listener);
