/* upkeep.h - the background work that tables' definitions call for: announcing them, filling
 * indexes, relaying streams, expiring items, and finishing abandoned transactions. */
#pragma once

#include "router/routine.h"

struct upkeep;

/* It works while `leased` is true, and is safe when two routers do so at once. */
struct upkeep *upkeep_start(struct router *router, const bool *leased);

/* `leased` is false by now. Frees the upkeep. */
void upkeep_stop(struct task *task, struct upkeep *upkeep);
