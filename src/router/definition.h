/* definition.h - what a table's user chooses. */
#pragma once

#include "base/json.h"
#include "router/schema.h"
#include "router/settings.h"

struct index {
    bytes_t name;
    struct key_schema key;
    bool local;
    bool projects_all;
    const bytes_t *included; /* otherwise, what it holds besides its key and the table's */
    size_t included_count;

    /* The router sets these. A new index has them zeroed. */
    bytes_t storage;  /* the name of the hidden table that holds its entries */
    bool backfilling; /* it may lack entries, so it cannot be read yet */
};

enum stream_view {
    STREAM_NONE,
    STREAM_KEYS_ONLY,
    STREAM_NEW_IMAGE,
    STREAM_OLD_IMAGE,
    STREAM_NEW_AND_OLD_IMAGES,
};

enum {
    STREAM_SHARDS_MAX = 64
};

/* Zeroed, there is no stream. */
struct stream_setting {
    enum stream_view view;
    uint32_t shard_count; /* from 1 */

    /* The router sets these. A new stream has them zeroed. */
    bytes_t label;      /* such as 2027-01-04T09:30:00.000 */
    uint64_t closed_us; /* only in a log's own definition: when its last record was added */
};

struct table_definition {
    bytes_t name;
    struct key_schema key;
    const struct tag *tags; /* no two have one key */
    size_t tag_count;
    const struct json *description; /* an object, kept for the API and not read here */

    const struct index *indexes; /* no two have one name */
    size_t index_count;
    struct stream_setting stream;
    bytes_t expiry_attribute; /* empty if items do not expire */

    /* The router sets the rest. */
    bool guarded;  /* its rows may hold intents, so none is written without being read */
    bytes_t owner; /* of an index, an outbox or a log: the table that it serves */
    struct key_schema owner_key;
};

/* As DynamoDB names it; "" for none. */
const char *stream_view_name(enum stream_view view);

/* STREAM_NONE if `name` is no view's. */
enum stream_view stream_view_named(bytes_t name);

/* NULL if there is none. */
const struct index *definition_index(const struct table_definition *definition, bytes_t name);

/* Whether writing an item writes other rows too. */
static inline bool definition_has_effects(const struct table_definition *definition)
{
    return definition->index_count > 0 || definition->stream.view != STREAM_NONE;
}
