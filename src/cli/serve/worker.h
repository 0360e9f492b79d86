/* worker.h - a thread that serves connections, with a loop and a router of its own. */
#pragma once

#include "api/http/service.h"
#include "cli/serve/listener.h"
#include "router/router.h"

struct worker;

/* `joined` is not running meanwhile. */
struct worker *worker_start(const struct router *joined, struct http_service *service);

/* These are called from one other thread. */
void worker_adopt(struct worker *worker, const struct peer *peer);

/* Has it answer the requests in flight, and end. */
void worker_stop(struct worker *worker);

/* Waits for that, and frees the worker. */
void worker_join(struct worker *worker);
