#include "shard/shard.h"

void shard_start(struct task *task, struct shard_call *call)
{
    call->task = task;
    call->ended = false;
    call->shard->submit(call->shard, call);
}

enum status shard_wait(struct shard_call *call)
{
    while (!call->ended)
        task_park(call->task);
    return call->status;
}

enum status shard_run(struct task *task, struct shard_call *call)
{
    shard_start(task, call);
    return shard_wait(call);
}

void shard_call_end(struct shard_call *call, enum status status)
{
    call->status = status;
    call->ended = true;
    task_wake(call->task);
}

static void deliver_ending(struct message *message)
{
    struct shard_call *call = CONTAINER_OF(message, struct shard_call, ending);
    shard_call_end(call, call->status);
}

void shard_call_post(struct shard_call *call, enum status status)
{
    call->status = status;
    call->ending.deliver = deliver_ending;
    loop_post(task_loop(call->task), &call->ending);
}
