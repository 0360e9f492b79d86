/* jobs.h - the cluster's background work. Every process starts it; the lease holder's does it. */
#pragma once

#include "router/router.h"

struct jobs;

struct job_limits {
    size_t chunk_size_min; /* of the rows in transit at one time, in bytes */
    size_t chunk_size_max;
};

extern const struct job_limits job_limits_default;

struct jobs *jobs_start(struct router *router, const struct job_limits *limits);

/* Waits for the steps under way, and frees the jobs. */
void jobs_stop(struct task *task, struct jobs *jobs);
