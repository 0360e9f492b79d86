/* client.h - blocking, signed calls to a DynamoDB endpoint, for the commands that talk to one. */
#pragma once

#include "base/json.h"

#define CLIENT_DEFAULT_ENDPOINT "http://127.0.0.1:8000"
#define CLIENT_CONTENT_TYPE "application/x-amz-json-1.0"

struct endpoint {
    const char *url;       /* scheme://authority */
    const char *authority; /* the Host header */
    const char *host;      /* an IPv6 address has no brackets */
    const char *port;
    bool tls;
};

/* From the usual AWS_* variables. Without keys they are dummies, which an open server accepts. */
struct credentials {
    const char *key_id;
    const char *secret;
    const char *region;
    const char *token;     /* or NULL */
    const char *ca_bundle; /* or NULL, to trust what the system trusts */
};

struct client;

/* `given` unless it is NULL, then $CLEAVE_ENDPOINT, then the default. */
const char *client_endpoint_text(const char *given);

/* ST_INVALID unless `text` is [http:// or https://]HOST[:PORT]. */
enum status client_parse_endpoint(struct scope *scope, const char *text, struct endpoint *out);

struct credentials client_credentials(void);

/* `endpoint` may be NULL. The client goes with the scope's arena. Connects at the first call.
 * Returns NULL, and explains, if the endpoint is not a URL. */
struct client *client_open(struct scope *scope, const char *endpoint);

/* How long one call may take: 30 s at first, and without limit if 0. */
void client_set_timeout(struct client *client, long timeout_ms);

/* Sends `body` to `target`, such as "DynamoDB_20120810.ListTables". The reply lives in the scope.
 * A failure is explained in one line, and is ST_NOT_FOUND, ST_IN_USE, ST_CONDITION_FAILED,
 * ST_DENIED, ST_INVALID (any other refusal) or ST_UNAVAILABLE (no answer, or a server's fault). */
enum status client_call(struct scope *scope, struct client *client, const char *target,
                        bytes_t body, const struct json **reply);

/* The same, for a reply that is not JSON. */
enum status client_call_raw(struct scope *scope, struct client *client, const char *target,
                            bytes_t body, bytes_t *reply);

/* Turns a reply whose HTTP status is not 200 into a failure, as client_call does. */
enum status client_explain_refusal(struct scope *scope, long http_status, bytes_t body);
