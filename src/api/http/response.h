/* response.h - hands a response to libmicrohttpd, with the headers that SDKs look for. */
#pragma once

#include <microhttpd.h>

#include "api/http/message.h"

/* Borrows the body until the request is reported complete. */
enum MHD_Result response_queue(struct MHD_Connection *connection,
                               const struct http_response *response, uint64_t request_id);
