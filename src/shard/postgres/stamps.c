#include "shard/postgres/stamps.h"

#include "shard/postgres/wire.h"

size_t stamps_index(const struct stamps *stamps, uint64_t table)
{
    size_t low = 0;
    for (size_t high = stamps->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (stamps->oldest[middle].table < table)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void stamps_add(struct stamps *stamps, struct arena *arena, struct stamp stamp)
{
    size_t index = stamps_index(stamps, stamp.table);
    if (index == stamps->count || stamps->oldest[index].table != stamp.table) {
        size_t after = stamps->count - index;
        (void)ARENA_PUSH(arena, stamps->oldest, stamps->count);
        memmove(&stamps->oldest[index + 1], &stamps->oldest[index], after * sizeof stamp);
        stamps->oldest[index] = stamp;
    } else if (stamp.map_version < stamps->oldest[index].map_version) {
        stamps->oldest[index] = stamp;
    }
}

void stamps_to_wire(const struct stamps *stamps, struct arena *arena, bytes_t out[2])
{
    struct wire_array tables = wire_int8_array(arena), versions = wire_int8_array(arena);
    for (size_t i = 0; i < stamps->count; i++) {
        wire_add_int8(&tables, stamps->oldest[i].table);
        wire_add_int8(&versions, stamps->oldest[i].map_version);
    }
    out[0] = wire_array(&tables);
    out[1] = wire_array(&versions);
}

bool fence_refuses(struct stamp fence, struct stamp stamp)
{
    return stamp.table == fence.table && stamp.table != SHARD_SYSTEM_TABLE &&
           (fence.map_version == 0 || fence.map_version > stamp.map_version);
}
