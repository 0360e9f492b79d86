#include "jobs/jobs.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/size.h"
#include "jobs/hot/cooler.h"
#include "jobs/lease.h"
#include "jobs/marks.h"
#include "jobs/steward.h"
#include "jobs/surveyor.h"
#include "jobs/upkeep/upkeep.h"

#define MARKS_US SECOND_US

const struct job_limits job_limits_default = {MIB, 16 * MIB};

struct jobs {
    struct router *router;
    struct lease lease;
    struct routine marks;
    struct steward steward;
    struct surveyor surveyor;
    struct upkeep *upkeep;
    struct cooler *cooler;
};

static uint64_t mark(struct routine *routine, struct work *work)
{
    if (CONTAINER_OF(routine, struct jobs, marks)->lease.held)
        marks_round(work);
    return MARKS_US;
}

struct jobs *jobs_start(struct router *router, const struct job_limits *limits)
{
    struct jobs *jobs = must_calloc(1, sizeof *jobs);
    const bool *leased = &jobs->lease.held;
    jobs->router = router;
    jobs->steward.leased = jobs->surveyor.leased = leased;
    jobs->steward.mover =
        (struct mover){limits->chunk_size_min, limits->chunk_size_max, .may_continue = leased};
    lease_start(&jobs->lease, router);
    routine_start(&jobs->marks, router, mark, MARKS_US);
    steward_start(&jobs->steward, router);
    surveyor_start(&jobs->surveyor, router);
    jobs->cooler = cooler_start(router, leased);
    jobs->upkeep = upkeep_start(router, leased);
    return jobs;
}

void jobs_stop(struct task *task, struct jobs *jobs)
{
    lease_stop(task, &jobs->lease);
    routine_stop(task, &jobs->marks);
    routine_stop(task, &jobs->steward.routine);
    surveyor_stop(task, &jobs->surveyor);
    cooler_stop(task, jobs->cooler);
    upkeep_stop(task, jobs->upkeep);
    struct scope scope = {0};
    struct work work = work_begin(task, &scope, jobs->router);
    lease_give_up(&work, &jobs->lease);
    arena_free(&scope.arena);
    free(jobs);
}
