/* exchange.h - takes each request from its first header to the last byte of its response.
 *
 *   RECEIVING -> RUNNING -> HELD -> SUSPENDED        (pump.h explains the last two)
 *       '-----------'---------'---------'-----> ANSWERED
 *
 * An exchange is freed once its task has ended and libmicrohttpd has let go, in either order.
 */
#pragma once

#include "api/http/connections.h"
#include "api/http/pump.h"
#include "api/http/request_log.h"
#include "api/http/workload.h"

/* What the exchanges of one loop share. */
struct http_server {
    struct http_service *service;
    struct router *router;
    struct pump pump;
    struct connections connections;
    struct metrics *metrics;
    struct request_log log;
    struct forecasts forecasts;
    size_t task_count;
    size_t exchange_count;
    bool closing;
};

/* libmicrohttpd's callbacks. Their context is the server. */
enum MHD_Result exchange_advance(void *context, struct MHD_Connection *carrier, const char *path,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **slot);
void exchange_complete(void *context, struct MHD_Connection *carrier, void **slot,
                       enum MHD_RequestTerminationCode reason);
