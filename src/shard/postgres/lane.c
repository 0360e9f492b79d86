#include "shard/postgres/lane.h"

#include <assert.h>

#include "runtime/event_loop.h"

#define BACKOFF_MIN_US (10 * MILLISECOND_US)
#define BACKOFF_MAX_US (500 * MILLISECOND_US)

/* How long a batch whose calls have all expired may hold its lane. Longer than lock_timeout. */
#define PATIENCE_US (3 * SECOND_US)

/* A server that has answered nothing for this long counts as failed. */
#define SILENCE_US SECOND_US

enum {
    /* More calls than this do not wait for a failed server: other shards need their tasks. */
    WAITING_IN_VAIN_MAX = 64,
    /* How far a batch looks past calls that must go later. */
    PASSED_OVER_MAX = 256
};

static void enqueue(struct call_queue *queue, struct shard_call *call)
{
    call->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = call;
    queue->last = call;
    queue->count++;
}

static struct shard_call *dequeue(struct call_queue *queue)
{
    struct shard_call *call = queue->first;
    queue->first = call->next;
    queue->count--;
    return call;
}

static void end_with_reason(struct shard_call *call, enum status status, const char *reason)
{
    shard_call_end(call, fail(call->scope, status, "%s", reason));
}

static const char *why_unanswered(const struct lane *lane)
{
    if (lane->failed_dial)
        return lane->failed_dial->scope.error;
    return lane->link ? "PostgreSQL did not answer in time"
                      : "PostgreSQL could not be reached in time";
}

static void keep_failed_dial(struct lane *lane, struct dial *dial)
{
    if (lane->failed_dial)
        dial_free(lane->failed_dial);
    lane->failed_dial = dial;
}

static void expire_by(struct lane *lane, uint64_t due_us)
{
    if (due_us != NEVER_US && (!lane->expiry.slot || due_us < lane->expiry.due_us))
        timer_start(lane->database->loop, &lane->expiry, due_us);
}

static void schedule_departure(struct lane *lane)
{
    bool has_calls = lane->waiting.first || lane->repeats.first;
    if (has_calls && !lane->departure_due && lane->batch.count == 0) {
        lane->departure_due = true;
        loop_at_edge(lane->database->loop, &lane->departure);
    }
}

static void shed_if_in_vain(struct lane *lane)
{
    if (lane->waiting.count <= WAITING_IN_VAIN_MAX)
        return;
    bool is_down = !lane->link && lane->backoff_us > BACKOFF_MIN_US;
    if (!is_down && loop_now_us(lane->database->loop) < lane->silent_since_us + SILENCE_US) {
        expire_by(lane, lane->silent_since_us + SILENCE_US);
        return;
    }
    while (lane->waiting.count > WAITING_IN_VAIN_MAX)
        end_with_reason(dequeue(&lane->waiting), ST_UNAVAILABLE, why_unanswered(lane));
}

void lane_submit(struct lane *lane, struct shard_call *call)
{
    if (!lane->waiting.first && !lane->repeats.first && lane->batch.count == 0)
        lane->silent_since_us = loop_now_us(lane->database->loop);
    enqueue(&lane->waiting, call);
    expire_by(lane, call->deadline_us);
    shed_if_in_vain(lane);
    schedule_departure(lane);
}

void lane_take(struct lane *lane, enum boarding (*judge)(struct lane *, struct shard_call *))
{
    struct batch *batch = &lane->batch;
    struct call_queue *queue = batch->is_repeat ? &lane->repeats : &lane->waiting;
    struct call_queue passed = {0};
    while (queue->first && batch->count < BATCH_CALLS_MAX && passed.count < PASSED_OVER_MAX) {
        enum boarding boarding = judge(lane, queue->first);
        if (boarding == BOARD_NO_MORE)
            break;
        if (boarding == BOARD)
            batch->calls[batch->count++] = dequeue(queue);
        else
            enqueue(&passed, dequeue(queue));
    }
    assert(batch->count > 0);
    if (passed.first) {
        passed.last->next = queue->first;
        *queue = (struct call_queue){passed.first, queue->first ? queue->last : passed.last,
                                     passed.count + queue->count};
    }
}

static struct shard_call *take_out(struct lane *lane, size_t index)
{
    struct shard_call *call = lane->batch.calls[index];
    lane->batch.calls[index] = NULL;
    return call;
}

void lane_end(struct lane *lane, size_t index, enum status status)
{
    shard_call_end(take_out(lane, index), status);
}

void lane_refuse(struct lane *lane, size_t index, struct fence fence)
{
    struct shard_call *call = lane->batch.calls[index];
    call->refusal = (struct fence){fence.stamp, arena_copy(&call->scope->arena, fence.payload)};
    lane_end(lane, index, ST_STALE_MAP);
}

void lane_put_back(struct lane *lane, size_t index)
{
    enqueue(&lane->repeats, take_out(lane, index));
}

static void forget_batch(struct lane *lane)
{
    for (size_t i = 0; i < lane->batch.count; i++)
        assert(!lane->batch.calls[i]);
    lane->batch.count = 0;
    arena_free(&lane->batch.arena);
    schedule_departure(lane);
}

static void hang_up(struct lane *lane)
{
    if (lane->link)
        link_close(lane->link);
    lane->link = NULL;
}

static void back_off(struct lane *lane)
{
    struct loop *loop = lane->database->loop;
    lane->backoff_us = lane->backoff_us ? 2 * lane->backoff_us : BACKOFF_MIN_US;
    if (lane->backoff_us > BACKOFF_MAX_US)
        lane->backoff_us = BACKOFF_MAX_US;
    uint64_t jitter_us = loop_random(loop) % (lane->backoff_us / 2);
    timer_start(loop, &lane->backoff, loop_now_us(loop) + lane->backoff_us - jitter_us);
}

static void on_backoff_end(struct timer *timer)
{
    schedule_departure(CONTAINER_OF(timer, struct lane, backoff));
}

static void suspect_all_sessions(struct database *database)
{
    for (size_t i = 0; i < LANE_COUNT; i++)
        database->lanes[i].session_is_suspect = true;
}

static bool says(const PGresult *error, int field, const char *text)
{
    const char *value = PQresultErrorField(error, field);
    return value && strstr(value, text);
}

static void on_failure(struct link_listener *listener, const char *reason, const PGresult *error)
{
    struct lane *lane = CONTAINER_OF(listener, struct lane, listener);
    bool writes = lane->traffic->writes;
    bool may_have_committed = writes && !says(error, PG_DIAG_CONTEXT, SQL_ATTEMPT_PREFIX);
    bool may_repeat = !writes && !says(error, PG_DIAG_SEVERITY_NONLOCALIZED, "ERROR");
    if (may_have_committed && lane->batch.count > 0)
        suspect_all_sessions(lane->database);
    for (size_t i = 0; i < lane->batch.count; i++) {
        if (!lane->batch.calls[i])
            continue;
        if (may_repeat)
            lane_put_back(lane, i);
        else
            end_with_reason(take_out(lane, i), may_have_committed ? ST_UNKNOWN : ST_UNAVAILABLE,
                            reason);
    }
    hang_up(lane);
    back_off(lane);
    forget_batch(lane);
}

static void on_result(struct link_listener *listener, PGresult *result)
{
    struct lane *lane = CONTAINER_OF(listener, struct lane, listener);
    /* A wait for a synchronous standby that is cancelled ends in success, with only a warning. */
    if (lane->traffic->writes && link_warning(lane->link)) {
        PQclear(result);
        on_failure(listener, link_warning(lane->link), NULL);
        return;
    }
    lane->traffic->receive(lane, result);
}

static void on_pipeline_end(struct link_listener *listener)
{
    struct lane *lane = CONTAINER_OF(listener, struct lane, listener);
    lane->backoff_us = 0;
    lane->silent_since_us = loop_now_us(lane->database->loop);
    forget_batch(lane);
}

/* Ends the calls that are due by `time_us`. */
static void end_queued(struct lane *lane, uint64_t time_us, const char *reason)
{
    struct call_queue *queues[] = {&lane->repeats, &lane->waiting};
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        for (size_t left = queues[i]->count; left > 0; left--) {
            struct shard_call *call = dequeue(queues[i]);
            if (call->deadline_us <= time_us) {
                end_with_reason(call, ST_UNAVAILABLE, reason);
            } else {
                enqueue(queues[i], call);
                expire_by(lane, call->deadline_us);
            }
        }
    }
}

static void on_expiry(struct timer *timer)
{
    struct lane *lane = CONTAINER_OF(timer, struct lane, expiry);
    uint64_t now_us = loop_now_us(lane->database->loop);
    end_queued(lane, now_us, why_unanswered(lane));
    shed_if_in_vain(lane);

    bool is_awaited = false;
    for (size_t i = 0; i < lane->batch.count; i++) {
        struct shard_call *call = lane->batch.calls[i];
        if (call && call->deadline_us <= now_us) {
            end_with_reason(take_out(lane, i), lane->traffic->writes ? ST_UNKNOWN : ST_UNAVAILABLE,
                            why_unanswered(lane));
        } else if (call) {
            is_awaited = true;
            expire_by(lane, call->deadline_us);
        }
    }
    if (lane->batch.count == 0 || is_awaited)
        return;
    if (now_us < lane->batch.sent_us + PATIENCE_US) {
        expire_by(lane, lane->batch.sent_us + PATIENCE_US);
        return;
    }
    /* No other session is suspect: a commit that still waits for its standby is hidden. */
    hang_up(lane);
    back_off(lane);
    forget_batch(lane);
}

static enum status adopt_session(struct lane *lane, struct dial *dial)
{
    struct database *database = lane->database;
    TRY(dial->status);
    if (database->guard)
        TRY(database->guard->admit(database->guard, &dial->scope, dial->session.identity));
    lane->link =
        link_open(event_loop_uv(database->loop), dial->session.connection, &lane->listener);
    dial->session.connection = NULL;
    if (!lane->link)
        return fail(&dial->scope, ST_UNAVAILABLE, "too many open files to reach PostgreSQL");

    lane->server_started = dial->session.server_started;
    for (struct lane *other = database->lanes; other < database->lanes + LANE_COUNT; other++) {
        if (other->link && other->server_started != lane->server_started)
            other->session_is_suspect = true;
    }
    return ST_OK;
}

void lane_check_dial(struct lane *lane)
{
    if (!lane->dial || !dial_has_ended(lane->dial))
        return;
    if (adopt_session(lane, lane->dial) == ST_OK) {
        keep_failed_dial(lane, NULL);
        dial_free(lane->dial);
        schedule_departure(lane);
    } else {
        PQfinish(lane->dial->session.connection);
        lane->dial->session.connection = NULL;
        keep_failed_dial(lane, lane->dial);
        end_queued(lane, NEVER_US, why_unanswered(lane));
        back_off(lane);
    }
    lane->dial = NULL;
}

static void start_dial(struct lane *lane)
{
    struct database *database = lane->database;
    struct session_request request = {database->url, database->may_create, lane->traffic->writes};
    lane->session_is_suspect = false;
    lane->dial = dial_start(&request, &database->dial_bell);
}

static void depart(struct message *message)
{
    struct lane *lane = CONTAINER_OF(message, struct lane, departure);
    lane->departure_due = false;
    if (!lane->waiting.first && !lane->repeats.first)
        return;
    if (lane->session_is_suspect)
        hang_up(lane);
    if (lane->link) {
        lane->batch.is_repeat = lane->repeats.first;
        lane->batch.sent_us = loop_now_us(lane->database->loop);
        lane->traffic->send(lane);
        link_flush(lane->link);
    } else if (!lane->dial && !lane->backoff.slot) {
        start_dial(lane);
    }
}

void lane_init(struct lane *lane, struct database *database, const struct traffic *traffic)
{
    *lane = (struct lane){
        .traffic = traffic,
        .database = database,
        .departure.deliver = depart,
        .expiry.fire = on_expiry,
        .listener = {on_result, on_pipeline_end, on_failure},
        .backoff.fire = on_backoff_end,
    };
}

void lane_close(struct lane *lane)
{
    assert(!lane->waiting.first && !lane->repeats.first);
    hang_up(lane);
    forget_batch(lane);
    if (lane->dial)
        dial_free(lane->dial);
    keep_failed_dial(lane, NULL);
    timer_stop(lane->database->loop, &lane->expiry);
    timer_stop(lane->database->loop, &lane->backoff);
}
