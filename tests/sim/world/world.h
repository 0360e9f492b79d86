/* world.h - one simulated run: its clock, its dice, and how it reports a broken promise.
 *
 * Everything runs on one thread and draws on one seed, so a seed replays exactly.
 */
#pragma once

#include "base/random.h"
#include "base/status.h"
#include "runtime/task.h"

/* The date at which each run starts: 1 January 2030. */
#define WORLD_EPOCH_US (UINT64_C(1893456000) * SECOND_US)

/* What each seed picks for itself, so that seeds differ in kind and not only in detail. */
struct climate {
    uint64_t latency_us;     /* of an ordinary trip to or from a shard, at most */
    uint64_t deadline_us;    /* of a request */
    uint64_t think_us;       /* between a client's requests, at most */
    uint64_t storm_us;       /* how long the faults go on */
    size_t chunk_size;       /* or 0 for the real limits */
    unsigned slow_rate;      /* in a thousand trips */
    unsigned loss_rate;      /* in a thousand writes: lost, late, or with the answer lost */
    unsigned duplicate_rate; /* in a thousand writes */
    unsigned stall_rate;     /* in a thousand steps of a move: its router stalls, and is deposed */
    uint64_t jammed_table;   /* its fences seldom get through before the storm ends; or 0 */
    bool slow_fences;        /* they wait for writers, as they do on a busy shard */
    bool short_scans;        /* shards end scans early, as they would with large rows */
    bool fair;               /* there are no faults, so no request may fail */
};

struct world {
    uint64_t seed;
    struct random random;
    struct climate climate;
    struct scope scope; /* lasts for the run */
    struct loop *loop;  /* for everything that is not a router */
    uint64_t now_us;
    uint64_t tick;
    uint64_t digest; /* of all that has happened */
    bool calm;       /* the faults are over */
    bool tracing;
};

extern struct world world;

/* Runs `director` as a task until it returns. Gives the digest. */
uint64_t world_run(uint64_t seed, bool tracing, task_function *director);

/* Loops are kept from run to run, for their stacks. */
struct loop *world_take_loop(struct loop_driver *driver);
void world_return_loop(struct loop *loop);
void world_free_loops(void);

static inline uint64_t roll(uint64_t bound)
{
    return random_below(&world.random, bound);
}

static inline bool one_in(uint64_t odds)
{
    return roll(odds) == 0;
}

/* Between the two, with each order of magnitude about as likely as another. */
uint64_t roll_scale(uint64_t least, uint64_t most);

#define PICK(array) ((array)[roll(COUNT_OF(array))])

/* Orders what happens within one microsecond. */
static inline uint64_t world_tick(void)
{
    return ++world.tick;
}

void world_digest(uint64_t fact);

void world_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

void world_log(const char *line);

#define TRACE(...) (world.tracing ? world_print(__VA_ARGS__) : (void)0)

/* Names the seed, and ends the program. */
_Noreturn void violation(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define EXPECT(condition) \
    ((condition) ? (void)0 : violation("%s:%d: %s", __FILE__, __LINE__, #condition))

/* For the simulator's own calls, which meet no fault. */
#define MUST(scope, expression) \
    ((expression) == ST_OK ? (void)0 : violation("%s: %s", #expression, (scope)->error))
