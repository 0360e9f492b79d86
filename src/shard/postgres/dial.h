/* dial.h - opens a session on a thread of its own.
 *
 * libpq's non-blocking connection still blocks to resolve names, and never gives up on a silent
 * host to try the next. libuv's pool will not do either: a few silent hosts would fill it.
 */
#pragma once

#include <pthread.h>
#include <uv.h>

#include "shard/postgres/session.h"

struct dial {
    /* Read these once it has ended. Set the session's connection to NULL to keep it. */
    enum status status;
    struct scope scope;
    struct session session;

    struct session_request request;
    pthread_mutex_t mutex;
    uv_async_t *bell; /* NULL once nobody is waiting */
    bool ended;
};

/* Rings `bell` when it ends. Copies the request. */
struct dial *dial_start(const struct session_request *request, uv_async_t *bell);

bool dial_has_ended(struct dial *dial);

/* Never waits: a dial that has not ended frees itself when it does, and rings no bell. */
void dial_free(struct dial *dial);
