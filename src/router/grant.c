#include "router/grant.h"

#include <fnmatch.h>

enum {
    NAME_SIZE_MAX = 255
};

bool grant_covers(const struct grant *grant, bytes_t table)
{
    if (!grant || grant->all_tables)
        return true;
    if (table.size == 0 || table.size > NAME_SIZE_MAX || memchr(table.data, 0, table.size))
        return false;
    char name[NAME_SIZE_MAX + 1];
    memcpy(name, table.data, table.size);
    name[table.size] = 0;
    for (size_t i = 0; i < grant->pattern_count; i++) {
        if (fnmatch(grant->patterns[i], name, 0) == 0)
            return true;
    }
    return false;
}

enum status grant_check_right(struct scope *scope, const struct grant *grant, enum right right,
                              const char *action)
{
    static const char *const needs[] = {
        [RIGHT_CLUSTER] = "access = admin, for all tables",
        [RIGHT_ADMIN] = "access = admin",
        [RIGHT_WRITE] = "access = write",
    };
    if (grant_has(grant, right))
        return ST_OK;
    return fail(scope, ST_DENIED, "The key [%s] is not authorized to perform %s, which needs %s",
                grant->name, action, needs[right]);
}

enum status grant_check_table(struct scope *scope, const struct grant *grant, bytes_t table)
{
    if (grant_covers(grant, table))
        return ST_OK;
    table.size = LEAST(table.size, NAME_SIZE_MAX);
    return fail(scope, ST_DENIED, "The key [%s] is not authorized to use the table %.*s",
                grant->name, BYTES_ARG(table));
}
