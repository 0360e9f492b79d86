/* columns.h - what the statement's parser needs of columns. */
#pragma once

#include "item/expression/tree.h"
#include "item/partiql.h"

/* Borrows `path`. */
struct partiql_column column_of(struct arena *arena, const struct path *path);

/* ST_INVALID if there are too many columns, or two different ones have one name. */
enum status shape_make(struct scope *scope, const struct partiql_column *columns, size_t count,
                       const struct partiql_shape **out);
