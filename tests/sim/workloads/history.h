/* history.h - what clients saw of one item, and whether any order of their requests explains it. */
#pragma once

#include "base/arena.h"

/* Every other value is put by one request only. */
#define NO_ITEM UINT32_C(0)
#define NO_VALUE UINT32_MAX

/* The end of a request whose outcome is unknown. It may take effect at any later time, or never. */
#define TICK_NEVER UINT64_MAX

struct event {
    uint64_t start; /* ticks */
    uint64_t end;
    uint32_t found; /* what the item must hold when the request takes effect, or NO_VALUE */
    uint32_t left;  /* what it holds afterwards, or NO_VALUE if it is not written */
};

/* Zeroed, it is of an item that starts absent. */
struct history {
    struct event *events;
    size_t count;
};

void history_add(struct arena *arena, struct history *history, struct event event);

/* NULL if the history is linearizable. Otherwise the first request to end that nothing explains. */
const struct event *history_check(struct history *history);
