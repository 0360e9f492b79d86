/* request_log.h - the log's lines about requests. They never hold items, keys' ids or secrets. */
#pragma once

#include <microhttpd.h>

#include "api/http/message.h"
#include "router/node.h"

/* One loop's. Zeroed but for `node`, it is ready. */
struct request_log {
    struct node *node;
    bool logs_all;
    /* Otherwise only denials and faults are logged, and each kind once a second. */
    uint64_t quiet_until_us[STATUS_COUNT];
    uint64_t left_out[STATUS_COUNT];
};

/* `carrier` is NULL if the client has gone. */
void request_log_add(struct request_log *log, struct MHD_Connection *carrier,
                     const struct http_response *response, uint64_t request_id, uint64_t now_us);
