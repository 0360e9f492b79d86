/* sql.h - the schema of a shard's database, and the statements that use it.
 *
 * Q1. A write takes its tables' advisory locks, then its keys', each in ascending order. A commit
 *     shares a table's lock; a change of fence holds it alone.
 * Q2. It reads fences and rows only in later statements of a VOLATILE function, under READ
 *     COMMITTED, so it sees whatever the locks' last holders wrote.
 * Q3. Each write is one CALL that commits by itself. No lock is held while the server waits for a
 *     router, so a router that stalls blocks nobody.
 * Q4. All that precedes the COMMIT is in a function named SQL_ATTEMPT_PREFIX..., so an error raised
 *     in one proves that nothing changed.
 * Q5. Every statement has only one plan that enable_seqscan=off leaves open, so a plan made for an
 *     empty table suits a full one.
 */
#pragma once

#include <stdbool.h>

#define SQL_FORMAT_VERSION "1"
#define SQL_ATTEMPT_PREFIX "cleave.try_"

/* What a write returns: one of these bytes, and what it says follows. Numbers are int8. */
enum outcome {
    OUTCOME_DONE = 'D',        /* the numbers of the commits that failed a check */
    OUTCOME_FENCED = 'F',      /* a fence's table, version and payload; nothing changed */
    OUTCOME_ROWS_REMAIN = 'R', /* nothing */
};

/* Makes the schema, as one transaction. */
extern const char sql_schema[];

/* Why an acknowledged write could vanish under the server's present settings, or NULL. */
extern const char sql_danger_query[];

enum statement {
    STATEMENT_GET,
    STATEMENT_SCAN,
    STATEMENT_SCAN_REVERSE,
    STATEMENT_WALK,
    STATEMENT_COMMIT,
    STATEMENT_BULK,
    STATEMENT_FENCE,
    STATEMENT_DROP,
    STATEMENT_COUNT
};

struct sql_statement {
    const char *name;
    bool writes;
    const char *text;
};

extern const struct sql_statement sql_statements[STATEMENT_COUNT];
