/* snapshot.h - a thin sample of the last few seconds' traffic, kept in the catalog so that any
 * router's console can lay it on a map. */
#pragma once

#include "jobs/hot/traffic.h"

/* `*stored` is whether the catalog's row may exist. The row is deleted when there are no points. */
enum status snapshot_store(struct work *work, const struct point *points, size_t count,
                           bool *stored);

/* By table and then by key. A sample's weight is its uses in the window's duration. */
enum status snapshot_load(struct work *work, struct heat_window *out);
