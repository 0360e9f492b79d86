/* bytes.h - a borrowed run of bytes, which may hold NUL. */
#pragma once

#include <stddef.h>
#include <string.h>

struct cleave_bytes {
    const char *data;
    size_t size;
};

/* Orders by unsigned bytes; a prefix comes first. */
static inline int cleave_bytes_compare(struct cleave_bytes a, struct cleave_bytes b)
{
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}
