/* bytes.h - a borrowed run of bytes, which may hold NUL. */
#pragma once

#include <stddef.h>
#include <string.h>

/* Every header's declarations lie between these, so that C++ can link to them. */
#ifdef __cplusplus
#define CLEAVE_BEGIN extern "C" {
#define CLEAVE_END }
#else
#define CLEAVE_BEGIN
#define CLEAVE_END
#endif

struct cleave_bytes {
    const char *data;
    size_t size;
};

static inline struct cleave_bytes cleave_text(const char *text)
{
    struct cleave_bytes bytes = {text, strlen(text)};
    return bytes;
}

/* Orders by unsigned bytes; a prefix comes first. */
static inline int cleave_bytes_compare(struct cleave_bytes a, struct cleave_bytes b)
{
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}
