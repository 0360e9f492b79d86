/* scans.h - one scan, by the cheapest statement that can answer it.
 *
 * Plain SQL cannot stop at a size, or follow a long key's signposts; cleave.walk can, but takes
 * four times as long for each row. So a scan first guesses, from the table's last, how many rows
 * fill its size limit, and asks for those plainly. If that settles nothing, it is repeated as a
 * walk.
 */
#pragma once

#include "shard/postgres/lane.h"

struct scan_plan {
    bool walks;
    size_t row_limit; /* the statement's */
    uint32_t *row_size_hint;
};

struct scan_plan scan_send(struct lane *lane, const struct shard_call *call);

/* Takes over the result. False if the scan must be repeated. */
bool scan_receive(struct shard_call *call, const struct scan_plan *plan, PGresult *result);
