/* outbox.h - adds a record of each change to the commit that makes the change. */
#pragma once

#include "router/edits.h"

enum status outbox_add(struct work *work, struct atomic *atomic, const struct edit *edits,
                       size_t count);
