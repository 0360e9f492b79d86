/* reading.h - one pass over the user's rows, for all the candidate keys at once. */
#pragma once

#include "cli/plan/study.h"
#include "cli/rows/files.h"

struct reading {
    struct study *studies; /* one for each candidate, finished */
    size_t study_count;
    uint64_t rows;
    bytes_t time_column; /* empty if there is none */
    bool timed;          /* it gives the order of writing; otherwise the file does */
};

/* The result lives in the scope. */
enum status reading_take(struct scope *scope, const struct question *question, struct files files,
                         struct reading *out);
