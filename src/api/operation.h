/* operation.h - one named request of the API, apart from how it travels. */
#pragma once

#include "base/json_write.h"
#include "router/work.h"

struct api_call {
    struct work *work;
    const struct json *request; /* an object */
    struct buffer *reply;       /* inside an open object: the operation writes the members */
};

struct operation {
    const char *name;
    enum status (*run)(struct api_call *call);
};
