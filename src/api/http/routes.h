/* routes.h - what the router answers, by method and path, and to whom. */
#pragma once

#include "api/http/message.h"

void routes_answer(struct work *work, struct http_request *request, struct http_response *response);
