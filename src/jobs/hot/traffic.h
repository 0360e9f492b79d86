/* traffic.h - the whole cluster's recent client traffic, merged from every process's windows. */
#pragma once

#include "cleave/sketch.h"
#include "router/heat/heat.h"

#define TICK_US SECOND_US

enum {
    TICKS = 4, /* that samples are kept for */
    /* The sketch counts in these parts of a use, so that fading rounds little away. */
    USE = 256,
};

/* What the sketch's counts are multiplied by, each tick. */
#define FADING 0.75

/* A sample, and how much of the traffic of the last TICKS it stands for. */
struct point {
    bytes_t key;
    uint64_t table;
    enum heat_kind kind;
    unsigned age; /* in ticks */
    double rate;  /* uses in a second */
    uint64_t uses;
};

struct recent_traffic {
    struct tick {
        struct arena arena;
        struct point *points;
        size_t count;
    } ticks[TICKS]; /* by age */
    struct cleave_sketch *sketch;
};

/* Begins a tick, and forgets the oldest. The traffic starts zeroed. */
void traffic_tick(struct recent_traffic *traffic);
void traffic_add(struct recent_traffic *traffic, const struct heat_window *window);

/* Ends the tick. Gives every point, by table and then by key; they borrow their keys until the
 * next. */
struct point *traffic_points(struct recent_traffic *traffic, struct arena *arena, size_t *count);

/* The sketch's heaviest keys, heaviest first, with weights in USE. */
struct heat_sample *traffic_heavy(const struct recent_traffic *traffic, struct arena *arena,
                                  size_t *count);

/* Leaves it zeroed. */
void traffic_clear(struct recent_traffic *traffic);
