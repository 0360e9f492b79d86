/* json_parse.h - the border with simdjson: what both C and C++ must see. Use json.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cleave/bytes.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    JSON_DEPTH_MAX = 128
};

enum json_type {
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_INTEGER,  /* fits `integer` */
    JSON_UNSIGNED, /* above INT64_MAX: `integer` holds its bits */
    JSON_REAL,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
};

struct json {
    struct cleave_bytes name; /* of an object's member */
    enum json_type type;
    uint32_t count; /* of children */
    union {
        bool boolean;
        int64_t integer;
        double real;
        struct cleave_bytes string;  /* valid UTF-8, followed by a NUL; so is `name` */
        const struct json *children; /* in the document's order, with any duplicate names */
    };
};

struct json_allocator {
    void *(*allocate)(void *context, size_t size);
    void *context;
};

/* Returns NULL, or why `text` was refused. */
const char *json_build_tree(struct cleave_bytes text, struct json_allocator allocator,
                            struct json *root, bool *too_deep);

#ifdef __cplusplus
}
#endif
