/* pages.h - the console's files, which are built into the binary from web/. */
#pragma once

#include "base/bytes.h"

/* The browser itself then stops any request to another host, and any script but the console's. */
#define CONSOLE_POLICY                                                                      \
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src " \
    "'self'; "                                                                              \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "                         \
    "require-trusted-types-for 'script'"

struct console_page {
    const char *content_type;
    bytes_t content;
};

/* False unless `path` is /console or one of its files. */
bool console_find_page(bytes_t path, struct console_page *out);
