/* identity.h - the row in which each shard says what it is, and where the catalog is. */
#pragma once

#include "router/link.h"

/* Of identities, catalog rows and items. */
enum {
    FORMAT_VERSION = 1
};

#define SHARD_REWOUND "it has been put back to an earlier state, and lacks acknowledged writes"

struct identity {
    uint64_t cluster_id; /* 0 if the shard has no identity */
    uint32_t shard_id;
    uint64_t mark; /* the last round of marks that reached it */
    struct catalog_pointer catalog;
    uint64_t row_version;
};

/* An empty row gives a zeroed identity. */
enum status identity_decode(struct scope *scope, bytes_t row, struct identity *out);

struct call identity_call(struct arena *arena, struct link *link);
enum status identity_read(struct work *work, struct link *link, struct identity *out);

/* A change that replaces the row that `identity` was read from. */
struct change identity_change(struct work *work, const struct identity *identity);
enum status identity_write(struct work *work, struct link *link, const struct identity *identity);

void catalog_pointer_write(struct buffer *out, const struct catalog_pointer *pointer);
bool catalog_pointer_read(const struct json *json, struct catalog_pointer *out);
