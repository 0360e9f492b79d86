/* link.h - a router's handle on each shard, and the calls that go through it. */
#pragma once

#include "router/call_counts.h"
#include "router/router.h"

struct link {
    struct router *router;
    struct site site;
    bool member;         /* it is in the cluster, as far as the router knows */
    uint64_t mark;       /* a shard that shows a lower one has lost writes */
    const char *refusal; /* why no call may be made, or NULL */

    bool visitor; /* unguarded, and gone with its scope */
    bool may_create;
    struct shard_guard guard;
    struct shard *shard; /* opened when first used */
    size_t calls;        /* in flight */
    bool turned_away;    /* the guard refused what it last found there */
    size_t waiters;      /* requests that are pausing before they try it again */
    struct call_counts counts;
};

struct call {
    struct link *link;
    struct shard_call op; /* the caller sets the kind and its operands, and may set the scope */
};

/* The router's link to the shard, which is made if there is none. It lasts as long as the router.
 */
struct link *link_add(struct router *router, const struct site *site);

/* NULL if the router has not heard of the shard. */
struct link *link_known(const struct router *router, uint32_t id);

/* Asks the catalog about a shard that the router has not heard of, and opens the handle. */
enum status link_find(struct work *work, uint32_t id, struct link **out);

/* A link to whatever is at the site, for work that checks the identity row itself. */
struct link *link_visit(struct work *work, const struct site *site, bool may_create);

void links_close_retired(struct router *router);
void links_close(struct router *router);

/* Runs the calls together and waits for all. Returns, and explains, the first failure. */
enum status calls_run(struct work *work, struct call *calls, size_t count);

/* Evaluates to the call's status, and puts any failure in words that name the shard. */
enum status call_explain(struct work *work, const struct call *call);

/* After a call ended ST_UNAVAILABLE, pauses and says true if the shard may yet come back, as from a
 * failover, within the work's deadline. */
bool call_await_shard(struct work *work, const struct call *call);

/* Runs a copy of `op` on each of the shards. `out`, if not NULL, gets the calls. */
enum status calls_run_on(struct work *work, const uint32_t *shards, size_t count,
                         const struct shard_call *op, struct call **out);
