/* audit.h - looks at the whole cluster at one instant. */
#pragma once

#include "router/work.h"

/* NULL once the jobs have nothing left to do. Otherwise says what is left. */
const char *audit_unfinished(struct work *observer);

/* In a cluster with nothing left to do, each stored row is on the shard that its map names, and
 * each index holds exactly the entries of its table's items. */
void audit_rows(struct work *observer);
