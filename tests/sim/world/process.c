#include "world/process.h"

#include "jobs/jobs.h"
#include "world/network.h"
#include "world/place.h"

#define JOIN_PAUSE_US (200 * MILLISECOND_US)
#define LEASE_JUMP_US (2 * SECOND_US)

struct process *processes;

struct client {
    struct process *process;
    client_step *step;
    size_t copies;
    struct task *visitor; /* if set, the step runs once, and then this is woken */
};

static uint64_t read_clock(struct loop_driver *driver)
{
    return world.now_us + CONTAINER_OF(driver, struct process, driver)->skew_us;
}

static uint64_t read_wall_clock(struct loop_driver *driver)
{
    return WORLD_EPOCH_US + read_clock(driver);
}

static void wake(struct loop_driver *driver)
{
    process_stir(CONTAINER_OF(driver, struct process, driver));
}

static void schedule(struct process *process, uint64_t due_us)
{
    timer_start(world.loop, &process->turn, GREATEST(due_us, process->paused_until_us));
}

void process_stir(struct process *process)
{
    schedule(process, world.now_us);
}

static void take_turn(struct timer *turn)
{
    struct process *process = CONTAINER_OF(turn, struct process, turn);
    uint64_t due_us = loop_turn(process->loop);
    if (task_count(process->loop) == 0) {
        timer_stop(world.loop, turn);
        timer_stop(world.loop, &process->second_jump);
        world_return_loop(process->loop);
        process->loop = NULL;
    } else if (due_us != NEVER_US && !turn->slot) {
        schedule(process, GREATEST(due_us, read_clock(&process->driver)) - process->skew_us);
    }
}

/* After the first jump, it has only just seen the lease's latest renewal. */
static void jump_again(struct timer *timer)
{
    process_jump_clock(CONTAINER_OF(timer, struct process, second_jump), LEASE_JUMP_US);
}

struct process *process_of(const struct work *work)
{
    return CONTAINER_OF(work->router->node, struct process, node);
}

const char *process_name(const struct work *work)
{
    return work->router->loop == world.loop ? "sim" : process_of(work)->name;
}

static void take_step(struct task *task, const struct client *client)
{
    struct scope scope = {0};
    struct work work = work_begin(task, &scope, client->process->router);
    client->step(&work);
    arena_free(&scope.arena);
}

static void run_client(struct task *task, void *argument)
{
    struct client *client = argument;
    struct process *process = client->process;
    process->client_count++;
    if (client->visitor) {
        take_step(task, client);
        task_wake(client->visitor);
        client->visitor = NULL;
    }
    while (client->copies > 0 && !process->stopping && !world.calm) {
        take_step(task, client);
        task_sleep(task, roll(world.climate.think_us));
    }
    process->client_count--;
    task_wake(process->main);
}

void process_visit(struct task *task, struct process *process, client_step *step)
{
    struct client client = {process, step, .visitor = task};
    task_start(process->loop, run_client, &client);
    process_stir(process);
    while (client.visitor)
        task_park(task);
}

static enum status join(struct task *task, struct router *router)
{
    struct scope scope = {0};
    struct work work = work_begin(task, &scope, router);
    enum status status = router_join(&work, &place_any_member()->site);
    arena_free(&scope.arena);
    return status;
}

static void serve(struct task *task, struct client *client, struct router *router)
{
    struct process *process = client->process;
    TRACE("%s serves", process->name);
    router_start(router);
    size_t chunk_size = world.climate.chunk_size;
    struct job_limits limits = job_limits_default;
    if (chunk_size) {
        limits.chunk_size_min = chunk_size;
        limits.chunk_size_max = 2 * chunk_size;
    }
    struct jobs *jobs = jobs_start(router, &limits);
    process->router = router;
    for (size_t i = 0; i < client->copies; i++)
        task_start(process->loop, run_client, client);
    while (!process->stopping || process->client_count > 0)
        task_park(task);
    process->router = NULL;
    jobs_stop(task, jobs);
}

static void run_process(struct task *task, void *argument)
{
    struct client *client = argument;
    struct process *process = client->process;
    process->main = task;
    node_init(&process->node);
    while (!process->stopping) {
        struct router *router = router_new(&process->node, process->loop);
        if (join(task, router) == ST_OK)
            serve(task, client, router);
        else
            task_sleep(task, JOIN_PAUSE_US);
        router_free(task, router);
    }
    node_destroy(&process->node);
}

void process_start(client_step *step, size_t client_count)
{
    struct arena *arena = &world.scope.arena;
    size_t number = 0;
    for (const struct process *other = processes; other; other = other->next)
        number++;
    struct process *process = ARENA_NEW(arena, struct process, 1);
    *process = (struct process){
        .name = arena_printf(arena, "r%zu", number),
        .driver = {read_clock, read_wall_clock, wake},
        .connector = network_connector,
        .node = {&process->connector, .deadline_us = world.climate.deadline_us, .log = world_log},
        .loop = world_take_loop(&process->driver),
        .turn.fire = take_turn,
        .second_jump.fire = jump_again,
        .skew_us = world.climate.fair ? 0 : roll(10 * SECOND_US),
        .next = processes,
    };
    processes = process;
    struct client *client = ARENA_NEW(arena, struct client, 1);
    *client = (struct client){process, step, .copies = client_count};
    task_start(process->loop, run_process, client);
    process_stir(process);
}

struct process *process_any(void)
{
    struct process *chosen = NULL;
    size_t count = 0;
    for (struct process *process = processes; process; process = process->next) {
        if (process_is_live(process) && one_in(++count))
            chosen = process;
    }
    return chosen;
}

void process_stop(struct process *process)
{
    TRACE("%s %s", process->name, process->crashed ? "crashes" : "is stopped");
    process->stopping = true;
    task_wake(process->main);
    process_stir(process);
}

void process_crash(struct process *process)
{
    process->crashed = true;
    process->paused_until_us = 0;
    process->skew_us += world.climate.deadline_us;
    process->upsets++;
    process_stop(process);
}

void process_pause(struct process *process, uint64_t duration_us)
{
    TRACE("%s pauses for %.3f s", process->name, (double)duration_us / SECOND_US);
    process->paused_until_us = world.now_us + duration_us;
    process->upsets++;
    process_stir(process);
}

void process_cut_off(struct process *process, const struct place *place, uint64_t duration_us)
{
    TRACE("%s cannot reach %s", process->name, place->site.name);
    process->cut_off = place;
    process->cut_until_us = world.now_us + duration_us;
}

void process_jump_clock(struct process *process, uint64_t jump_us)
{
    TRACE("%s's clock jumps by %.3f s", process->name, (double)jump_us / SECOND_US);
    process->skew_us += jump_us;
    process->upsets++;
    process_stir(process);
}

void process_depose(struct process *process)
{
    struct process *heir = process_any();
    if (process->crashed || !heir || heir == process)
        return;
    process_pause(process, roll(world.climate.storm_us));
    timer_start(world.loop, &heir->second_jump, world.now_us + 4 * world.climate.latency_us);
    process_jump_clock(heir, LEASE_JUMP_US);
}

bool processes_busy(void)
{
    for (const struct process *process = processes; process; process = process->next) {
        if (process->client_count > 0)
            return true;
    }
    return false;
}

void processes_end(struct task *task)
{
    for (struct process *process = processes; process; process = process->next) {
        if (process->loop)
            process_crash(process);
    }
    uint64_t limit_us = world.now_us + 60 * SECOND_US;
    for (; processes; processes = processes->next) {
        while (processes->loop) {
            if (world.now_us > limit_us)
                violation("%s does not stop", processes->name);
            task_sleep(task, SECOND_US);
        }
    }
}
