/* workload.h - the memory that a request takes while it runs.
 *
 * A large body shows what it will need. A read of many rows does not, until it is too late to
 * refuse it, so it is expected to need what others of its operation lately have.
 */
#pragma once

#include "api/http/message.h"

enum {
    FORECASTS_MAX = 16
};

/* One loop's, for only the operations that have lately been large. Zeroed, it is ready. */
struct forecasts {
    struct forecast {
        const char *operation;
        size_t size;
    } list[FORECASTS_MAX];
    size_t count;
};

/* Charges the service's buffers for parsing `body` and acting on it. False if there is no room. */
bool workload_charge(struct http_request *request, bytes_t body);

void workload_learn(struct forecasts *forecasts, const struct http_response *response);
