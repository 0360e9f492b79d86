/* Walks the history in time, keeping every state that the item may be in. A write is made to take
 * effect only when some request's end demands it, and a read as soon as it can. */
#include "workloads/history.h"

#include <assert.h>
#include <stdlib.h>

enum {
    SLOTS = 64
};

struct state {
    uint64_t done; /* the slots whose requests have taken effect */
    uint32_t value;
};

struct states {
    struct state *list;
    size_t count;
};

struct checker {
    struct arena arena;
    const struct event *slots[SLOTS]; /* the requests under way */
    uint64_t used;
    struct states states;
};

void history_add(struct arena *arena, struct history *history, struct event event)
{
    *ARENA_PUSH(arena, history->events, history->count) = event;
}

static uint64_t bit(int slot)
{
    return UINT64_C(1) << slot;
}

/* Runs its body with `slot` as each member of the set. */
#define EACH_SLOT(set) \
    for (uint64_t rest = (set), slot; rest && (slot = __builtin_ctzll(rest), 1); rest &= rest - 1)

static struct state with_reads(const struct checker *checker, struct state state)
{
    EACH_SLOT(checker->used & ~state.done)
    {
        if (checker->slots[slot]->left == NO_VALUE && checker->slots[slot]->found == state.value)
            state.done |= bit(slot);
    }
    return state;
}

/* No value but absence comes back, so unknown writes that needed the old one are over. */
static struct state after_write(const struct checker *checker, struct state state, int writer)
{
    EACH_SLOT(state.value == NO_ITEM ? 0 : checker->used)
    {
        if (checker->slots[slot]->end == TICK_NEVER && checker->slots[slot]->found == state.value)
            state.done |= bit(slot);
    }
    return with_reads(checker,
                      (struct state){state.done | bit(writer), checker->slots[writer]->left});
}

static void add_state(struct checker *checker, struct states *states, struct state state)
{
    for (size_t i = 0; i < states->count; i++) {
        if (states->list[i].done == state.done && states->list[i].value == state.value)
            return;
    }
    *ARENA_PUSH(&checker->arena, states->list, states->count) = state;
}

static void begin(struct checker *checker, const struct event *event)
{
    assert(~checker->used);
    int slot = __builtin_ctzll(~checker->used);
    checker->slots[slot] = event;
    checker->used |= bit(slot);
    for (size_t i = 0; i < checker->states.count; i++)
        checker->states.list[i] = with_reads(checker, checker->states.list[i]);
}

/* Keeps the states in which the request in `ending` has taken effect. */
static void end(struct checker *checker, int ending)
{
    struct states *reached = &checker->states, kept = {0};
    for (size_t i = 0; i < reached->count; i++) {
        struct state state = reached->list[i];
        if (state.done & bit(ending)) {
            add_state(checker, &kept, (struct state){state.done & ~bit(ending), state.value});
            continue;
        }
        EACH_SLOT(checker->used & ~state.done)
        {
            const struct event *write = checker->slots[slot];
            bool idle = write->end == TICK_NEVER && write->left == state.value;
            if (write->left != NO_VALUE && !idle &&
                (write->found == NO_VALUE || write->found == state.value))
                add_state(checker, reached, after_write(checker, state, slot));
        }
    }
    checker->used &= ~bit(ending);
    checker->states = kept;
}

/* An unknown write of a value that nobody found explains nothing, and would only slow the search.
 */
static bool matters(const struct history *history, const struct event *event)
{
    if (event->end != TICK_NEVER || event->left == NO_ITEM)
        return true;
    for (size_t i = 0; i < history->count; i++) {
        if (history->events[i].found == event->left)
            return true;
    }
    return false;
}

static int by_start(const void *a, const void *b)
{
    uint64_t first = ((const struct event *)a)->start, second = ((const struct event *)b)->start;
    return (first > second) - (first < second);
}

/* The slot whose request ends first, if that is before `tick`; or -1. */
static int first_to_end(const struct checker *checker, uint64_t tick)
{
    int first = -1;
    EACH_SLOT(checker->used)
    {
        if (checker->slots[slot]->end < tick) {
            tick = checker->slots[slot]->end;
            first = (int)slot;
        }
    }
    return first;
}

const struct event *history_check(struct history *history)
{
    if (history->count == 0)
        return NULL;
    qsort(history->events, history->count, sizeof *history->events, by_start);
    struct checker checker = {0};
    add_state(&checker, &checker.states, (struct state){0, NO_ITEM});
    const struct event *unexplained = NULL;
    for (size_t next = 0; !unexplained;) {
        bool more = next < history->count;
        int slot = first_to_end(&checker, more ? history->events[next].start : TICK_NEVER);
        if (slot >= 0) {
            end(&checker, slot);
            unexplained = checker.states.count == 0 ? checker.slots[slot] : NULL;
        } else if (!more) {
            break;
        } else if (matters(history, &history->events[next++])) {
            begin(&checker, &history->events[next - 1]);
        }
    }
    arena_free(&checker.arena);
    return unexplained;
}
