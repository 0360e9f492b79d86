/* workloads.h - the named workloads. A new one is an operation kind and a row in workloads.c. */
#pragma once

#include "cli/bench/operations.h"
#include "cli/bench/tally.h"
#include "cli/client.h"

struct bench_workload {
    const char *name;
    const char *summary;
    const struct bench_operation_kind *usual;
    const struct bench_operation_kind *other; /* or NULL */
    unsigned other_percent;
    enum key_distribution keys; /* unless the user names another */
    bool needs_no_items;
    bool once_through; /* it ends with the table, whatever the time or count */

    /* Each may be NULL. The first refuses a plan that the workload cannot follow. The others run
     * off the clock. */
    enum status (*accept)(struct scope *scope, const struct bench_plan *plan);
    enum status (*before)(struct scope *scope, struct client *client, struct bench_run *run);
    enum status (*after)(struct scope *scope, struct client *client, const struct bench_run *run,
                         const struct tally *tally);
};

/* Ends with a zeroed one. */
extern const struct bench_workload bench_workloads[];

/* NULL if none has that name. */
const struct bench_workload *bench_workload_find(const char *name);
