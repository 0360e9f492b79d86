/* routes.h - what the router answers, by method and path. */
#pragma once

#include "api/http/message.h"

void routes_answer(struct work *work, const struct http_request *request,
                   struct http_response *response);
