#include "cli/bench/driver.h"

#include <assert.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define NS_PER_SECOND UINT64_C(1000000000)

enum {
    WATCHDOG_MS = 250
};

static const int stop_signals[] = {SIGINT, SIGTERM};

struct worker {
    struct http_client http;
    struct driver *driver;
    struct bench_operation *operation;
    bool busy;
    uint64_t due_ns, deadline_ns;
};

struct driver {
    const struct bench_plan *plan;
    const struct bench_target *target;
    const struct bench_workload *workload;
    struct bench_run *run;
    struct tally *tally;
    struct bench_ending ending;

    struct worker *workers;
    struct worker **resting; /* a ring, so that a low rate still uses every connection */
    size_t first_resting, resting_count;
    size_t busy_count;
    bool started, stopping;
    uint64_t begun;

    uv_loop_t loop;
    uv_timer_t watchdog;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    int alarm; /* a timerfd: libuv's timers would add up to a millisecond to each latency */
    uv_poll_t alarm_poll;
};

static void occupy(struct worker *worker, uint64_t now_ns)
{
    worker->busy = true;
    worker->deadline_ns = now_ns + worker->driver->plan->timeout_seconds * NS_PER_SECOND;
    worker->driver->busy_count++;
}

static void release(struct worker *worker)
{
    struct driver *driver = worker->driver;
    worker->busy = false;
    driver->busy_count--;
    driver->resting[(driver->first_resting + driver->resting_count++) % driver->plan->connections] =
        worker;
}

static void count_error(struct worker *worker, const char *why, bool ends_run)
{
    tally_error(worker->driver->tally, why);
    worker->driver->stopping |= ends_run;
    release(worker);
}

static void start_exchange(struct worker *worker)
{
    if (!http_client_start(&worker->http))
        count_error(worker, worker->http.error, true);
}

static void send_request(struct worker *worker)
{
    struct bench_operation *operation = worker->operation;
    request_signer_write(worker->driver->target->signer, &worker->http.origin->endpoint,
                         operation->action, buffer_bytes(&operation->body), &worker->http.request);
    operation->action = NULL;
    start_exchange(worker);
}

/* A worker for which no work is left is not heard of again. */
static void begin_operation(struct driver *driver, uint64_t due_ns, uint64_t now_ns)
{
    struct worker *worker = driver->resting[driver->first_resting];
    driver->first_resting = (driver->first_resting + 1) % driver->plan->connections;
    driver->resting_count--;

    const struct bench_workload *workload = driver->workload;
    struct bench_operation *operation = worker->operation;
    bool other = random_below(&driver->run->random, 100) < workload->other_percent;
    operation->kind = other ? workload->other : workload->usual;
    operation->items = 1;
    operation->kind->begin(operation);
    if (!operation->action)
        return;
    driver->begun++;
    worker->due_ns = due_ns;
    occupy(worker, now_ns);
    send_request(worker);
}

static bool reached_limit(const struct driver *driver, uint64_t time_ns)
{
    const struct bench_plan *plan = driver->plan;
    if (driver->workload->once_through)
        return false;
    return (plan->operations && driver->begun >= plan->operations) ||
           (plan->seconds && time_ns - driver->tally->started_ns >= plan->seconds * NS_PER_SECOND);
}

static uint64_t next_due_ns(const struct driver *driver, uint64_t now_ns)
{
    if (!driver->plan->rate)
        return now_ns;
    return driver->tally->started_ns +
           (uint64_t)((__uint128_t)driver->begun * NS_PER_SECOND / driver->plan->rate);
}

static void set_alarm(struct driver *driver, uint64_t time_ns)
{
    struct itimerspec when = {
        .it_value = {(time_t)(time_ns / NS_PER_SECOND), (long)(time_ns % NS_PER_SECOND)}};
    timerfd_settime(driver->alarm, TFD_TIMER_ABSTIME, &when, NULL);
}

/* Follows every event: begins what is due, and ends the run when nothing is left. */
static void advance(struct driver *driver)
{
    if (!driver->started) {
        if (driver->busy_count)
            return;
        driver->started = true;
        tally_start(driver->tally);
    }
    while (driver->resting_count && !driver->stopping) {
        uint64_t now_ns = tally_now_ns(), due_ns = next_due_ns(driver, now_ns);
        if (reached_limit(driver, now_ns)) {
            driver->stopping = true;
        } else if (due_ns > now_ns) {
            set_alarm(driver, due_ns);
            return;
        } else {
            begin_operation(driver, due_ns, now_ns);
        }
    }
    if (!driver->busy_count)
        uv_stop(&driver->loop);
}

static enum status check_answer(struct scope *scope, struct worker *worker)
{
    const struct reply_reader *answer = &worker->http.reply;
    struct bench_operation *operation = worker->operation;
    if (answer->status != 200)
        return client_explain_refusal(scope, answer->status, answer->body);
    const struct json *reply;
    if (json_parse(scope, answer->body, &reply) != ST_OK || reply->type != JSON_OBJECT)
        return fail(scope, ST_UNAVAILABLE, "the answer is not a JSON object");
    return operation->kind->check ? operation->kind->check(scope, operation, reply) : ST_OK;
}

static void take_answer(struct worker *worker)
{
    struct driver *driver = worker->driver;
    uint64_t now_ns = tally_now_ns();
    struct scope scope = {0};
    enum status status = check_answer(&scope, worker);
    if (status != ST_OK) {
        driver->ending.wrong_items |= status == ST_DAMAGED;
        count_error(worker, scope.error, false);
    } else if (worker->operation->action) {
        send_request(worker);
    } else {
        tally_success(driver->tally, worker->due_ns, now_ns, worker->operation->items);
        release(worker);
    }
    arena_free(&scope.arena);
}

static void on_outcome(struct http_client *http, enum http_outcome outcome)
{
    struct worker *worker = CONTAINER_OF(http, struct worker, http);
    if (outcome == HTTP_ANSWERED)
        take_answer(worker);
    else if (outcome == HTTP_CONNECTED)
        release(worker);
    else
        count_error(worker, http->error, outcome == HTTP_UNREACHABLE);
    advance(worker->driver);
}

static void on_alarm(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct driver *driver = poll->loop->data;
    set_alarm(driver, 0);
    advance(driver);
}

static void abandon_overdue(struct driver *driver, uint64_t time_ns, const char *why)
{
    for (size_t i = 0; i < driver->plan->connections; i++) {
        struct worker *worker = &driver->workers[i];
        if (worker->busy && worker->deadline_ns <= time_ns) {
            http_client_close(&worker->http);
            count_error(worker, why, true);
        }
    }
}

static void on_watchdog(uv_timer_t *timer)
{
    struct driver *driver = timer->loop->data;
    abandon_overdue(driver, tally_now_ns(), "no answer came within --timeout");
    advance(driver);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    struct driver *driver = handle->loop->data;
    if (driver->ending.interrupted)
        abandon_overdue(driver, UINT64_MAX, "interrupted while waiting for an answer");
    driver->ending.interrupted = driver->stopping = true;
    advance(driver);
}

static void open_loop(struct driver *driver)
{
    int failure = uv_loop_init(&driver->loop);
    driver->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    assert(!failure && driver->alarm >= 0);
    driver->loop.data = driver;
    uv_poll_init(&driver->loop, &driver->alarm_poll, driver->alarm);
    uv_poll_start(&driver->alarm_poll, UV_READABLE, on_alarm);
    uv_timer_init(&driver->loop, &driver->watchdog);
    uv_timer_start(&driver->watchdog, on_watchdog, WATCHDOG_MS, WATCHDOG_MS);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(&driver->loop, &driver->signals[i]);
        uv_signal_start(&driver->signals[i], on_signal, stop_signals[i]);
    }
}

static void close_loop(struct driver *driver)
{
    for (size_t i = 0; i < driver->plan->connections; i++)
        http_client_close(&driver->workers[i].http);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&driver->signals[i], NULL);
    uv_close((uv_handle_t *)&driver->watchdog, NULL);
    uv_close((uv_handle_t *)&driver->alarm_poll, NULL);
    uv_run(&driver->loop, UV_RUN_DEFAULT);
    uv_loop_close(&driver->loop);
    close(driver->alarm);
}

static void connect_workers(struct arena *arena, struct driver *driver)
{
    size_t count = driver->plan->connections;
    driver->workers = ARENA_NEW(arena, struct worker, count);
    driver->resting = ARENA_NEW(arena, struct worker *, count);
    driver->run->operations = ARENA_NEW(arena, struct bench_operation, count);
    for (size_t i = 0; i < count; i++) {
        struct worker *worker = &driver->workers[i];
        worker->driver = driver;
        worker->operation = &driver->run->operations[i];
        worker->operation->run = driver->run;
        worker->operation->body.arena = worker->operation->position.arena = arena;
        worker->http = (struct http_client){
            .loop = &driver->loop,
            .origin = &driver->target->origins[i % driver->target->origin_count],
            .on_outcome = on_outcome,
            .request.arena = arena,
            .input.arena = arena,
        };
        occupy(worker, tally_now_ns());
        start_exchange(worker);
    }
}

struct bench_ending bench_drive(struct arena *arena, const struct bench_target *target,
                                const struct bench_workload *workload, struct bench_run *run,
                                struct tally *tally)
{
    struct driver driver = {
        .plan = run->plan, .target = target, .workload = workload, .run = run, .tally = tally};
    open_loop(&driver);
    connect_workers(arena, &driver);
    advance(&driver);
    uv_run(&driver.loop, UV_RUN_DEFAULT);
    tally_stop(tally);
    close_loop(&driver);
    return driver.ending;
}
