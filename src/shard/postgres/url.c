#include "shard/postgres/postgres.h"

#include <libpq-fe.h>

bool postgres_is_url(const char *location)
{
    return bytes_has_prefix(bytes_of(location), BYTES("postgresql://")) ||
           bytes_has_prefix(bytes_of(location), BYTES("postgres://"));
}

/* libpq takes a password with a bare '/' or '@' in it for a port, a host or a database, and would
 * quote it in errors. */
static bool looks_to_hold_password(const char *url)
{
    const char *colon = strchr(strstr(url, "://") + 1, ':');
    return colon && strchr(colon, '@');
}

static bool has_secret(const PQconninfoOption *options)
{
    for (const PQconninfoOption *option = options; option->keyword; option++) {
        if (option->val && strcmp(option->dispchar, "*") == 0)
            return true;
    }
    return false;
}

enum status postgres_check_url(struct scope *scope, const char *url)
{
    if (!postgres_is_url(url))
        return fail(scope, ST_INVALID, "a PostgreSQL URL starts with postgresql://");
    /* libpq's reason would quote the URL. */
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool is_readable = options;
    bool has_password = looks_to_hold_password(url) || (options && has_secret(options));
    PQconninfoFree(options);
    if (has_password)
        return fail(scope, ST_INVALID,
                    "a PostgreSQL URL may not hold a password: put it in ~/.pgpass or PGPASSWORD "
                    "(and write any other '@' after a ':' as %%40)");
    if (!is_readable)
        return fail(scope, ST_INVALID,
                    "cannot read the PostgreSQL URL; its form is "
                    "postgresql://[USER@]HOST[:PORT][,HOST[:PORT]...]/DATABASE[?OPTION=VALUE&...], "
                    "with libpq's options");
    return ST_OK;
}
