/* target.h - the table that items are imported into or exported from. */
#pragma once

#include "cli/remote.h"
#include "router/schema.h"

struct target {
    const char *name;
    const char *id, *arn;
    uint64_t number;     /* as the router's replies give it; 0 before the first */
    uint64_t item_count; /* roughly */
    struct key_schema key;
    struct key_attribute *typed; /* every attribute of its key and of its indexes' */
    size_t typed_count;
};

/* `name` is set. ST_NOT_FOUND if there is no such table. */
enum status target_describe(struct remote *remote, struct target *target);

enum status target_create(struct remote *remote, struct target *target,
                          const struct key_schema *key);

/* An open request, in `arena`, that names the table. */
struct buffer target_request(const struct target *target, struct arena *arena);

/* How far `count` items are through the table; 0 if that is not known. */
static inline double target_fraction(const struct target *target, uint64_t count)
{
    return target->item_count > 0 ? (double)count / (double)target->item_count : 0;
}
