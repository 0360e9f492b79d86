/* retire.h - ends the companions that their owners no longer name.
 *
 * An index is deleted. An outbox is emptied into its log first. A log is closed once its outbox has
 * gone, and deleted when its last record is past keeping.
 */
#pragma once

#include "router/table.h"
#include "router/work.h"

/* `owner`, which may be NULL, is as it was listed with the companion. Sets `waiting` if there is
 * more to do soon. */
enum status retire_if_unused(struct work *work, const struct table *companion,
                             const struct table *owner, bool *waiting);
