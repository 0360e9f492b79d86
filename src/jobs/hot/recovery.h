/* recovery.h - takes away the automatic remedies that are no longer needed.
 *
 * A remedy goes at a much lower load than it came at, and only after a while, so that a load near
 * the threshold does not move rows back and forth.
 */
#pragma once

#include "jobs/hot/load.h"
#include "jobs/hot/watch.h"

/* `remedies` starts as the table's. Says in `done` what it did, and leaves that alone if nothing.
 */
enum status recovery_review(struct work *work, struct watch *watch, const struct load *load,
                            const bool *may_continue, struct remedies *remedies, const char **done);

/* The partition key that the salt lies within, or nothing if it is a tail's. */
bytes_t salt_partition_key(const struct table *table, struct cleave_key_range salt);
