/* watch.h - what the cooler remembers of one table. Losing it only delays a decision. */
#pragma once

#include "base/buffer.h"
#include "router/table.h"

/* When one salt or shift was first seen, and when it last had a use. */
struct warmth {
    uint64_t signature;
    uint64_t since_us;
    uint64_t warm_us;
};

struct watch {
    uint64_t table_id;
    char *name;
    bool has_remedies;
    double uses; /* fading as the sketch does */

    /* How many ticks running the same trouble has waited for a remedy that moves many rows. */
    uint64_t stubborn_signature;
    unsigned stubborn_ticks;
    uint64_t splits_from_us;
    struct warmth *warmths;
    size_t warmth_count;

    char *findings; /* JSON objects, with commas between; or NULL */
    uint64_t findings_us;
};

/* Ascending by id. Zeroed, it is empty. */
struct watches {
    struct watch *list;
    size_t count;
};

/* Keeps a watch for each of the active tables, and for no others. */
void watches_update(struct watches *watches, const struct table *tables, size_t count);

/* NULL if there is none. */
struct watch *watches_find(const struct watches *watches, uint64_t table_id);

/* Tells ranges apart, nearly always. */
uint64_t range_signature(struct cleave_key_range range);
