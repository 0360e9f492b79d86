/* keys.h - the keys file: AWS's shared credentials format, with `access` and `tables` added. */
#pragma once

#include "api/access/sigv4.h"
#include "router/grant.h"

struct key {
    bytes_t id;
    bytes_t secret;
    struct grant grant;
    struct sigv4 *sigv4; /* made when it is first needed */
};

/* One thread uses it. */
struct keys {
    struct arena *arena;
    struct key *list; /* ascending by id */
    size_t count;
};

/* The keys live in the scope, and borrow `text`. ST_INVALID names the line but never quotes it. */
enum status keys_parse(struct scope *scope, bytes_t text, struct keys *out);

/* NULL if no key has the id. */
struct key *keys_find(const struct keys *keys, bytes_t id);
