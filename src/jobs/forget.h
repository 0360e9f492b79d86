/* forget.h - removes a shard that owns no keys without its help, as when it has died for good.
 *
 * F1. It is marked as draining first. From then on no plan gives it keys, and no chunk sets out for
 *     it. A chunk that is on its way is returned.
 * F2. It is removed only if, after that, no table's map names it and it is still draining.
 * F3. What was copied to it stays there. No shard has its id again, and its location can join only
 *     if it is empty.
 */
#pragma once

#include "router/catalog/cluster.h"

/* ST_IN_USE, saying what would be lost, if the shard owns keys or holds the catalog. Otherwise
 * marks it as draining in `cluster`. Stores nothing. */
enum status forget_check(struct work *work, struct cluster *cluster, bytes_t name);

enum status forget_shard(struct work *work, bytes_t name);
