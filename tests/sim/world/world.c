#include "world/world.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "runtime/loop_state.h"

enum {
    LOOPS_KEPT_MAX = 128,
    TURNS_AT_ONE_TIME_MAX = 100000
};

struct world world;

static struct loop *kept_loops[LOOPS_KEPT_MAX];
static size_t kept_count;

struct loop *world_take_loop(struct loop_driver *driver)
{
    struct loop *loop = kept_count ? kept_loops[--kept_count] : loop_new(driver, 0);
    loop->driver = driver;
    loop->random.state = random_next(&world.random);
    return loop;
}

void world_return_loop(struct loop *loop)
{
    if (loop->task_count > 0 || loop->timer_count > 0)
        violation("a router left a task or a timer behind");
    if (kept_count == LOOPS_KEPT_MAX)
        loop_free(loop);
    else
        kept_loops[kept_count++] = loop;
}

void world_free_loops(void)
{
    while (kept_count > 0)
        loop_free(kept_loops[--kept_count]);
}

static uint64_t read_clock(struct loop_driver *driver)
{
    (void)driver;
    return world.now_us;
}

static uint64_t read_wall_clock(struct loop_driver *driver)
{
    return WORLD_EPOCH_US + read_clock(driver);
}

static void wake_nobody(struct loop_driver *driver)
{
    (void)driver;
}

uint64_t world_run(uint64_t seed, bool tracing, task_function *director)
{
    static struct loop_driver driver = {read_clock, read_wall_clock, wake_nobody};
    world = (struct world){.seed = seed, .random = {seed}, .now_us = SECOND_US, .tracing = tracing};
    world.random.state = random_next(&world.random);
    world.loop = world_take_loop(&driver);
    task_start(world.loop, director, NULL);
    for (size_t turns = 0;;) {
        uint64_t due_us = loop_turn(world.loop);
        if (task_count(world.loop) == 0)
            break;
        turns = due_us > world.now_us ? 0 : turns + 1;
        if (due_us == NEVER_US || turns == TURNS_AT_ONE_TIME_MAX)
            violation("time stands still");
        world.now_us = GREATEST(world.now_us, due_us);
    }
    arena_free(&world.scope.arena);
    world_return_loop(world.loop);
    return world.digest;
}

uint64_t roll_scale(uint64_t least, uint64_t most)
{
    uint64_t doublings = 64 - (uint64_t)__builtin_clzll(most / least);
    uint64_t low = least << roll(doublings), rolled = low + roll(low);
    return LEAST(rolled, most);
}

void world_digest(uint64_t fact)
{
    world.digest = random_next(&(struct random){world.digest ^ fact}) + world.now_us;
}

static void print_line(const char *format, va_list arguments)
{
    printf("%10.6f ", (double)world.now_us / SECOND_US);
    vprintf(format, arguments);
    putchar('\n');
}

void world_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void world_log(const char *line)
{
    TRACE("log: %s", line);
}

void violation(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("VIOLATION in seed %" PRIu64 " at", world.seed);
    print_line(format, arguments);
    va_end(arguments);
    fflush(stdout);
    _exit(1);
}
