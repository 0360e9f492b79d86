/* place.h - the machines that can hold shards. Each serves one shard of a memory store. */
#pragma once

#include "router/node.h"
#include "world/world.h"

enum place_health {
    PLACE_UP,
    PLACE_REFUSING, /* calls fail at once */
    PLACE_SILENT,   /* calls fail at their deadlines */
};

struct place {
    struct site site; /* with no id */
    enum place_health health;
    struct shard *data;
    struct shard *serving; /* its data, or what is there by mistake */
    uint64_t generation;   /* grows when its connections are cut */
    bool member;           /* in the list of shards that was last committed */
    bool forsaken;         /* somebody has asked to forget it, so it may leave with strays */
    bool scrapped;         /* it was removed from the cluster, and switched off for good */
    struct timer recovery;
};

struct places {
    struct place *list;
    size_t count;
    uint64_t last_table_id; /* that any shard has been fenced for */
    uint64_t catalog_table; /* the newest copy of the catalog that has been filled */
    struct place *catalog;
};

extern struct places places;

/* The first `embedded_count` are in the router's own process. They go with the world's scope. */
void places_open(size_t count, size_t embedded_count);

struct place *place_of(const struct site *site);
struct place *place_any_member(void);
bool places_embedded(void);

/* Each of these lasts for the time given, or until places_heal. */
void place_fail(struct place *place, enum place_health health, uint64_t duration_us);
void place_impersonate(struct place *place, uint64_t duration_us);
void places_heal(void);

/* Runs the call on `shard` at once, from inside a task or outside one. */
enum status place_execute(struct shard *shard, struct shard_call *call);

/* Is told of each write that has taken effect. Checks each shard that leaves the cluster. */
void place_observe(struct place *place, const struct shard_call *call);

/* All of the table's rows there, whatever the fence. */
struct shard_scan place_rows(const struct place *place, struct scope *scope, uint64_t table_id);
