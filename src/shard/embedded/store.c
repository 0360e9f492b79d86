/* Which thread runs each call.
 *
 * A read runs at once on its loop. If it would block, it starts again on a reading thread.
 * Writes wait for their loop's edge, then go as one batch to the writing thread. That thread takes
 * all the batches that came during its last sync, and sends each back in one message.
 */
#include "shard/embedded/store.h"

#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "shard/embedded/group.h"
#include "shard/embedded/handle.h"
#include "shard/embedded/reads.h"
#include "shard/embedded/snapshots.h"

enum {
    GATHERING_CALLS_MIN = 8,
    GATHERING_US_PER_CALL = 15,
    GATHERING_US_MAX = 500,
};

struct store {
    struct engine *engine;
    pthread_mutex_t lock; /* for `ports`, and for writes that do not block */
    struct port *ports;
    struct workers readers;
    struct workers writer;
};

/* What one loop's handles share, so that writes to all the shards leave together. */
struct port {
    struct store *store;
    struct loop *loop;
    struct port *next;
    size_t handle_count;
    struct message edge;
    struct shard_call *first;
    struct shard_call *last;
};

/* Lives in its first call's scope. */
struct batch {
    struct message message;
    struct port *port;
    struct shard_call *first;
    struct shard_call *last;
};

/* A call that waits for its shard's identity to be read from the disk. */
struct admission {
    struct message message;
    struct shard_call *call;
    struct handle *handle;
    struct row identity;
    enum status status;
};

static struct store *store_of(const struct shard_call *call)
{
    return handle_of(call)->port->store;
}

static void end_batch(struct message *message)
{
    struct batch *batch = CONTAINER_OF(message, struct batch, message);
    for (struct shard_call *call = batch->first; call; call = call->next)
        shard_call_end(call, call->status);
}

/* A sync costs as much CPU as several requests. So while many clients write, the writer lets the
 * next group gather, for less time than their requests take to serve. A few never wait. */
static void let_writes_gather(size_t last_group_size)
{
    if (last_group_size >= GATHERING_CALLS_MIN)
        usleep((useconds_t)LEAST(last_group_size * GATHERING_US_PER_CALL, GATHERING_US_MAX));
}

static void write_batches(struct message *message)
{
    struct batch *oldest = CONTAINER_OF(message, struct batch, message);
    struct store *store = oldest->port->store;
    message->next = workers_take_all(&store->writer);
    for (struct message *at = message; at->next; at = at->next)
        CONTAINER_OF(at, struct batch, message)->last->next =
            CONTAINER_OF(at->next, struct batch, message)->first;

    group_write(store->engine, oldest->first);
    size_t call_count = 0;
    for (const struct shard_call *call = oldest->first; call; call = call->next)
        call_count++;

    for (struct message *next; message; message = next) {
        next = message->next;
        struct batch *batch = CONTAINER_OF(message, struct batch, message);
        batch->last->next = NULL;
        message->deliver = end_batch;
        loop_post(batch->port->loop, message);
    }
    let_writes_gather(call_count);
}

static void send_batch(struct message *edge)
{
    struct port *port = CONTAINER_OF(edge, struct port, edge);
    struct batch *batch = arena_alloc(&port->first->scope->arena, sizeof *batch);
    *batch = (struct batch){{.deliver = write_batches}, port, port->first, port->last};
    port->first = NULL;
    workers_send(&port->store->writer, &batch->message);
}

static void start_write(struct shard_call *call)
{
    struct port *port = handle_of(call)->port;
    call->next = NULL;
    if (!port->store->engine->writes_block) {
        pthread_mutex_lock(&port->store->lock);
        group_write(port->store->engine, call);
        pthread_mutex_unlock(&port->store->lock);
        shard_call_end(call, call->status);
        return;
    }
    if (port->first) {
        port->last->next = call;
    } else {
        port->first = call;
        loop_at_edge(port->loop, &port->edge);
    }
    port->last = call;
}

static void read_from_disk(struct message *message)
{
    struct shard_call *call = CONTAINER_OF(message, struct shard_call, ending);
    shard_call_post(call, read_call(store_of(call)->engine, call, true));
}

static void start_read(struct shard_call *call)
{
    enum status status = read_call(store_of(call)->engine, call, false);
    if (status != ST_WOULD_BLOCK) {
        shard_call_end(call, status);
        return;
    }
    call->ending.deliver = read_from_disk;
    workers_send(&store_of(call)->readers, &call->ending);
}

static void submit(struct shard *shard, struct shard_call *call);

/* On the call's loop. Another call may have had the shard admitted meanwhile. */
static void ask_guard(struct message *message)
{
    struct admission *admission = CONTAINER_OF(message, struct admission, message);
    struct shard_call *call = admission->call;
    struct shard_guard *guard = admission->handle->guard;
    if (admission->status != ST_OK) {
        shard_call_end(call, admission->status);
    } else if (guard && guard->admit(guard, call->scope, admission->identity.value) != ST_OK) {
        shard_call_end(call, ST_UNAVAILABLE);
    } else {
        admission->handle->guard = NULL;
        submit(call->shard, call);
    }
}

static void find_identity(struct admission *admission, bool may_block)
{
    admission->status = read_identity(store_of(admission->call)->engine, admission->call->scope,
                                      admission->handle->id, may_block, &admission->identity);
}

static void find_identity_on_disk(struct message *message)
{
    struct admission *admission = CONTAINER_OF(message, struct admission, message);
    find_identity(admission, true);
    message->deliver = ask_guard;
    loop_post(admission->handle->port->loop, message);
}

static void start_admission(struct shard_call *call, struct handle *handle)
{
    struct admission *admission = arena_alloc(&call->scope->arena, sizeof *admission);
    *admission =
        (struct admission){{.deliver = find_identity_on_disk}, call, handle, .status = ST_OK};
    find_identity(admission, false);
    if (admission->status == ST_WOULD_BLOCK)
        workers_send(&store_of(call)->readers, &admission->message);
    else
        ask_guard(&admission->message);
}

/* A shard of the call's that has not been admitted yet, or NULL. */
static struct handle *find_guarded(const struct shard_call *call)
{
    if (handle_of(call)->guard)
        return handle_of(call);
    for (size_t i = 0; call->kind == SHARD_COMMIT && i < call->commit.count; i++) {
        struct handle *handle = handle_of_change(call, &call->commit.changes[i]);
        assert(handle->port == handle_of(call)->port);
        if (handle->guard)
            return handle;
    }
    return NULL;
}

static void submit(struct shard *shard, struct shard_call *call)
{
    call->shard = shard;
    struct handle *guarded = find_guarded(call);
    if (guarded)
        start_admission(call, guarded);
    else if (call->kind == SHARD_GET || call->kind == SHARD_SCAN)
        start_read(call);
    else
        start_write(call);
}

static struct port **find_port(struct store *store, const struct loop *loop)
{
    struct port **link = &store->ports;
    while (*link && (*link)->loop != loop)
        link = &(*link)->next;
    return link;
}

static void close_handle(struct shard *shard)
{
    struct handle *handle = CONTAINER_OF(shard, struct handle, shard);
    struct port *port = handle->port;
    struct store *store = port->store;
    pthread_mutex_lock(&store->lock);
    if (--port->handle_count == 0) {
        *find_port(store, port->loop) = port->next;
        free(port);
    }
    pthread_mutex_unlock(&store->lock);
    free(handle);
}

static struct snapshot *new_snapshot(struct shard *shard)
{
    struct store *store = CONTAINER_OF(shard, struct handle, shard)->port->store;
    return store_snapshot_new(store->engine, store->engine->writes_block ? &store->readers : NULL);
}

struct shard *store_shard(struct store *store, uint32_t id, struct loop *loop,
                          struct shard_guard *guard)
{
    pthread_mutex_lock(&store->lock);
    struct port **link = find_port(store, loop);
    if (!*link) {
        *link = must_malloc(sizeof **link);
        **link = (struct port){.store = store, .loop = loop, .edge.deliver = send_batch};
    }
    struct handle *handle = must_malloc(sizeof *handle);
    *handle = (struct handle){{submit, close_handle, store, new_snapshot}, id, *link, guard};
    handle->port->handle_count++;
    pthread_mutex_unlock(&store->lock);
    return &handle->shard;
}

struct store *store_new(struct engine *engine)
{
    struct store *store = must_malloc(sizeof *store);
    *store = (struct store){.engine = engine, .lock = PTHREAD_MUTEX_INITIALIZER};
    workers_init(&store->readers, "cleave-read", WORKERS_MAX);
    workers_init(&store->writer, "cleave-write", 1);
    return store;
}

bool store_is_new(const struct store *store)
{
    return store->engine->is_new;
}

enum status store_seal(struct scope *scope, struct store *store)
{
    struct engine *engine = store->engine;
    if (engine->is_new && engine->seal)
        TRY(engine->seal(engine, scope));
    engine->is_new = false;
    return ST_OK;
}

enum status store_next_shard(struct scope *scope, struct store *store, uint32_t after,
                             uint32_t *out)
{
    for (struct row identity;; after = *out) {
        TRY(read_next_shard(store->engine, scope, after, out));
        if (*out == 0)
            return ST_OK;
        TRY(read_identity(store->engine, scope, *out, true, &identity));
        if (identity.version != VERSION_ABSENT)
            return ST_OK;
    }
}

void store_close(struct store *store)
{
    assert(!store->ports);
    workers_destroy(&store->readers);
    workers_destroy(&store->writer);
    store->engine->close(store->engine);
    pthread_mutex_destroy(&store->lock);
    free(store);
}
