/* problems.h - the rows that an import rejected or overwrote: counted, and named by line. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "cli/rows/files.h"

enum {
    PROBLEMS_SHOWN = 10,
    PLACE_LINE_BITS = 40
};

/* A row's file and line, as one number that grows from row to row. */
static inline uint64_t place_of(const struct files *files, uint64_t line)
{
    return (uint64_t)(files->opened - 1) << PLACE_LINE_BITS | line;
}

struct problem_list {
    uint64_t count;
    struct problem {
        uint64_t place;
        struct buffer text;
    } first[PROBLEMS_SHOWN]; /* by place */
};

struct problems {
    struct arena *arena;
    const struct files *files;
    FILE *log; /* takes every one, or is NULL */
    struct problem_list rejected, overwriting;
};

/* `reason` may already start with "line N". */
void problems_reject(struct problems *problems, uint64_t place, const char *reason);

/* Has the form that repeats_visit takes; `argument` is the problems. */
void problems_overwrite(void *argument, uint64_t place, uint64_t earlier);

/* `what` follows "N rows". Prints nothing for an empty list. */
void problems_print(const struct problems *problems, const struct problem_list *list,
                    const char *what);

void problems_put(const struct problem_list *list, const char *name, struct buffer *out);
