/* table.h - one version of a table: what its user defined, and where its rows are. */
#pragma once

#include "base/json.h"
#include "cleave/map.h"
#include "router/schema.h"
#include "router/settings.h"

/* What a user may choose. */
struct table_definition {
    bytes_t name;
    struct key_schema key;
    const struct tag *tags; /* no two have one key */
    size_t tag_count;
    const struct json *description; /* an object, kept for the API and not read here */
};

enum table_state {
    TABLE_CREATING,
    TABLE_ACTIVE,
    TABLE_DELETING,
};

/* A move under way. Below `cursor`, the table's map is already `target`. */
struct table_move {
    struct cleave_map target;
    bytes_t cursor;
    /* Keys from the cursor to here whose owner is changing are in transit. */
    bytes_t transit_end;
    /* Shards may hold rows that they do not own from here to the end of the transit. */
    bytes_t clean_from;
    uint64_t rows_moved;
};

/* Never changes once it is stored. */
struct table {
    uint64_t id;      /* never used again */
    uint64_t version; /* of all this, and so of the map */
    enum table_state state;
    uint64_t created_us;

    struct table_definition definition;
    uint64_t definition_version; /* the version at which the definition last changed */
    struct settings settings;    /* from the tags */

    struct cleave_map map;
    const struct table_move *move; /* or NULL */
};
