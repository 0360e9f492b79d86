#include "scenario.h"

#include "audit.h"
#include "router/catalog/cluster.h"
#include "workloads/bank.h"
#include "workloads/follower.h"
#include "workloads/operator.h"
#include "workloads/registers.h"
#include "world/network.h"
#include "world/place.h"

enum {
    PLACES = 6,
    CLIENTS = 2,
    REGISTERS_TABLE_ID = 1
};

#define POLL_US (250 * MILLISECOND_US)
#define HEALING_US (240 * SECOND_US)
#define OUTAGE_MAX_US (3 * SECOND_US)

static size_t routers_wanted;
static bool probe_passed;

static struct climate roll_climate(void)
{
    static const unsigned rates[] = {0, 5, 20, 60};
    struct climate climate = {
        .latency_us = roll_scale(4 * MILLISECOND_US, 32 * MILLISECOND_US),
        .deadline_us = 20 * SECOND_US,
        .chunk_size = roll_scale(128, 2048),
        .short_scans = one_in(4),
        .fair = one_in(12),
    };
    climate.storm_us = SECOND_US + 250 * climate.latency_us;
    climate.think_us = climate.storm_us / 40;
    if (!climate.fair) {
        climate.deadline_us = roll_scale(SECOND_US / 2, 4 * SECOND_US);
        climate.slow_rate = PICK(rates) / 2;
        climate.stall_rate = PICK(rates);
        climate.slow_fences = one_in(4);
        climate.loss_rate = PICK(rates);
        climate.duplicate_rate = 5 * PICK(rates);
    }
    return climate;
}

static void apply_focus(void)
{
    if (focus == FOCUS_NONE)
        return;
    features = (struct features){.indexes = focus == FOCUS_REDEFINITIONS,
                                 .streams = focus == FOCUS_RELAYS};
    world.climate.fair = false;
    world.climate.slow_fences = false;
    world.climate.jammed_table = focus == FOCUS_REDEFINITIONS ? REGISTERS_TABLE_ID : 0;
    world.climate.stall_rate = focus == FOCUS_TAKEOVERS ? 100 : 0;
    world.climate.chunk_size = 4096;
    routers_wanted = 3;
}

static void client_step_any(struct work *work)
{
    if (one_in(focus == FOCUS_TAKEOVERS || focus == FOCUS_RELAYS ? 16 : 32))
        operator_step(work);
    else if (features.transactions && one_in(2))
        bank_step(work);
    else if (features.streams && one_in(8))
        follower_step(work);
    else
        registers_step(work);
    /* As on a busy router, whose batches fill at once. */
    if (!one_in(4))
        spent_delete(work);
}

static void found_cluster(struct work *work)
{
    size_t count = focus == FOCUS_NONE            ? 1 + roll(3)
                   : focus == FOCUS_REDEFINITIONS ? 1 + roll(2)
                                                  : 2;
    places_open(PLACES, one_in(5) && focus == FOCUS_NONE ? count : 0);
    observer_found_cluster(work, count);
    const struct table *table;
    struct table_definition definition = model_definition(&work->scope->arena, REGISTERS_TABLE);
    model_add_features(&work->scope->arena, &definition);
    MUST(work->scope, tables_create(work, &definition, &table));
    follower_reset(definition.stream.view != STREAM_NONE);
    if (features.transactions)
        bank_open(work);
    registers_fill(work);
}

/* Embedded shards belong to one process. */
static void replace_routers(void)
{
    size_t live = 0;
    for (const struct process *process = processes; process; process = process->next)
        live += places_embedded() ? process->loop && !process->crashed : process_is_live(process);
    for (; live < (places_embedded() ? 1 : routers_wanted); live++)
        process_start(client_step_any, CLIENTS);
}

static void strike(void)
{
    struct process *process = process_any();
    struct place *place = one_in(4) ? places.catalog : place_any_member();
    uint64_t duration_us = roll_scale(world.climate.latency_us, OUTAGE_MAX_US), choice = roll(12);
    if (choice < 4 && site_is_embedded(&place->site))
        return;
    if (choice == 0 && process)
        process_cut_off(process, place, duration_us);
    else if (choice < 3)
        place_fail(place, choice < 2 ? PLACE_REFUSING : PLACE_SILENT, duration_us);
    else if (choice < 4)
        place_impersonate(place, duration_us);
    else if (!process)
        return;
    else if (choice < 7)
        process_pause(process, duration_us);
    else if (choice < 10)
        process_jump_clock(process, 2 * SECOND_US + duration_us);
    else if (choice < 11)
        process_crash(process);
    else
        process_stop(process);
}

static void storm(struct task *task)
{
    uint64_t end_us = world.now_us + world.climate.storm_us;
    uint64_t gap_us = world.climate.storm_us / roll_scale(1, 8);
    while (world.now_us < end_us) {
        replace_routers();
        task_sleep(task, roll(gap_us));
        if (!world.climate.fair)
            strike();
    }
}

/* A router that has slept through the removal of every shard that it knew must be restarted. */
static bool is_marooned(const struct router *router, const struct router *observer)
{
    for (size_t i = 0; i < router->link_count; i++) {
        const struct link *link = link_known(observer, router->links[i]->site.id);
        if (link && link->member && router->links[i]->member)
            return false;
    }
    return true;
}

static void await(struct work *work, uint64_t limit_us, const char *what)
{
    if (world.now_us > limit_us)
        violation("no progress after the faults ended: %s", what);
    task_sleep(work->task, POLL_US);
    work_renew(work);
}

/* The observer has been away, and its catalog may be on a machine that has been wiped. */
static void rejoin(struct work *work)
{
    MUST(work->scope, router_join(work, &places.catalog->site));
}

static void await_settled(struct work *work, uint64_t limit_us)
{
    for (const char *left; rejoin(work), (left = audit_unfinished(work));) {
        for (struct process *process = processes; process; process = process->next) {
            if (process_is_live(process) && process->router &&
                is_marooned(process->router, work->router))
                process_crash(process);
        }
        replace_routers();
        await(work, limit_us, left);
    }
}

static void probe(struct work *work)
{
    probe_passed = registers_probe(work);
}

static void heal(struct work *work)
{
    uint64_t limit_us = world.now_us + HEALING_US;
    TRACE("the faults end");
    world.calm = true;
    places_heal();
    while (processes_busy())
        await(work, limit_us, "a request has not ended");
    network_flush();
    rejoin(work);
    MUST(work->scope, operator_release_moves(work));
    await_settled(work, limit_us);
    replace_routers();
    for (struct process *process = processes; process; process = process->next) {
        for (probe_passed = false; process_is_live(process);) {
            if (process->router && is_marooned(process->router, work->router))
                break;
            if (process->router)
                process_visit(work->task, process, probe);
            if (probe_passed)
                break;
            await(work, limit_us, "a router does not serve");
        }
    }
    await_settled(work, limit_us);
}

void scenario_tell(struct work *observer)
{
    world.climate = roll_climate();
    routers_wanted = 2 + roll(2);
    features = (struct features){one_in(3), one_in(3), one_in(4), one_in(8)};
    apply_focus();
    registers_reset();
    found_cluster(observer);
    storm(observer->task);
    heal(observer);
    audit_rows(observer);
    follower_check(observer);
    if (features.transactions)
        bank_check(observer);
    registers_check();
}
