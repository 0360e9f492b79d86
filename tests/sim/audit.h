/* audit.h - looks at the whole cluster at one instant, through a router that meets no fault. */
#pragma once

#include "router/work.h"

/* NULL once no table or shard has anything left to be done. Otherwise says what is left. */
const char *audit_unfinished(struct work *work);

/* In a cluster with nothing left to do, each stored row is on the shard that its map names. */
void audit_rows(struct work *work);
