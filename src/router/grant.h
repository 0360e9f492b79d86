/* grant.h - what the key behind a request may do.
 *
 * G1. An operation runs only if the grant has the right that it declares, and one that declares
 *     none needs the highest.
 * G2. A name becomes a table only in tables.h, which checks it against the grant's patterns.
 * G3. Whatever writes items checks the right to write, whichever operation led there.
 *
 * Work with no grant may do anything: it is the router's own, or the router has no keys.
 */
#pragma once

#include "base/status.h"

/* Each includes those after it. */
enum right {
    RIGHT_CLUSTER, /* an admin key that is not limited to some tables */
    RIGHT_ADMIN,   /* Cleave's commands, on the tables that they name */
    RIGHT_WRITE,
    RIGHT_READ,
};

struct grant {
    const char *name; /* the profile's */
    enum right right;
    bool all_tables;
    const char **patterns; /* of table names, as the shell matches file names */
    size_t pattern_count;
};

static inline bool grant_has(const struct grant *grant, enum right right)
{
    return !grant || grant->right <= right;
}

bool grant_covers(const struct grant *grant, bytes_t table);

/* These give ST_DENIED. `action` is an operation's name, or words that can stand for one. */
enum status grant_check_right(struct scope *scope, const struct grant *grant, enum right right,
                              const char *action);
enum status grant_check_table(struct scope *scope, const struct grant *grant, bytes_t table);

static inline enum status grant_check_write(struct scope *scope, const struct grant *grant)
{
    return grant_check_right(scope, grant, RIGHT_WRITE, "a write");
}
