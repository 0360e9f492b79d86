/* ranges.h - plans a range table: cuts large ranges, joins small ones, and evens out the bytes.
 *
 * It changes as little as it can, and planning again from its own result changes nothing.
 */
#pragma once

#include "jobs/survey.h"
#include "router/catalog/cluster.h"

/* The size past which a range is cut, in a table of `total` bytes. */
uint64_t ranges_split_size(const struct settings *settings, uint64_t total, size_t shard_count);

/* Starts from the table's settled ranges, if it has any. */
struct cleave_map ranges_plan(struct arena *arena, const struct table *table,
                              struct members members, const struct survey *survey);
