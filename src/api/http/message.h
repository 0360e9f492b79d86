/* message.h - an HTTP request and its response, apart from the library that carries them. */
#pragma once

#include "api/access/authenticate.h"
#include "api/http/service.h"
#include "router/work.h"

enum {
    HTTP_BODY_SIZE_MAX = 16 * 1024 * 1024 /* DynamoDB's; as sent, and again once inflated */
};

/* A header that was not sent has no data. Only `host` and the body outlast the task's first wait.
 */
struct http_request {
    struct http_service *service;
    struct forecasts *forecasts; /* the loop's */
    struct keys *keys;           /* NULL if the router has none */
    struct signed_request sent;  /* it lists the headers only if there are keys */
    bytes_t host;
    bytes_t origin;
    bytes_t target;
    bytes_t content_encoding;
    bytes_t content_length;
    bytes_t transfer_encoding;
    bytes_t expect;
    bytes_t wanted_headers; /* by a browser, before it sends a request from another origin */
    size_t charged;         /* to the service's buffers */
};

struct http_response {
    unsigned status; /* 0 until there is a response */
    const char *content_type;
    struct header *headers; /* more of them, as C strings */
    size_t header_count;
    struct buffer body;

    /* For metrics and logs. */
    struct request_record record;
    const char *refusal; /* why, if that can be logged */
    const char *key_name;
};

/* Keeps the header if it is one of those above. */
void http_request_add_header(struct http_request *request, bytes_t name, bytes_t value);

/* Copies the value. */
void http_response_add_header(struct http_response *response, const char *name, bytes_t value);

#define HTTP_API_CONTENT_TYPE "application/x-amz-json-1.0"

/* These make the response an error in DynamoDB's form. An `http_status` of 0 picks the usual one.
 */
void http_refuse(struct http_response *response, unsigned http_status, enum status status,
                 const char *message);
void http_deny(struct http_response *response, const struct verdict *verdict, const char *message);
void http_throttle(struct http_response *response, struct http_service *service, enum limit limit);
