/* stamps.h - the tables that a batch touches, each with the oldest map version that it used. */
#pragma once

#include "shard/shard.h"

/* Zeroed, it is empty. */
struct stamps {
    struct stamp *oldest; /* in order of table */
    size_t count;
};

void stamps_add(struct stamps *stamps, struct arena *arena, struct stamp stamp);

/* Where the table is, or would be. */
size_t stamps_index(const struct stamps *stamps, uint64_t table);

/* Sets two parameters: the array of tables, and that of versions. */
void stamps_to_wire(const struct stamps *stamps, struct arena *arena, bytes_t out[2]);

bool fence_refuses(struct stamp fence, struct stamp stamp);
