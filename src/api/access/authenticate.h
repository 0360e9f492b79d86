/* authenticate.h - finds out whose key sent a request. */
#pragma once

#include "api/access/keys.h"

struct header {
    bytes_t name;
    bytes_t value;
};

struct signed_request {
    bytes_t method;
    bytes_t path; /* as sent */
    struct header *headers;
    size_t header_count;
    bytes_t authorization; /* that header; no data if there is none */
    bytes_t timestamp;     /* X-Amz-Date, likewise */
    bytes_t body;          /* as sent */
};

/* On ST_DENIED, `error_name` is DynamoDB's name for the refusal. */
struct verdict {
    const struct grant *grant; /* lives as long as the keys */
    const char *error_name;
};

/* Checks a Signature Version 4, which must cover the body, the host and the operation, and be at
 * most 15 minutes from `now_s`. */
enum status authenticate_signature(struct scope *scope, struct keys *keys,
                                   const struct signed_request *request, uint64_t now_s,
                                   struct verdict *out);

/* Refuses only what authenticate_signature would refuse whatever the body. */
enum status authenticate_headers(struct scope *scope, struct keys *keys,
                                 const struct signed_request *request, uint64_t now_s,
                                 struct verdict *out);

bool authorization_is_basic(bytes_t authorization);

/* Checks HTTP Basic authentication, with a key's id and secret as the name and password. */
enum status authenticate_basic(struct scope *scope, const struct keys *keys, bytes_t authorization,
                               struct verdict *out);
