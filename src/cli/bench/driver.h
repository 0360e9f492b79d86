/* driver.h - runs one workload over many connections, on one thread.
 *
 * D1. The clock starts once every connection is open, and stops with the last answer.
 * D2. Nothing is tried twice: each operation ends as one success or one error.
 * D3. At a fixed rate, latency counts from when an operation was due, so a server that falls
 *     behind is charged for the queue that it causes.
 */
#pragma once

#include "cli/bench/http_client.h"
#include "cli/bench/request_signer.h"
#include "cli/bench/workloads.h"

struct bench_target {
    struct http_origin *origins; /* connections are dealt among them */
    size_t origin_count;
    struct request_signer *signer;
};

struct bench_ending {
    bool interrupted; /* by SIGINT or SIGTERM */
    bool wrong_items; /* an answer was a success, but not the right one */
};

/* Every failure is an error in `tally`. One that cannot connect ends the run. */
struct bench_ending bench_drive(struct arena *arena, const struct bench_target *target,
                                const struct bench_workload *workload, struct bench_run *run,
                                struct tally *tally);
