#include "router/trace.h"

struct timed_call {
    struct work *work;
    struct call *call;
    size_t *running;
    uint64_t time_us;
};

static void run_timed(struct task *task, void *argument)
{
    struct timed_call *timed = argument;
    struct work work = work_within(timed->work, timed->call->op.scope);
    work.task = task;
    uint64_t start_us = work_now_us(&work);
    (void)calls_run(&work, timed->call, 1);
    timed->time_us = work_now_us(&work) - start_us;
    if (--*timed->running == 0)
        task_wake(timed->work->task);
}

static struct shard_trace *trace_of(struct arena *arena, struct trace *trace, uint32_t shard)
{
    for (size_t i = 0; i < trace->count; i++) {
        if (trace->shards[i].shard == shard)
            return &trace->shards[i];
    }
    struct shard_trace *added = ARENA_PUSH(arena, trace->shards, trace->count);
    added->shard = shard;
    return added;
}

void trace_scans(struct work *work, struct trace *trace, struct call *calls, size_t count)
{
    struct arena scratch = {0};
    struct timed_call *timed = ARENA_NEW(&scratch, struct timed_call, count);
    size_t running = count;
    /* A task that waits for several calls cannot tell when each ended, so each gets its own. */
    for (size_t i = 0; i < count; i++) {
        timed[i] = (struct timed_call){work, &calls[i], &running, 0};
        if (!task_start(task_loop(work->task), run_timed, &timed[i]))
            run_timed(work->task, &timed[i]);
    }
    while (running > 0)
        task_park(work->task);
    for (size_t i = 0; i < count; i++) {
        struct shard_trace *shard = trace_of(&work->scope->arena, trace, calls[i].link->site.id);
        shard->calls++;
        shard->rows_read += calls[i].op.status == ST_OK ? calls[i].op.scan.count : 0;
        shard->time_us += timed[i].time_us;
    }
    arena_free(&scratch);
}
