/* spent.h - the decisions that a router has finished with, which wait to be deleted together.
 *
 * No intent names them, so nothing depends on when they go. The sweep deletes any that are dropped.
 */
#pragma once

#include "router/work.h"

/* Zeroed, it is empty. */
struct spent_decisions {
    struct arena arena;
    uint64_t table_id;
    bytes_t *ids;
    size_t count;
};

struct decision;

/* Every intent of the decision is resolved. Now and then, this deletes all that are waiting. */
void spent_add(struct work *work, const struct decision *decision);

void spent_delete(struct work *work);
void spent_drop(struct spent_decisions *spent);
