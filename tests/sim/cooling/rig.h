/* rig.h - a simulated cluster with one table, under whatever traffic a case describes. */
#pragma once

#include "router/catalog/table_row.h"
#include "router/heat/heat.h"
#include "world/process.h"

#define RANGES "cleave:partitioning=range"

/* One use of the table. The sort key is ignored if the table has none. */
struct use {
    enum heat_kind kind;
    char partition[40];
    char sort[40];
    bool deletes; /* if it is a write */
};

/* Fills in the use with this number. Numbers go on rising from one pattern to the next. */
typedef void pattern(uint64_t number, struct use *use);

struct rig {
    struct work *work; /* the observer's, which meets no delay */
    size_t shard_count;
    size_t item_size;
    bool background;

    /* Of the last rig_drive. */
    uint64_t uses_by_shard[CLEAVE_SHARDS_MAX + 1];
    uint64_t longest_us;
};

extern struct rig rig;

/* `tags` is like "key=value,key=value". The keys are strings. */
void rig_open(size_t shards, size_t routers, size_t key_parts, const char *tags);

/* Runs the case between the making of an observer and the end of every process. */
void rig_run(uint64_t seed, void (*test)(void));

/* Writes `count` uses' items at once, in the background. */
void rig_fill(pattern *uses, uint64_t count);

/* Has the routers make `rate` uses a second, for a while. */
void rig_drive(pattern *uses, unsigned rate, unsigned seconds);
void rig_idle(unsigned seconds);

/* The busiest shard's uses in the last rig_drive, over the mean. */
double rig_skew(void);

struct table rig_table(void);
void rig_await_settled(void);
bytes_t rig_key(struct arena *arena, const struct use *use);
struct item rig_item(struct arena *arena, uint64_t number);

/* How many shards a read of the first rows of the range asks. */
size_t rig_fanout(struct cleave_key_range range);
struct cleave_key_range rig_partition(const char *partition);

/* Checks that every row is on its owner and nowhere else, and returns how many there are. */
uint64_t rig_audit(void);

/* The entry of `cleave hot` with this kind and, unless that is NULL, key. NULL if there is none. */
const struct json *rig_finding(const char *kind, const char *key);
size_t rig_finding_count(void);
bool finding_says(const struct json *finding, const char *member, const char *words);

struct test_case {
    const char *name;
    void (*run)(void);
};

#define CASE(name)  \
    {               \
#name, name \
    }

/* Each ends with a zeroed case. */
extern const struct test_case salt_cases[], split_cases[], detection_cases[], size_cases[],
    read_cases[], counter_cases[];
