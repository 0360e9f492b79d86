/* chores.h - one kind of recurring work, done in turns for each table that needs it. */
#pragma once

#include "base/buffer.h"
#include "base/hash_table.h"
#include "router/routine.h"

/* How long one turn should last, so that other tables get theirs. */
#define TURN_US (200 * MILLISECOND_US)

/* After a failure. */
#define CHORE_RETRY_US (250 * MILLISECOND_US)

struct chore {
    struct chores *kind;
    bytes_t table;
    struct buffer cursor; /* this and the next are for the turns' own use */
    uint64_t tally_us;

    uint64_t due_us;
    struct arena arena;
    struct hash_entry entry;
    struct chore *next;
};

/* Returns how long to rest, or NEVER_US if the table needs no more. */
typedef uint64_t chore_turn(struct work *work, struct chore *chore);

struct chores {
    struct routine routine;
    const bool *leased;
    chore_turn *turn;
    struct chore *list;
    struct hash_table by_table;
};

void chores_start(struct chores *chores, struct router *router, const bool *leased,
                  chore_turn *turn);

/* Does nothing if the table has that chore. */
void chores_add(struct chores *chores, bytes_t table);

void chores_stop(struct task *task, struct chores *chores);

/* The rest after a turn that failed: for good, if the table is gone. */
static inline uint64_t chore_rest_after(enum status failure)
{
    return failure == ST_NOT_FOUND ? NEVER_US : CHORE_RETRY_US;
}

chore_turn backfill_turn, expiry_turn, relay_turn, trim_turn, sweep_turn;
