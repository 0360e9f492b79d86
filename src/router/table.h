/* table.h - one version of a table: what its user defined, and where its rows are. */
#pragma once

#include "cleave/map.h"
#include "router/definition.h"
#include "router/heat/remedies.h"

enum table_state {
    TABLE_CREATING,
    TABLE_ACTIVE,
    TABLE_DELETING,
};

/* Where the rows should be, and what that was worked out from. */
struct plan {
    uint64_t membership; /* the cluster's */
    uint64_t salt_revision;
    struct scheme scheme;
    struct cleave_map base; /* without the remedies */
};

/* A move under way. It ends when the table's map is `target`. */
struct table_move {
    struct plan plan;
    struct cleave_map target;
    /* Keys here whose owner differs in the target are in transit. */
    struct cleave_key_range transit;
    /* Only here, and only these shards, may hold rows that they do not own. */
    struct cleave_key_range dirty;
    const uint32_t *dirty_shards;
    size_t dirty_count;
    uint64_t rows_moved_before; /* the table's count when the move began */
};

/* Never changes once it is stored. */
struct table {
    uint64_t id;      /* never used again */
    uint64_t version; /* of all this, and so of the map */
    enum table_state state;
    uint64_t created_us;

    struct table_definition definition;
    uint64_t definition_version; /* the version at which the definition last changed */
    uint64_t fenced_version;     /* no owner takes a write that was made under an older version */
    struct settings settings;    /* from the tags */
    struct remedies remedies;    /* that are wanted */
    uint64_t salt_revision;      /* grows when they change */

    struct cleave_map map;
    struct plan settled;           /* the last plan that was carried out */
    const struct table_move *move; /* or NULL */
    uint64_t rows_moved;           /* ever */

    uint64_t row_version; /* of its catalog row, if it came from there */
};
