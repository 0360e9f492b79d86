/* status.h - how work ends, and the memory and explanation that go with it. */
#pragma once

#include "base/arena.h"

enum status {
    ST_OK,
    /* The caller's mistakes. Nothing changed. */
    ST_MALFORMED,   /* not JSON, or JSON of the wrong shape */
    ST_INVALID,     /* well formed, but against a rule */
    ST_UNSUPPORTED, /* valid, but Cleave does not do it */
    ST_NOT_FOUND,
    ST_IN_USE,
    ST_DENIED,
    ST_CONDITION_FAILED,
    /* Races that the router settles by trying again. Nothing changed. */
    ST_CONFLICT,    /* a commit's check failed */
    ST_STALE_MAP,   /* a fence refused the map's version */
    ST_STALE_TABLE, /* the table that the request was checked against is gone */
    /* Faults. */
    ST_BUSY,        /* a bound was reached; nothing changed */
    ST_UNAVAILABLE, /* a shard cannot do it now; nothing changed */
    ST_UNKNOWN,     /* a commit may or may not have landed */
    ST_DAMAGED,     /* stored data cannot be understood */
};

/* What one request or job allocates, and why it failed. Zeroed, it is ready. */
struct scope {
    struct arena arena;
    const char *error;
};

/* A scope that can be freed early or lent to another thread, and goes with its parent. */
struct scope *scope_child(struct scope *parent);

void scope_explain(struct scope *scope, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Records why, for the user, and evaluates to `code`. */
#define fail(scope, code, ...) (scope_explain(scope, __VA_ARGS__), (enum status)(code))

/* Returns from the caller unless `expression` is ST_OK. Arenas make that safe. */
#define TRY(expression)                    \
    do {                                   \
        enum status tried_ = (expression); \
        if (tried_ != ST_OK)               \
            return tried_;                 \
    } while (0)
