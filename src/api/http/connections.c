#include "api/http/connections.h"

#include <poll.h>
#include <stdlib.h>

#include "base/memory.h"

#define SWEEP_US (500 * MILLISECOND_US)
#define PRESSED_PATIENCE_US (2 * SECOND_US)

enum {
    PROBES_MAX = 256 /* in one system call */
};

/* libmicrohttpd takes a short read to mean that no more has come, so it misses a close that came
 * with the last bytes. Shutting the side that is already at its end makes it read again. */
static void reveal_closes(const struct connection *next, uint64_t now_us)
{
    while (next) {
        struct pollfd probes[PROBES_MAX];
        size_t count = 0;
        for (; next && count < PROBES_MAX; next = next->next) {
            if (next->waiting_since_us < now_us && now_us - next->waiting_since_us > SWEEP_US)
                probes[count++] = (struct pollfd){.fd = next->socket, .events = POLLRDHUP};
        }
        if (count == 0 || poll(probes, count, 0) <= 0)
            continue;
        for (size_t i = 0; i < count; i++) {
            if (probes[i].revents & POLLRDHUP)
                shutdown(probes[i].fd, SHUT_RD);
        }
    }
}

static void sweep(struct timer *timer)
{
    struct connections *connections = CONTAINER_OF(timer, struct connections, sweep);
    struct http_service *service = connections->service;
    uint64_t now_us = loop_now_us(connections->loop);
    bool pressed[LIMIT_COUNT];
    for (size_t limit = 0; limit < LIMIT_COUNT; limit++) {
        uint64_t throttled = service->throttled[limit];
        if (throttled != connections->throttled[limit])
            connections->pressed_until_us[limit] = now_us + PRESSED_PATIENCE_US;
        connections->throttled[limit] = throttled;
        pressed[limit] = now_us < connections->pressed_until_us[limit];
    }
    for (struct connection *each = connections->first; each; each = each->next) {
        bool hurried = each->surplus || pressed[LIMIT_CONNECTIONS] ||
                       (each->holds_buffers && pressed[LIMIT_BUFFERS]);
        uint64_t patience_us = LEAST(service->idle_us, hurried ? PRESSED_PATIENCE_US : NEVER_US);
        if (each->waiting_since_us < now_us && now_us - each->waiting_since_us > patience_us) {
            shutdown(each->socket, SHUT_RDWR); /* libmicrohttpd sees that, and closes it */
            each->waiting_since_us = NEVER_US;
            service->connections_cut++;
        }
    }
    reveal_closes(connections->first, now_us);
    if (connections->first)
        timer_start(connections->loop, timer, now_us + SWEEP_US);
}

void connections_init(struct connections *connections, struct http_service *service,
                      struct loop *loop)
{
    *connections = (struct connections){service, loop, .sweep.fire = sweep};
    vault_refresh(service->vault, &connections->keyring);
}

void connections_destroy(struct connections *connections)
{
    timer_stop(connections->loop, &connections->sweep);
    keyring_release(connections->keyring);
}

static struct connection *connection_open(struct connections *connections,
                                          struct MHD_Connection *carrier)
{
    struct http_service *service = connections->service;
    uint64_t now_us = loop_now_us(connections->loop);
    struct connection *connection = must_malloc(sizeof *connection);
    *connection = (struct connection){
        .socket = MHD_get_connection_info(carrier, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        .surplus = ++service->connections > service->connections_max,
        .waiting_since_us = now_us,
        .next = connections->first,
        .link = &connections->first,
    };
    if (connection->next)
        connection->next->link = &connection->next;
    connections->first = connection;
    if (!connections->sweep.slot)
        timer_start(connections->loop, &connections->sweep, now_us + SWEEP_US);

    vault_refresh(service->vault, &connections->keyring);
    if (connections->keyring->tls) {
        connection->keyring = keyring_hold(connections->keyring);
        gnutls_credentials_set(
            MHD_get_connection_info(carrier, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session,
            GNUTLS_CRD_CERTIFICATE, connection->keyring->tls);
    }
    return connection;
}

static void connection_close(struct connections *connections, struct connection *connection)
{
    connections->service->connections--;
    *connection->link = connection->next;
    if (connection->next)
        connection->next->link = connection->link;
    keyring_release(connection->keyring);
    free(connection);
}

void connections_notify(void *connections, struct MHD_Connection *carrier, void **slot,
                        enum MHD_ConnectionNotificationCode code)
{
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *slot = connection_open(connections, carrier);
    else
        connection_close(connections, *slot);
}
