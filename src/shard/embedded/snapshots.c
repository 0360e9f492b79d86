#include "shard/embedded/snapshots.h"

#include <stdlib.h>

#include "base/memory.h"
#include "shard/embedded/reads.h"

struct store_snapshot {
    struct snapshot snapshot;
    struct engine *engine;
    struct workers *readers;
    struct view *view; /* once it is taken */
    bool holding;
};

/* Lives in its call's scope. */
struct reading {
    struct message message;
    struct store_snapshot *snapshot;
    struct shard_call *call;
};

static enum status take(struct store_snapshot *snapshot, struct scope *scope, bool hold)
{
    snapshot->view = snapshot->engine->pin(snapshot->engine, hold);
    snapshot->holding = snapshot->view && hold;
    return snapshot->view ? ST_OK : fail(scope, ST_IN_USE, "it can serve no other backup just now");
}

static bool resume(struct store_snapshot *snapshot)
{
    snapshot->holding = false;
    return snapshot->engine->resume(snapshot->engine, snapshot->view);
}

static void scan_on_reader(struct message *message)
{
    struct reading *reading = CONTAINER_OF(message, struct reading, message);
    const struct store_snapshot *snapshot = reading->snapshot;
    shard_call_post(reading->call, read_pinned(snapshot->engine, snapshot->view, reading->call));
}

static void submit(struct snapshot *base, enum snapshot_step step, struct shard_call *call)
{
    struct store_snapshot *snapshot = CONTAINER_OF(base, struct store_snapshot, snapshot);
    if (step == SNAPSHOT_PREPARE) {
        shard_call_end(call, ST_OK);
    } else if (step == SNAPSHOT_TAKE || step == SNAPSHOT_HOLD) {
        shard_call_end(call, take(snapshot, call->scope, step == SNAPSHOT_HOLD));
    } else if (step == SNAPSHOT_RESUME) {
        shard_call_end(call, resume(snapshot) ? ST_OK : ST_CONFLICT);
    } else if (!snapshot->readers) {
        shard_call_end(call, read_pinned(snapshot->engine, snapshot->view, call));
    } else {
        struct reading *reading = arena_alloc(&call->scope->arena, sizeof *reading);
        *reading = (struct reading){{.deliver = scan_on_reader}, snapshot, call};
        workers_send(snapshot->readers, &reading->message);
    }
}

static void close_snapshot(struct snapshot *base)
{
    struct store_snapshot *snapshot = CONTAINER_OF(base, struct store_snapshot, snapshot);
    if (snapshot->holding)
        resume(snapshot);
    if (snapshot->view)
        snapshot->engine->unpin(snapshot->engine, snapshot->view);
    free(snapshot);
}

struct snapshot *store_snapshot_new(struct engine *engine, struct workers *readers)
{
    struct store_snapshot *snapshot = must_malloc(sizeof *snapshot);
    *snapshot = (struct store_snapshot){{submit, close_snapshot}, engine, .readers = readers};
    return &snapshot->snapshot;
}
