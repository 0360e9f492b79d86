/* message.h - an HTTP request and its response, apart from the library that carries them. */
#pragma once

#include "base/buffer.h"
#include "router/work.h"

enum {
    HTTP_BODY_SIZE_MAX = 16 * 1024 * 1024 /* DynamoDB's; as sent, and again once inflated */
};

/* A header that was not sent has no data. Only `host` and `body` outlast the task's first wait. */
struct http_request {
    bytes_t method;
    bytes_t path;
    bytes_t host;
    bytes_t origin;
    bytes_t target;
    bytes_t content_encoding;
    bytes_t content_length;
    bytes_t expect;
    bytes_t body; /* as sent */
};

struct http_response {
    unsigned status; /* 0 until there is a response */
    const char *content_type;
    struct buffer body;
    struct cost cost;
};

/* Keeps the header if it is one of those above. */
void http_request_add_header(struct http_request *request, bytes_t name, bytes_t value);

/* Header names and some of their values are alike in either case. */
bool http_token_equal(bytes_t text, bytes_t token);

#define HTTP_API_CONTENT_TYPE "application/x-amz-json-1.0"

/* Makes the response an error in DynamoDB's form. An `http_status` of 0 picks the usual one. */
void http_refuse(struct http_response *response, unsigned http_status, enum status status,
                 const char *message);
