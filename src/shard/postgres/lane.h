/* lane.h - a queue of calls, and the connection that takes them a batch at a time.
 *
 *   DOWN --a call, after the back-off--> DIALLING --the guard admits--> IDLE <--> BUSY
 *    ^-------------- any failure ------------'---------------------------'---------'
 *
 * L1. A call that was never sent ends ST_UNAVAILABLE: at its deadline, when a dial fails, or when
 *     too many are waiting for a server that is silent.
 * L2. A read that was sent is sent again if its connection is lost. A write never is: it ends
 *     ST_UNKNOWN, unless the server's answer shows what became of it.
 * L3. Once the server may be showing an unreplicated commit, or may have been replaced, every lane
 *     opens a new session before its next batch.
 */
#pragma once

#include "shard/postgres/dial.h"
#include "shard/postgres/link.h"
#include "shard/shard.h"

struct lane;

/* What a lane carries. */
struct traffic {
    bool writes;
    /* Takes at least one call with lane_take, and sends statements on the link. */
    void (*send)(struct lane *lane);
    /* Takes over the result of each statement, and in the end leaves no call in the batch. */
    void (*receive)(struct lane *lane, PGresult *result);
};

struct call_queue {
    struct shard_call *first;
    struct shard_call *last;
    size_t count;
};

enum {
    BATCH_CALLS_MAX = 256
};

struct batch {
    struct shard_call *calls[BATCH_CALLS_MAX]; /* NULL once ended or put back */
    size_t count;
    bool is_repeat; /* all of its calls were put back from an earlier one */
    uint64_t sent_us;
    struct arena arena;
    void *state; /* the traffic's */
};

struct lane {
    const struct traffic *traffic;
    struct database *database;
    struct call_queue waiting;
    struct call_queue repeats;
    struct batch batch;
    struct message departure;
    bool departure_due;
    struct timer expiry;
    uint64_t silent_since_us; /* the last answer, or the first call after being idle */

    struct dial *dial;
    struct dial *failed_dial; /* the last, for its reason, until one succeeds */
    struct link *link;
    struct link_listener listener;
    uint64_t server_started;
    bool session_is_suspect;
    uint64_t backoff_us; /* 0 after a batch has been answered */
    struct timer backoff;
};

/* Each has its own connection, so that none waits for a slower kind of work. */
enum {
    LANE_READS,
    LANE_WRITES,
    LANE_BULK,
    LANE_COUNT
};

enum {
    ROW_SIZE_HINTS = 256
};

/* What a shard's lanes share. */
struct database {
    struct shard shard;
    char *url;
    bool may_create;
    struct loop *loop;
    struct shard_guard *guard;
    uv_async_t dial_bell;
    struct lane lanes[LANE_COUNT];
    uint32_t row_size_hints[ROW_SIZE_HINTS]; /* scans.c's */
};

void lane_init(struct lane *lane, struct database *database, const struct traffic *traffic);
void lane_close(struct lane *lane);
void lane_submit(struct lane *lane, struct shard_call *call);

/* For whoever hears the bell. */
void lane_check_dial(struct lane *lane);

enum boarding {
    BOARD,
    BOARD_LATER, /* but those behind it may go now */
    BOARD_NO_MORE,
};

/* Offers the calls in order to `judge`, which boards the first. A call is judged while the batch's
 * count is the index that it would have. */
void lane_take(struct lane *lane, enum boarding (*judge)(struct lane *, struct shard_call *));

/* These take a call out of the batch. Calls that are put back go out next, by themselves. */
void lane_end(struct lane *lane, size_t index, enum status status);
void lane_refuse(struct lane *lane, size_t index, struct fence fence);
void lane_put_back(struct lane *lane, size_t index);
