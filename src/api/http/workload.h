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

/* An estimate of what parsing `body` and acting on it takes; 0 if it is small. */
size_t workload_of_body(const struct http_service *service, bytes_t body);

/* No body may take more. */
static inline size_t workload_max(const struct http_service *service)
{
    return 2 * service->buffers_max;
}

/* Charges the service's buffers for that and for the forecast. False if there is no room. */
bool workload_charge(struct http_request *request, size_t of_body);

void workload_learn(struct forecasts *forecasts, const struct http_response *response);
