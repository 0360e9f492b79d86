/* planner.h - gives a table a move that takes it to where its settings and the shards want it. */
#pragma once

#include "jobs/survey.h"
#include "router/catalog/cluster.h"

/* Sets the table's move, and stores nothing. With `survey`, it plans a range table's ranges afresh;
 * without, it takes one itself if the shards or the scheme have changed. */
enum status planner_aim(struct work *work, struct table *table, const struct cluster *cluster,
                        const struct survey *survey, const bool *may_continue);

/* Counts the rows whose owner differs between the table's map and `target`. */
enum status planner_count(struct work *work, bytes_t name, const struct cleave_map *target,
                          uint64_t *out);

/* The part of `range` from its greatest key on or, unless `rising`, up to its least. Salting that
 * moves almost nothing. */
enum status planner_beyond(struct work *work, const struct table *table,
                           struct cleave_key_range range, bool rising,
                           struct cleave_key_range *out);

/* Narrows a range that is to move next, if it is being salted and has no last key. Its open end
 * goes first: starting behind the appends, a move slower than them would never catch up. */
enum status planner_salt_end_first(struct work *work, const struct table *table,
                                   struct cleave_key_range *range);
