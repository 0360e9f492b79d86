/* handle.h - what an embedded `struct shard` is part of. */
#pragma once

#include "shard/shard.h"

struct handle {
    struct shard shard;
    uint32_t id;
    struct port *port;
    struct shard_guard *guard; /* NULL once it has admitted the shard */
};

static inline struct handle *handle_of(const struct shard_call *call)
{
    return CONTAINER_OF(call->shard, struct handle, shard);
}

static inline struct handle *handle_of_change(const struct shard_call *call,
                                              const struct change *change)
{
    return change->sibling ? CONTAINER_OF(change->sibling, struct handle, shard) : handle_of(call);
}
