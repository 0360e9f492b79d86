/* explain.h - EXPLAIN's answer: items with a `topic` and a `detail`, as elements of a list. */
#pragma once

#include "api/dynamodb/partiql/ordering.h"
#include "api/dynamodb/read/reader.h"

/* For a reader that has not begun. */
enum status explain_plan(struct buffer *out, const struct statement *statement,
                         const struct ordering *ordering, const struct reader *reader);

/* For one that has ended, with a trace. These items also have calls, rows_read and time_us. */
void explain_run(struct buffer *out, const struct reader *reader, uint64_t returned,
                 uint64_t time_us);
