#include "router/pace.h"

#include <math.h>

enum {
    BATCH_ROWS_MAX = 4096,
    HINT_ROWS_MIN = 16, /* fewer say little about runs */
    HINT_INERTIA = 4
};

/* Standard deviations: about one shard in twenty needs a second batch. */
#define MARGIN 1.5

void pace_count(struct pace *pace, const void *shard, size_t shard_count)
{
    if (shard != pace->run_shard) {
        pace->run_shard = shard;
        pace->run_length = 0;
        pace->run_count++;
    }
    pace->run_length++;
    if (++pace->given != pace->wanted || pace->wanted < HINT_ROWS_MIN || shard_count == 1)
        return;
    float mean = (float)pace->given / (float)pace->run_count, *hint = pace->run_hint;
    *hint = *hint > 0 ? *hint + (mean - *hint) / HINT_INERTIA : mean;
}

size_t pace_batch(const struct pace *pace, size_t shard_count, bool first)
{
    if (pace->wanted == 0)
        return BATCH_ROWS_MAX;
    /* A caller that takes more than it said gets batches that double. */
    double left = (double)(pace->given < pace->wanted ? pace->wanted - pace->given : pace->given);
    double run = *pace->run_hint, share = left / (double)shard_count, rows;
    if (first) {
        rows = share + MARGIN * sqrt(share);
        rows = run > rows && rows < left ? 1 : rows;
    } else {
        /* The rest of this run, then a share of what is left, and the next run's first key. */
        double so_far = (double)pace->run_length;
        double rest = so_far > run ? so_far : GREATEST(run - so_far, run / 2);
        rows = rest + (left - rest) / (double)shard_count + 1;
    }
    return (size_t)LEAST(LEAST(ceil(rows), left), BATCH_ROWS_MAX);
}
