/* session.h - opens a connection and makes sure of what is behind it. Blocks the thread. */
#pragma once

#include <libpq-fe.h>

#include "base/status.h"

struct session_request {
    const char *url;
    bool may_create;
    bool writes; /* which statements to prepare */
};

struct session {
    PGconn *connection;      /* non-blocking, in pipeline mode */
    bytes_t identity;        /* the value of the identity row */
    uint64_t server_started; /* tells one run of one server from any other */
};

/* Every commit that the session can see is on the synchronous standbys, if there are any. The
 * caller finishes the connection; the identity lives in the scope. */
enum status session_open(struct scope *scope, const struct session_request *request,
                         struct session *out);
