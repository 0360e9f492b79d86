/* dispatch.h - runs one request of the API, whatever carried it here. */
#pragma once

#include "api/operation.h"

struct api_request {
    bytes_t target; /* such as "DynamoDB_20120810.GetItem" */
    bytes_t host;
    bytes_t body;
};

struct api_outcome {
    unsigned http_status;
    enum status status;
    bool binary;           /* the reply is not JSON */
    const char *operation; /* its name, which is static; NULL if it is unknown */
};

/* Fills the empty `reply` with the answer or the error. */
struct api_outcome api_dispatch(struct work *work, const struct api_request *request,
                                struct buffer *reply);
