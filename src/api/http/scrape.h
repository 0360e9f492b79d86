/* scrape.h - the page at /metrics. */
#pragma once

#include "api/http/service.h"

void scrape_write(struct work *work, struct http_service *service, struct buffer *out);
