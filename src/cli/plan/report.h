/* report.h - the answer to a question, and the three forms that it takes. */
#pragma once

#include "cli/plan/findings.h"
#include "cli/plan/page.h"
#include "cli/plan/reading.h"

struct advice {
    const char **paragraphs;
    size_t paragraph_count;
    const struct outcome *scheme;
    const char *create_table; /* a shell command */
};

struct report {
    struct arena *arena;
    const struct question *question;
    const struct reading *reading;
    struct findings *candidates; /* one for each of the reading's studies */
    const struct findings *best;
    struct advice advice;
};

/* Sets `best` and `advice`. */
void advice_give(struct report *report);

/* The AWS CLI's command for a table with this key and scheme. */
const char *create_table_command(struct arena *arena, const struct question *question,
                                 const struct key_schema *key, const struct model *model);

/* For a terminal or a browser. */
void report_write(const struct report *report, struct page *page);

void report_write_json(const struct report *report, struct buffer *out);
