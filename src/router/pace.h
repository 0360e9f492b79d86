/* pace.h - how many rows a merge asks each shard for: few more than it needs, in few rounds.
 *
 * Rows come from one shard in runs, as long as their partition keys. Short runs share the rows out
 * evenly, so each shard is asked for its share at once. Long ones leave most shards with none, so
 * each is asked only where its keys start, and for a run when its turn comes.
 */
#pragma once

#include "base/bytes.h"

/* The merge sets the first two members. */
struct pace {
    size_t wanted;   /* or 0 if that is not known */
    float *run_hint; /* the mean length of the table's recent runs, or 0; kept between merges */
    size_t given;
    size_t run_count;
    size_t run_length; /* so far */
    const void *run_shard;
};

/* Counts a row that the merge gives, out of `shard_count` shards. */
void pace_count(struct pace *pace, const void *shard, size_t shard_count);

/* The rows to ask a shard for, the first time or after it has run out. */
size_t pace_batch(const struct pace *pace, size_t shard_count, bool first);
