/* process.h - a simulated `cleave serve`: the real router and jobs, on a loop of their own. */
#pragma once

#include "router/router.h"
#include "world/place.h"

struct process {
    const char *name;
    struct loop_driver driver;
    struct connector connector;
    struct node node;
    struct loop *loop;     /* NULL once it has ended */
    struct router *router; /* NULL unless it is serving */
    struct task *main;
    size_t client_count;
    struct timer turn;
    struct timer second_jump;

    uint64_t skew_us; /* how far its clock is ahead of the world's */
    uint64_t paused_until_us;
    uint64_t upsets;             /* how often it has been paused, or its clock has jumped */
    const struct place *cut_off; /* from this router alone */
    uint64_t cut_until_us;
    bool stopping;
    bool crashed; /* nothing more that it does reaches a shard */
    struct process *next;
};

/* One request, or a few. It has a fresh scope and deadline. */
typedef void client_step(struct work *work);

/* Every process of the run, newest first. */
extern struct process *processes;

/* Joins the cluster, and runs `client_count` clients that repeat `step` until the world is calm. */
void process_start(client_step *step, size_t client_count);

/* Runs `step` once on a process that is serving, and waits for it. */
void process_visit(struct task *task, struct process *process, client_step *step);

/* The work is on a process's router. */
struct process *process_of(const struct work *work);

/* For a trace. The work may also be the simulator's own. */
const char *process_name(const struct work *work);

static inline bool process_is_live(const struct process *process)
{
    return process->loop && !process->stopping;
}

/* NULL if none is live. */
struct process *process_any(void);

/* Has its loop take a turn, as soon as it is not paused. */
void process_stir(struct process *process);

void process_stop(struct process *process);
void process_crash(struct process *process);
void process_pause(struct process *process, uint64_t duration_us);
void process_cut_off(struct process *process, const struct place *place, uint64_t duration_us);
void process_jump_clock(struct process *process, uint64_t jump_us);

/* Pauses it for long, and has another router find at once that its lease has run out. */
void process_depose(struct process *process);

/* Whether any process is still running a client. */
bool processes_busy(void);

/* Crashes them all, and waits until they have ended. */
void processes_end(struct task *task);
