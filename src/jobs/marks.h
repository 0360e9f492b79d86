/* marks.h - the rounds that show when a shard has lost writes. See cluster.h. */
#pragma once

#include "router/catalog/cluster.h"

/* Also tells every shard where the catalog is. Fails unless it reaches them all. */
enum status marks_round(struct work *work);
