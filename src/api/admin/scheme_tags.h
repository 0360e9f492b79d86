/* scheme_tags.h - changes a table's scheme the way that a user would: through its tags. */
#pragma once

#include "router/tables.h"

/* An empty member leaves that setting as it is. */
struct scheme_tags {
    bytes_t partitioning;
    bytes_t hash;
    bytes_t placement;
};

/* A table_edit, whose context is a struct scheme_tags. */
enum status scheme_tags_apply(struct scope *scope, const struct table *table,
                              struct table_definition *definition, void *context);
