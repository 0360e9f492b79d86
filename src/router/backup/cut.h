/* cut.h - every shard of the cluster, and its catalog, at one moment.
 *
 * All the engines but one are held, that one's snapshot is taken, and the others are resumed. So a
 * cluster with one engine never pauses.
 */
#pragma once

#include "router/catalog/cluster.h"

struct cut;

/* Tries until the deadline. The cut goes with `scope`, and keeps the shards' links open. */
enum status cut_take(struct work *work, struct scope *scope, struct cut **out);

/* Scans a shard's rows of a table, whoever owns them. The results go in the work's scope. */
enum status cut_scan(struct work *work, const struct cut *cut, uint32_t shard, uint64_t table,
                     struct shard_scan *scan);

enum status cut_scan_catalog(struct work *work, const struct cut *cut, struct shard_scan *scan);

/* For how long writes may have waited. */
uint64_t cut_pause_us(const struct cut *cut);
