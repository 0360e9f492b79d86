/* operation.h - one named request of the API, apart from how it travels. */
#pragma once

#include "base/json_write.h"
#include "router/grant.h"
#include "router/work.h"

struct api_call {
    struct work *work;
    const struct json *request; /* an object */
    struct buffer *reply;       /* inside an open object: the operation writes the members */
    bytes_t host;               /* the name by which the client reached this router */
    bool binary; /* set by an operation that has replaced the whole reply with other bytes */

    /* An operation that fails may set these. */
    const char *error_name; /* DynamoDB's, if it is not the usual one for the status */
    bytes_t error_members;  /* more members for the error's object, as JSON */
};

/* It is run again if it ends ST_STALE_TABLE, or ST_INVALID after finding a table that proves to be
 * out of date. So it has changed nothing when it ends either way. */
struct operation {
    const char *name;
    enum status (*run)(struct api_call *call);
    enum right right; /* that its key needs; left out, the highest */
};
