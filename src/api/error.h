/* error.h - a failure as DynamoDB reports it. */
#pragma once

#include "base/buffer.h"
#include "base/status.h"

struct api_error {
    enum status status;
    const char *message; /* may be NULL */
    const char *name;    /* NULL for the status's own */
    bytes_t members;     /* more JSON members, if any */
};

/* Replaces the contents of `body`, and returns the HTTP status. SDKs retry exactly the faults. */
unsigned api_error_write(struct buffer *body, struct api_error error);
