/* service.h - what the HTTP servers of one process share: settings, secrets and limits. */
#pragma once

#include <stdatomic.h>

#include "api/access/vault.h"
#include "api/metrics/metrics.h"

/* The limits that a client can run into. */
enum limit {
    LIMIT_CONNECTIONS,
    LIMIT_REQUESTS,
    LIMIT_BUFFERS,
    LIMIT_BACKLOG,
    LIMIT_COUNT
};

struct http_service {
    struct vault *vault;
    struct metrics_registry *registry;
    const char *allowed_origins; /* separated by commas, or "*", or NULL */
    bool log_requests;

    size_t connections_max;
    size_t requests_max; /* in flight on each loop */
    size_t buffers_max;  /* bytes of large requests and responses */
    uint64_t idle_us;    /* for a client to send headers, to send a body, or to read a response */

    atomic_size_t connections;
    atomic_size_t buffers;
    _Atomic uint64_t throttled[LIMIT_COUNT]; /* requests, ever */
    _Atomic uint64_t connections_cut;        /* for being idle or slow */
};

enum {
    /* Every connection may hold this much without it counting as buffers. */
    HTTP_SMALL_SIZE = 16 * 1024
};

/* Has `*charged` of the service's buffers become `size`. False if they are then over the limit. */
static inline bool service_charge(struct http_service *service, size_t *charged, size_t size)
{
    size_t before = *charged;
    *charged = size > HTTP_SMALL_SIZE ? size : 0;
    size_t change = *charged - before; /* wraps round if it is a fall */
    return change == 0 ||
           atomic_fetch_add(&service->buffers, change) + change <= service->buffers_max;
}
