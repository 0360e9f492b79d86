/* workload.h - the memory that a large request takes while it runs. */
#pragma once

#include "api/http/message.h"

/* Charges the service's buffers for parsing `body` and acting on it. False if there is no room. */
bool workload_charge(struct http_request *request, bytes_t body);
