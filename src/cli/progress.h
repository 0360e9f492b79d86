/* progress.h - one line on standard error that follows a long job. Silent unless that is a
 * terminal. */
#pragma once

#include "base/arena.h"

struct progress {
    const char *verb; /* such as "Reading" */
    const char *unit; /* such as "rows" */
    double started_s, drawn_s;
    bool wanted, visible;
};

struct progress progress_start(const char *verb, const char *unit);

/* Redraws a few times a second, so call it freely. `fraction` is 0 if the end is unknown. */
void progress_update(struct progress *progress, uint64_t count, double fraction);

/* Erases the line, before other output or at the end. */
void progress_clear(struct progress *progress);

double progress_elapsed_s(const struct progress *progress);
