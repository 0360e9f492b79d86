/* feed.h - one shard's part in a merge: the rows that it has returned, and where it goes on. */
#pragma once

#include "router/link.h"
#include "router/sieve.h"

struct feed {
    struct link *link;
    struct scope *scope; /* of the batches */
    size_t held_size;    /* of all the batches in the scope */
    const struct row *next, *end;
    bool more;
    struct buffer resume; /* with `more`: the start of the range left or, in reverse, its end */
    bool in_gap;          /* the last key did not pass the sieve */
    size_t batches;
    size_t sifting_limit; /* the size of batch that suited the sieve last time */
};

static inline size_t feed_row_count(const struct feed *feed)
{
    return feed->next == feed->end ? 0 : (size_t)(feed->end - feed->next);
}

/* Frees the batches if none of their rows is left. */
void feed_release(struct feed *feed);

/* Adds a batch that lies in the feed's scope. Drops the rows that `owners` assigns to other shards,
 * and those that do not pass `sieve`. Either may be NULL. */
void feed_add(struct feed *feed, const struct shard_scan *batch, const struct cleave_map *owners,
              struct sieve *sieve);

/* Seeks on if the last key no longer passes the sieve, which may have been narrowed. */
void feed_resift(struct feed *feed, struct sieve *sieve);

/* How many rows to ask for when some will not pass a sieve. `wanted` is 0 if it is not known. */
size_t feed_sifting_limit(const struct feed *feed, size_t wanted, bool shared);
