/* membership.h - shards joining and leaving. Requests change the list; the steward moves the rows.
 *
 *   JOINING -> ACTIVE -> DRAINING -> (removed)
 */
#pragma once

#include "router/catalog/cluster.h"

/* These change `cluster` and store nothing, so a dry run can use them too. Adding a shard that is
 * there already changes its weight, and ends its drain. */
enum status membership_with(struct work *work, struct cluster *cluster, const struct site *site);
enum status membership_without(struct work *work, struct cluster *cluster, bytes_t name);

/* Turns joining shards to draining, and draining ones to active. Says whether there were any. */
bool membership_revert(struct cluster *cluster);

/* Claims the location for the cluster, and adds the shard. Its id is chosen here. */
enum status membership_add(struct work *work, struct site site);

/* Ends joins and drains. Every table was seen to be settled after `cluster` was loaded. */
enum status membership_settle(struct work *work, struct cluster *cluster);
