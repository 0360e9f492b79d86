/* site.h - a shard as the catalog knows it: its name, and where to find it. */
#pragma once

#include "base/json_write.h"

/* The location of the shards in the server's own data directory, or its memory. */
#define LOCATION_HOME "embedded"

enum {
    WEIGHT_ORDINARY = 100,
    WEIGHT_MAX = 1000
};

enum site_state {
    SITE_JOINING, /* it takes rows, but does not have its share yet */
    SITE_ACTIVE,
    SITE_DRAINING,
};

struct site {
    uint32_t id; /* from 1, and never used again */
    const char *name;
    const char *location; /* LOCATION_HOME, a directory's absolute path, or a PostgreSQL URL */
    uint32_t weight;
    enum site_state state;
};

bool site_is_home(const struct site *site);

/* Whether only this process can reach it. */
bool site_is_embedded(const struct site *site);

const char *site_state_name(enum site_state state);

struct site site_copy(struct arena *arena, const struct site *site);

/* Writes the members of an object. */
void site_write(struct buffer *out, const struct site *site);

/* Borrows `json`. False if it is no site. */
bool site_read(const struct json *json, struct site *out);
