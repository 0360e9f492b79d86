#include "router/trace.h"

#include "runtime/together.h"

struct timing {
    struct work *work;
    struct trace *trace;
    struct call *calls;
};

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

static void run_timed(struct task *task, size_t index, void *context)
{
    struct timing *timing = context;
    struct call *call = &timing->calls[index];
    struct arena *arena = &timing->work->scope->arena;
    struct work work = work_within(timing->work, call->op.scope);
    work.task = task;
    trace_of(arena, timing->trace, call->link->site.id)->calls++;
    uint64_t start_us = work_now_us(&work);
    enum status status = calls_run(&work, call, 1);
    struct shard_trace *shard = trace_of(arena, timing->trace, call->link->site.id);
    shard->time_us += work_now_us(&work) - start_us;
    shard->rows_read += status == ST_OK ? call->op.scan.count : 0;
}

/* A task that waits for several calls cannot tell when each ended, so each gets its own. */
void trace_scans(struct work *work, struct trace *trace, struct call *calls, size_t count)
{
    tasks_together(work->task, count, run_timed, &(struct timing){work, trace, calls});
}
