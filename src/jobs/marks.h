/* marks.h - the rounds that show when a shard has lost writes. See cluster.h. */
#pragma once

#include "router/catalog/cluster.h"

/* Also tells every shard that it reaches where the catalog is. */
void marks_round(struct work *work);

/* Fails unless every shard that is not draining then knows where the catalog is. */
enum status marks_spread_pointer(struct work *work, const struct cluster *cluster);
