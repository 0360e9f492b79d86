/* snapshot.h - a shard's rows as they were at one moment, and its siblings' with them.
 *
 *   PREPARE -> TAKE ------------> SCAN ...
 *          '-> HOLD -> RESUME -'
 *
 * N1. A scan shows what a read would have shown during TAKE or HOLD. No fence refuses it.
 * N2. If RESUME ends ST_OK, no write has taken effect since HOLD. So snapshots that were all held
 *     before any was resumed show one moment.
 * N3. A hold lapses by itself, so it delays no write for longer than SNAPSHOT_PAUSE_MAX_US.
 */
#pragma once

#include "shard/shard.h"

#define SNAPSHOT_PAUSE_MAX_US (80 * MILLISECOND_US)

enum snapshot_step {
    SNAPSHOT_PREPARE, /* does what is slow, such as connecting */
    SNAPSHOT_TAKE,
    SNAPSHOT_HOLD,   /* takes it, and keeps writes waiting; ST_CONFLICT if they would not stop */
    SNAPSHOT_RESUME, /* ST_CONFLICT if the hold lapsed */
    SNAPSHOT_SCAN,   /* the call's forward scan for rows, of its shard and its stamp's table */
};

/* Made by a shard's `snapshot`, and used on that handle's loop while the handle is open. */
struct snapshot {
    /* As a shard's. After a failure, the snapshot can only be closed. */
    void (*submit)(struct snapshot *snapshot, enum snapshot_step step, struct shard_call *call);
    /* No call is outstanding. Ends any hold. */
    void (*close)(struct snapshot *snapshot);
};

/* The task must shard_wait for the call. */
static inline void snapshot_start(struct task *task, struct snapshot *snapshot,
                                  enum snapshot_step step, struct shard_call *call)
{
    call->task = task;
    call->ended = false;
    snapshot->submit(snapshot, step, call);
}
