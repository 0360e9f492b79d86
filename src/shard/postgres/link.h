/* link.h - carries an open session's pipelines, without ever blocking the loop. */
#pragma once

#include <libpq-fe.h>
#include <uv.h>

#include "base/bytes.h"
#include "shard/postgres/sql.h"

struct link;

/* Embedded by the link's owner. Any of these may close the link. */
struct link_listener {
    /* One for each statement, in order, and handed over. */
    void (*on_result)(struct link_listener *listener, PGresult *result);
    void (*on_pipeline_end)(struct link_listener *listener);
    /* The link is of no more use. `error` is the server's, or NULL. */
    void (*on_failure)(struct link_listener *listener, const char *reason, const PGresult *error);
};

/* Takes over the connection; NULL if the process has no descriptor left. */
struct link *link_open(uv_loop_t *uv, PGconn *connection, struct link_listener *listener);
void link_close(struct link *link);

/* Adds a statement to the pipeline. */
void link_send(struct link *link, enum statement statement, const bytes_t *parameters,
               size_t count);

/* Ends the pipeline, which is one transaction, and sends it. May call the listener. */
void link_flush(struct link *link);

/* What the server has warned of on this link, or NULL. */
const char *link_warning(const struct link *link);
