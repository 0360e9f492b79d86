/* origins.h - which web pages may reach the router.
 *
 * A router without keys trusts whoever is on its machine. A page elsewhere can make a browser post
 * to a loopback address, which shows in Origin, or point its own domain at one, which shows in
 * Host.
 */
#pragma once

#include "api/http/message.h"

/* ST_DENIED unless any Origin is this router's own or an allowed one and, where there are no keys,
 * Host is a loopback name. */
enum status origins_check(struct scope *scope, const struct http_request *request);

/* Adds the CORS headers, if the request is from an allowed origin. */
void origins_add_headers(const struct http_request *request, struct http_response *response);
