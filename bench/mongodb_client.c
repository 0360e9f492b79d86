/* mongodb_client.c - `cleave bench --json` for MongoDB: the same items, options and report, through
 * MongoDB's own C driver, with a thread for each request in flight. */
#include <pthread.h>
#include <signal.h>

#include "cli/bench/tally_report.h"
#include "mongodb_operations.h"
#include "plan_options.h"

struct run {
    struct bench_plan plan;
    const char *database;
    mongoc_client_pool_t *pool;
    mongodb_operation *operation;
    atomic_uint_fast64_t cursor, begun, next_seed;
    pthread_barrier_t connected, started;
    pthread_mutex_t lock; /* of the tally */
    struct tally *tally;
};

static atomic_bool stopping;

static void stop(int signal_number)
{
    (void)signal_number;
    stopping = true;
}

static struct mongodb_worker new_worker(struct run *run, mongoc_client_t *client)
{
    struct random seeds = {run->next_seed++};
    return (struct mongodb_worker){
        .collection = mongoc_client_get_collection(client, run->database, run->plan.table),
        .dataset = &run->plan.dataset,
        .rows = run->plan.rows,
        .cursor = &run->cursor,
        .random = {random_next(&seeds)},
    };
}

static void repeat_operation(struct run *run, struct mongodb_worker *worker)
{
    uint64_t end_ns =
        run->plan.seconds ? run->tally->started_ns + run->plan.seconds * 1000000000 : UINT64_MAX;
    for (uint64_t began_ns; !stopping && (began_ns = tally_now_ns()) < end_ns;) {
        if (run->plan.operations && run->begun++ >= run->plan.operations)
            return;
        int64_t items = run->operation(worker);
        uint64_t ended_ns = tally_now_ns();
        if (items == 0)
            return;
        pthread_mutex_lock(&run->lock);
        if (items > 0) {
            tally_success(run->tally, began_ns, ended_ns, (uint64_t)items);
        } else {
            tally_error(run->tally, worker->error.message);
            stopping = true;
        }
        pthread_mutex_unlock(&run->lock);
    }
}

static void *work(void *argument)
{
    struct run *run = argument;
    mongoc_client_t *client = mongoc_client_pool_pop(run->pool);
    struct mongodb_worker worker = new_worker(run, client);
    /* Connects off the clock. A failure will show again in the first operation. */
    mongodb_read_counter(&worker);
    pthread_barrier_wait(&run->connected);
    pthread_barrier_wait(&run->started);
    repeat_operation(run, &worker);
    mongoc_collection_destroy(worker.collection);
    mongoc_client_pool_push(run->pool, client);
    return NULL;
}

static void run_workers(struct run *run)
{
    pthread_t threads[PLAN_CONNECTIONS_MAX] = {0};
    pthread_barrier_init(&run->connected, NULL, run->plan.connections + 1);
    pthread_barrier_init(&run->started, NULL, run->plan.connections + 1);
    for (size_t i = 0; i < run->plan.connections; i++) {
        if (pthread_create(&threads[i], NULL, work, run) != 0)
            exit(command_failed("cannot start a thread"));
    }
    pthread_barrier_wait(&run->connected);
    tally_start(run->tally);
    pthread_barrier_wait(&run->started);
    for (size_t i = 0; i < run->plan.connections; i++)
        pthread_join(threads[i], NULL);
    tally_stop(run->tally);
}

static enum exit_status run_workload(struct run *run, mongoc_client_t *client, const char *name)
{
    struct arena arena = {0};
    dataset_prepare(&arena, &run->plan.dataset);
    struct tally *tally = run->tally = tally_new(&arena, name, run->plan.interval_ms);
    struct mongodb_worker checker = new_worker(run, client);
    bool counts = strcmp(name, "increment") == 0;
    int64_t before = counts ? mongodb_read_counter(&checker) : 0;
    run_workers(run);
    if (counts && mongodb_read_counter(&checker) != before + (int64_t)tally->operations)
        tally_error(tally, "the counter does not match the increments");
    mongoc_collection_destroy(checker.collection);

    tally_print_json(&arena, &tally, 1);
    enum exit_status status = tally->errors ? command_failed("%s", tally->first_error) : EXIT_DONE;
    arena_free(&arena);
    return status;
}

static enum exit_status run_command(mongoc_client_t *client, const char *database, const char *text)
{
    bson_error_t error;
    bson_t *command = bson_new_from_json((const uint8_t *)text, -1, &error), reply;
    if (!command)
        return command_failed("%s", error.message);
    bool done = mongoc_client_command_simple(client, database, command, NULL, &reply, &error);
    char *json = bson_as_relaxed_extended_json(&reply, NULL);
    puts(json);
    bson_free(json);
    bson_destroy(&reply);
    bson_destroy(command);
    return done ? EXIT_DONE : command_failed("%s", error.message);
}

static const struct command usage = {
    .name = "mongodb_client",
    .summary = "Load MongoDB as `cleave bench` loads a DynamoDB endpoint",
    .arguments = "WORKLOAD|COMMAND",
    .details = "A WORKLOAD is one of `cleave bench` on plain tables. A COMMAND is a JSON object, "
               "and its reply is printed.\n",
};

int main(int argc, char **argv)
{
    const char *endpoint = "mongodb://127.0.0.1";
    struct run run = {
        .plan = PLAN_DEFAULTS,
        .database = "bench",
        .next_seed = tally_now_ns(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    struct bench_plan *plan = &run.plan;
    const struct command_option options[] = {
        {"endpoint", "URI", "the server, and the write concern", .text = &endpoint},
        {"database", "NAME", "where to work", .text = &run.database},
        PLAN_OPTIONS(plan),
        {"timeline", "MS", "report each interval", .number = &plan->interval_ms, .max = 3600000},
        {0},
    };
    if (command_parse(&usage, options, argc, argv) != argc - 1)
        return command_misused(&usage, "give one workload or command");
    const char *job = argv[argc - 1];
    run.operation = mongodb_find_operation(job);

    mongoc_init();
    mongoc_uri_t *uri = mongoc_uri_new(endpoint);
    if (!uri)
        return command_misused(&usage, "'%s' is not a MongoDB URI", endpoint);
    run.pool = mongoc_client_pool_new(uri);
    mongoc_client_pool_max_size(run.pool, PLAN_CONNECTIONS_MAX + 1);
    mongoc_client_t *client = mongoc_client_pool_pop(run.pool);
    signal(SIGINT, stop);
    enum exit_status status =
        run.operation ? run_workload(&run, client, job) : run_command(client, run.database, job);
    mongoc_client_pool_push(run.pool, client);
    mongoc_client_pool_destroy(run.pool);
    mongoc_uri_destroy(uri);
    mongoc_cleanup();
    return status;
}
