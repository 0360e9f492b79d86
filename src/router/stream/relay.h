/* relay.h - moves records from a stream's outbox to its log. Any router may, at any time.
 *
 * L1. One transaction deletes a record from the outbox and appends it to the log.
 * L2. It checks that the item's previous record has left the outbox.
 * L3. An item's head is deleted only with a check that its last record has left.
 */
#pragma once

#include "router/table.h"
#include "router/work.h"

struct relay_pass {
    size_t rows; /* that it met in the outbox */
    bool complete;
};

/* Walks the outbox from `cursor`, for `duration_us` or to its end, where it empties the cursor.
 * ST_NOT_FOUND if the log has no outbox any more. */
enum status relay_run(struct work *work, const struct table *log, struct buffer *cursor,
                      uint64_t duration_us, struct relay_pass *out);

/* Deletes the log's records that are past keeping, for about `duration_us`. Says whether it
 * left any. */
enum status relay_trim(struct work *work, const struct table *log, uint64_t duration_us,
                       bool *left);
