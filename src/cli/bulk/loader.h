/* loader.h - sends items to a table in batches, while the next are being read.
 *
 * L1. Items that share a key travel in one lane, whose batches go one at a time. So the last wins.
 * L2. The checkpoint names a place only once every row up to it has been written or rejected.
 */
#pragma once

#include "cli/bulk/checkpoint.h"
#include "cli/bulk/courier.h"
#include "cli/bulk/problems.h"
#include "cli/bulk/repeats.h"
#include "cli/bulk/target.h"

enum {
    LOADER_LANES = 2,
    BATCH_ITEMS = 4096
};

struct batch {
    size_t count;
    struct {
        uint64_t key_hash, place;
    } rows[BATCH_ITEMS];
};

struct loader {
    struct scope *scope; /* takes every error */
    struct target *target;
    struct problems *problems;
    struct checkpoint *checkpoint;
    uint64_t written_before; /* rows up to this place are only checked, not written again */

    uint64_t accepted;
    bool failed; /* nothing more can be added or flushed */
    struct repeats *repeats;
    struct lane {
        struct courier *courier;
        struct buffer items;
        struct batch filling, sent;
    } lanes[LOADER_LANES];
    uint64_t filled_place, sent_place; /* of the latest row in each kind of batch */
};

/* The first five fields are set. */
void loader_open(struct loader *loader, const char *endpoint);

/* Rejects the item if the table would. */
enum status loader_add(struct loader *loader, struct item item, uint64_t place);

/* Waits until all that was added is written. */
enum status loader_flush(struct loader *loader);
