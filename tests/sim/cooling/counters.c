/* Increments of one item, through several routers. */
#include "item/number.h"
#include "patterns.h"
#include "router/items.h"
#include "router/tables.h"

#define RUN_US (2 * SECOND_US)
#define FAR_US (3 * MILLISECOND_US)

enum {
    ROUTERS = 4,
    WRITERS = 16 /* on each */
};

static struct counting {
    const struct update *increment;
    bool spread; /* each writer has an item of its own */
    uint64_t end_us;
    size_t writers, running;
    uint64_t total;
    void (*submit)(struct shard *shard, struct shard_call *call);
} counting;

struct tally {
    struct router *router;
    uint64_t count;
    uint64_t longest_us;
};

static struct write increment(struct work *work, size_t item)
{
    struct use use = {.sort = "count"};
    const struct table *table;
    SET(use.partition, "counter%zu", item);
    MUST(work->scope, tables_find(work, BYTES("subject"), &table));
    struct write write = {WRITE_UPDATE, rig_key(&work->scope->arena, &use),
                          rig_item(&work->scope->arena, 0), .update = counting.increment};
    MUST(work->scope, items_write(work, table, &write));
    return write;
}

static void keep_counting(struct task *task, void *argument)
{
    struct tally *tally = argument;
    size_t item = counting.spread ? ++counting.writers : 0;
    for (counting.running++; world.now_us < counting.end_us; tally->count++, counting.total++) {
        struct scope scope = {0};
        struct work work = work_begin(task, &scope, tally->router);
        uint64_t start_us = world.now_us;
        increment(&work, item);
        tally->longest_us = GREATEST(tally->longest_us, world.now_us - start_us);
        arena_free(&scope.arena);
        task_sleep(task, roll(world.climate.latency_us / 2));
    }
    counting.running--;
}

/* Has every router count for a while, and gives their tallies. */
static struct tally *count(bool spread)
{
    struct scope *scope = rig.work->scope;
    const struct json *values;
    struct placeholders *placeholders;
    MUST(scope, json_parse(scope, BYTES("{\":one\": {\"N\": \"1\"}}"), &values));
    MUST(scope, placeholders_read(scope, NULL, values, &placeholders));
    MUST(scope, update_parse(scope, placeholders, BYTES("ADD n :one"), &counting.increment));
    counting = (struct counting){counting.increment, spread, world.now_us + RUN_US,
                                 .submit = counting.submit};
    struct tally *tallies = ARENA_NEW(&scope->arena, struct tally, ROUTERS), *tally = tallies;
    for (struct process *process = processes; process; process = process->next, tally++) {
        tally->router = process->router;
        for (size_t i = 0; i < WRITERS; i++)
            task_start(process->loop, keep_counting, tally);
        process_stir(process);
    }
    while (counting.running > 0)
        task_sleep(rig.work->task, 10 * MILLISECOND_US);
    return tallies;
}

static void expect_exact_total(void)
{
    char room[CLEAVE_NUMBER_SIZE_MAX];
    work_renew(rig.work);
    bytes_t stored = value_find(increment(rig.work, 0).before.attributes, BYTES("n")).payload;
    EXPECT(bytes_equal(stored, number_from_count(counting.total, room)));
}

static void one_item_keeps_pace_with_many(void)
{
    rig_open(3, 1, 2, "");
    uint64_t spread = count(true)->count;
    EXPECT(count(false)->count > spread);
    expect_exact_total();
}

static void four_routers_count_exactly_and_share_evenly(void)
{
    rig_open(3, ROUTERS, 2, "");
    struct tally *tallies = count(false);
    for (size_t i = 0; i < ROUTERS; i++)
        EXPECT(tallies[i].count > counting.total / ROUTERS / 2 &&
               tallies[i].longest_us < RUN_US / 8);
    expect_exact_total();
}

struct delay {
    struct timer timer;
    struct shard *shard;
    struct shard_call *call;
};

static void end_delay(struct timer *timer)
{
    struct delay *delay = CONTAINER_OF(timer, struct delay, timer);
    counting.submit(delay->shard, delay->call);
}

static void submit_from_afar(struct shard *shard, struct shard_call *call)
{
    struct loop *loop = task_loop(call->task);
    struct delay *delay = ARENA_NEW(&call->scope->arena, struct delay, 1);
    *delay = (struct delay){{.fire = end_delay}, shard, call};
    timer_start(loop, &delay->timer, loop_now_us(loop) + FAR_US);
}

/* Its read is out of date before its commit can arrive, every time, unless the others make way. */
static void a_distant_router_is_not_starved(void)
{
    rig_open(3, ROUTERS, 2, "");
    for (size_t i = 0; i < processes->router->link_count; i++) {
        struct shard *shard = processes->router->links[i]->shard;
        counting.submit = shard->submit;
        shard->submit = submit_from_afar;
    }
    struct tally *tallies = count(false);
    for (size_t i = 0; i < ROUTERS; i++)
        EXPECT(tallies[i].longest_us < RUN_US / 8);
    expect_exact_total();
}

static void write_if_flag_exists(struct task *task, void *router)
{
    struct scope scope = {0};
    struct work work = work_begin(task, &scope, router);
    const struct table *table;
    const struct condition *exists;
    struct placeholders *none;
    MUST(&scope, tables_find(&work, BYTES("subject"), &table));
    MUST(&scope, placeholders_read(&scope, NULL, NULL, &none));
    MUST(&scope, condition_parse(&scope, none, "Condition", BYTES("attribute_exists(v)"), &exists));
    bool existed = counting.total > 0;
    struct write write = {WRITE_UPDATE, rig_key(&scope.arena, &(struct use){.partition = "flag"}),
                          .condition = exists};
    counting.running++;
    enum status status = items_write(&work, table, &write);
    EXPECT(status == ST_OK || (status == ST_CONDITION_FAILED && !existed));
    counting.running--;
    arena_free(&scope.arena);
}

static void set_flag(bool present)
{
    struct arena *arena = &rig.work->scope->arena;
    const struct table *table;
    work_renew(rig.work);
    MUST(rig.work->scope, tables_find(rig.work, BYTES("subject"), &table));
    struct write write = {present ? WRITE_PUT : WRITE_DELETE,
                          rig_key(arena, &(struct use){.partition = "flag"}),
                          .item = rig_item(arena, 0)};
    MUST(rig.work->scope, items_write(rig.work, table, &write));
    counting.total = present;
}

static void a_write_that_joins_a_batch_late_is_not_judged_by_an_earlier_read(void)
{
    rig_open(1, 1, 1, "");
    for (size_t round = 0; round < 200; round++) {
        set_flag(false);
        for (size_t i = 0; i < 2; i++) {
            task_start(processes->loop, write_if_flag_exists, processes->router);
            process_stir(processes);
            task_sleep(rig.work->task, roll(2 * world.climate.latency_us));
            set_flag(true);
        }
        while (counting.running > 0)
            task_sleep(rig.work->task, MILLISECOND_US);
    }
}

const struct test_case counter_cases[] = {
    CASE(one_item_keeps_pace_with_many),
    CASE(four_routers_count_exactly_and_share_evenly),
    CASE(a_distant_router_is_not_starved),
    CASE(a_write_that_joins_a_batch_late_is_not_judged_by_an_earlier_read),
    {0},
};
