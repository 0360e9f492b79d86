#include "world/network.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "router/catalog/table_row.h"
#include "world/place.h"

#define DELAY_MAX_US (3 * SECOND_US)

enum {
    FENCE_TRIPS_MAX = 60
};

struct traffic traffic;

struct connection {
    struct shard shard;
    struct process *process; /* NULL for a direct one */
    struct place *place;
    struct shard_guard *guard;
    uint64_t admitted; /* one more than the place's generation when the guard last let it in */
};

/* A call on its way there or back. It lives in the call's scope. */
struct trip {
    struct timer timer;
    struct shard_call *call;
    struct connection *connection;
    uint64_t deadline_us; /* on the world's clock */
    enum status status;
};

/* A copy of a write that will reach its shard after its sender has stopped waiting. */
struct straggler {
    struct timer timer;
    struct scope scope;
    struct place *place;
    struct shard *shard;
    struct shard_call call;
    struct straggler *next;
};

static struct straggler *stragglers;

static struct connection *connection_of(struct shard *shard)
{
    return CONTAINER_OF(shard, struct connection, shard);
}

static bool writes(const struct shard_call *call)
{
    return call->kind != SHARD_GET && call->kind != SHARD_SCAN;
}

static bool befalls(unsigned rate)
{
    return !world.calm && rate > 0 && roll(1000) < rate;
}

static struct stamp stamp_of(const struct shard_call *call)
{
    return call->kind == SHARD_COMMIT ? call->commit.changes->stamp : call->stamp;
}

static void describe_row(struct buffer *out, const char *sign, const struct row *row)
{
    buffer_printf(out, " %s", sign);
    for (const char *at = row->key.data; at < row->key.data + row->key.size; at++)
        buffer_append_byte(out, *at > ' ' && *at <= '~' ? *at : '.');
    if (row->version != VERSION_ABSENT)
        buffer_printf(out, "@%04x", (unsigned)(row->version & 0xffff));
}

static void trace_call(const char *sender, const struct place *place, const struct shard_call *call)
{
    static const char *const kinds[] = {"get", "scan", "commit", "fence", "drop"};
    static const char *const signs[] = {"?", "+", "-"};
    struct stamp stamp = stamp_of(call);
    struct buffer rows = {.arena = &call->scope->arena};
    for (size_t i = 0; call->kind == SHARD_GET && i < call->get.count; i++)
        describe_row(&rows, "", &call->get.rows[i]);
    for (size_t i = 0; call->kind == SHARD_SCAN && call->scan.rows && i < call->scan.count; i++)
        describe_row(&rows, "", &call->scan.rows[i]);
    for (size_t i = 0; call->kind == SHARD_COMMIT && i < call->commit.count; i++)
        describe_row(&rows, signs[call->commit.changes[i].action], &call->commit.changes[i].row);
    world_print("  %s > %s %s %s %" PRIu64 " v%" PRIu64 "%s%s", sender, place->site.name,
                kinds[call->kind], stamp.table >= CATALOG_TABLE_BASE ? "catalog" : "table",
                stamp.table % CATALOG_TABLE_BASE, stamp.map_version, buffer_text(&rows),
                call->status == ST_OK         ? ""
                : call->status == ST_CONFLICT ? ": conflict"
                                              : ": refused");
}

static uint64_t size_of_rows(const struct shard_call *call)
{
    uint64_t size = call->kind == SHARD_SCAN ? call->scan.size : 0;
    for (size_t i = 0; call->kind == SHARD_GET && i < call->get.count; i++)
        size += call->get.rows[i].value.size;
    for (size_t i = 0; call->kind == SHARD_COMMIT && i < call->commit.count; i++)
        size += call->commit.changes[i].row.value.size;
    return size;
}

static void count_call(const struct shard_call *call)
{
    traffic.calls++;
    if (stamp_of(call).table >= CATALOG_TABLE_BASE) {
        traffic.catalog_calls++;
        traffic.catalog_bytes += size_of_rows(call);
    } else if (call->status == ST_STALE_MAP) {
        traffic.refusals++;
        traffic.refusal_bytes += call->refusal.payload.size;
    } else if (call->kind == SHARD_FENCE) {
        traffic.fence_bytes += call->fence_payload.size;
    } else if (call->status == ST_OK && call->kind == SHARD_COMMIT && call->commit.bulk &&
               call->commit.changes->action == CHANGE_PUT) {
        traffic.rows_copied += call->commit.count - 1;
    }
}

static enum status execute(const char *sender, struct place *place, struct shard *shard,
                           struct shard_call *call)
{
    enum status status = place_execute(shard, call);
    world_digest(stamp_of(call).map_version << 16 | call->kind << 8 | status);
    if (world.tracing)
        trace_call(sender, place, call);
    if (status == ST_OK && writes(call))
        place_observe(place, call);
    return status;
}

/* The call as the store must see it. With `keeps`, it borrows nothing from the sender. */
static struct shard_call copy_call(const struct shard_call *call, struct scope *scope, bool keeps)
{
    struct shard_call copy = *call;
    copy.scope = scope;
    if (keeps && call->kind == SHARD_FENCE)
        copy.fence_payload = arena_copy(&scope->arena, call->fence_payload);
    if (call->kind != SHARD_COMMIT)
        return copy;
    struct change *changes = ARENA_NEW(&scope->arena, struct change, call->commit.count);
    for (size_t i = 0; i < call->commit.count; i++) {
        changes[i] = call->commit.changes[i];
        if (changes[i].sibling)
            changes[i].sibling = connection_of(changes[i].sibling)->place->data;
        if (keeps) {
            changes[i].row.key = arena_copy(&scope->arena, changes[i].row.key);
            changes[i].row.value = arena_copy(&scope->arena, changes[i].row.value);
        }
    }
    copy.commit.changes = changes;
    return copy;
}

static void land(struct timer *timer)
{
    struct straggler *straggler = CONTAINER_OF(timer, struct straggler, timer), **link;
    for (link = &stragglers; *link != straggler; link = &(*link)->next)
        continue;
    *link = straggler->next;
    timer_stop(world.loop, timer);
    /* The machine may have been wiped since. */
    if (straggler->shard == straggler->place->data)
        traffic.late_writes +=
            execute("late", straggler->place, straggler->shard, &straggler->call) == ST_OK;
    arena_free(&straggler->scope.arena);
    free(straggler);
}

static void straggle(struct place *place, const struct shard_call *call)
{
    struct straggler *straggler = must_malloc(sizeof *straggler);
    *straggler = (struct straggler){
        .timer.fire = land, .place = place, .shard = place->serving, .next = stragglers};
    straggler->call = copy_call(call, &straggler->scope, true);
    stragglers = straggler;
    timer_start(world.loop, &straggler->timer,
                world.now_us + roll_scale(world.climate.latency_us, DELAY_MAX_US));
}

/* A late write does most harm just after another write to the same row. */
static void ambush(const struct place *place, const struct shard_call *call)
{
    if (call->kind != SHARD_COMMIT)
        return;
    for (struct straggler *at = stragglers; at; at = at->next) {
        if (at->place != place || at->call.kind != SHARD_COMMIT)
            continue;
        for (size_t i = 0; i < at->call.commit.count; i++) {
            if (bytes_equal(at->call.commit.changes[i].row.key, call->commit.changes->row.key) &&
                one_in(2))
                timer_start(world.loop, &at->timer, world.now_us);
        }
    }
}

void network_flush(void)
{
    while (stragglers)
        land(&stragglers->timer);
}

/* No connection repeats a call, and a client's unconditional write could not bear it. Everything
 * else is meant to. */
static bool may_duplicate(const struct shard_call *call)
{
    if (call->kind != SHARD_COMMIT || call->commit.bulk ||
        stamp_of(call).table >= CATALOG_TABLE_BASE)
        return true;
    const struct change *first = call->commit.changes;
    return first->action != CHANGE_CHECK && first->expected != VERSION_ANY &&
           first->expected != VERSION_ABSENT;
}

static enum status admit(struct connection *connection, struct scope *scope)
{
    struct place *place = connection->place;
    if (!connection->guard || connection->admitted == place->generation + 1)
        return ST_OK;
    struct row identity = {.key = SHARD_IDENTITY_KEY};
    struct shard_call read = {.scope = scope, .kind = SHARD_GET, .get = {&identity, 1}};
    MUST(scope, place_execute(place->serving, &read));
    if (connection->guard->admit(connection->guard, scope, identity.value) != ST_OK)
        return ST_UNAVAILABLE;
    connection->admitted = place->generation + 1;
    return ST_OK;
}

static enum status serve(const char *sender, struct place *place, struct shard_call *call)
{
    struct shard_call copy = copy_call(call, call->scope, false);
    if (call->kind == SHARD_SCAN && world.climate.short_scans && !world.calm && one_in(2))
        copy.scan.row_limit = 1 + roll(LEAST(copy.scan.row_limit, 3));
    enum status status = execute(sender, place, place->serving, &copy);
    call->refusal = copy.refusal;
    if (call->kind == SHARD_SCAN)
        call->scan = copy.scan;
    else if (call->kind == SHARD_DROP)
        call->rows_remain = !world.calm && one_in(4);
    call->status = status;
    return status;
}

static void answer(struct timer *timer)
{
    struct trip *trip = CONTAINER_OF(timer, struct trip, timer);
    shard_call_end(trip->call, trip->status);
    process_stir(trip->connection->process);
}

static uint64_t roll_arrival(void)
{
    uint64_t latency_us = world.climate.latency_us;
    return world.now_us + (befalls(world.climate.slow_rate) ? roll_scale(latency_us, DELAY_MAX_US)
                                                            : 1 + roll(latency_us));
}

static void send_back(struct trip *trip, enum status status, uint64_t due_us)
{
    if (due_us > trip->deadline_us) {
        status = fail(trip->call->scope, writes(trip->call) ? ST_UNKNOWN : ST_UNAVAILABLE,
                      "it did not answer in time");
        due_us = trip->deadline_us;
    }
    trip->status = status;
    trip->timer.fire = answer;
    timer_start(world.loop, &trip->timer, due_us);
}

static bool is_step_of_move(const struct shard_call *call)
{
    if (call->kind != SHARD_COMMIT)
        return call->kind == SHARD_FENCE;
    return call->commit.bulk ||
           (stamp_of(call).table >= CATALOG_TABLE_BASE &&
            bytes_has_prefix(call->commit.changes->row.key, BYTES(TABLE_KEY_PREFIX)));
}

static enum status receive(struct trip *trip)
{
    struct shard_call *call = trip->call;
    struct place *place = trip->connection->place;
    if (place->health == PLACE_REFUSING)
        return fail(call->scope, ST_UNAVAILABLE, "it refused the connection");
    TRY(admit(trip->connection, call->scope));
    const char *sender = trip->connection->process->name;
    if (writes(call) && befalls(world.climate.loss_rate)) {
        TRACE("  %s > %s: the outcome of a write is lost", sender, place->site.name);
        if (one_in(3))
            serve(sender, place, call);
        else if (!one_in(4))
            straggle(place, call);
        return fail(call->scope, ST_UNKNOWN, "the connection was lost");
    }
    enum status status = serve(sender, place, call);
    count_call(call);
    if (status == ST_OK && writes(call)) {
        ambush(place, call);
        if (may_duplicate(call) && befalls(world.climate.duplicate_rate))
            straggle(place, call);
        if (is_step_of_move(call) && befalls(world.climate.stall_rate))
            process_depose(trip->connection->process);
    }
    return status;
}

static void arrive(struct timer *timer)
{
    struct trip *trip = CONTAINER_OF(timer, struct trip, timer);
    const struct process *process = trip->connection->process;
    const struct place *place = trip->connection->place;
    if (place->health == PLACE_SILENT ||
        (process->cut_off == place && world.now_us < process->cut_until_us && !world.calm)) {
        send_back(trip, ST_UNAVAILABLE, NEVER_US);
        return;
    }
    enum status status = receive(trip);
    send_back(trip, status, roll_arrival());
}

static void submit(struct shard *shard, struct shard_call *call)
{
    struct connection *connection = connection_of(shard);
    struct process *process = connection->process;
    if (process->crashed) {
        /* Its tasks cannot be torn down, so they get a failure that nobody retries. */
        shard_call_end(call, fail(call->scope, ST_DAMAGED, "the router has crashed"));
        return;
    }
    uint64_t now_us = loop_now_us(process->loop), arrival_us = roll_arrival();
    if (call->kind == SHARD_FENCE && world.climate.slow_fences && befalls(500))
        arrival_us += roll(FENCE_TRIPS_MAX * world.climate.latency_us);
    if (call->kind == SHARD_FENCE && call->stamp.table == world.climate.jammed_table &&
        befalls(900))
        arrival_us += roll(world.climate.storm_us);
    struct trip *trip = arena_alloc(&call->scope->arena, sizeof *trip);
    *trip =
        (struct trip){{.fire = arrive},
                      call,
                      connection,
                      .deadline_us = world.now_us + GREATEST(call->deadline_us, now_us) - now_us};
    if (arrival_us <= trip->deadline_us) {
        timer_start(world.loop, &trip->timer, arrival_us);
        return;
    }
    if (writes(call) && admit(connection, call->scope) == ST_OK)
        straggle(connection->place, call);
    send_back(trip, ST_UNAVAILABLE, NEVER_US);
}

static void submit_directly(struct shard *shard, struct shard_call *call)
{
    struct connection *connection = connection_of(shard);
    enum status status = admit(connection, call->scope);
    shard_call_end(call, status == ST_OK ? serve("sim", connection->place, call) : status);
}

static void disconnect(struct shard *shard)
{
    free(connection_of(shard));
}

static enum status connect_to(struct connector *connector, struct scope *scope, struct loop *loop,
                              const struct site *site, bool may_create, struct shard_guard *guard,
                              struct shard **out)
{
    (void)scope, (void)loop, (void)may_create;
    bool direct = connector == &direct_connector;
    struct connection *connection = must_malloc(sizeof *connection);
    *connection =
        (struct connection){{direct ? submit_directly : submit, disconnect,
                             .engine = site_is_home(site) ? &places : NULL},
                            direct ? NULL : CONTAINER_OF(connector, struct process, connector),
                            place_of(site),
                            .guard = guard};
    *out = &connection->shard;
    return ST_OK;
}

const struct connector network_connector = {connect_to};
struct connector direct_connector = {connect_to};
