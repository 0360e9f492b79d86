/* same_origin.h - keeps web pages away from a router that trusts whoever is on its machine.
 *
 * A page elsewhere can make a browser post to a loopback address, which shows in Origin, or point
 * its own domain at one, which shows in Host.
 */
#pragma once

#include "api/http/message.h"

/* ST_DENIED unless Host is a loopback name and any Origin is this router's own. */
enum status same_origin_check(struct scope *scope, const struct http_request *request);
