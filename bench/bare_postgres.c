/* bare_postgres.c - one table of keys and values, through prepared statements in binary. */
#include <stdlib.h>

#include "bare_store.h"
#include "cli/command.h"
#include "shard/postgres/wire.h"

static PGconn *connection;

/* Gives the number of rows. */
static size_t finish(PGresult *result)
{
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK)
        exit(command_failed("PostgreSQL: %s", PQerrorMessage(connection)));
    size_t rows = (size_t)PQntuples(result);
    PQclear(result);
    return rows;
}

/* `second` may be empty, for a statement of one parameter. */
static size_t execute(const char *statement, bytes_t first, bytes_t second)
{
    const char *values[] = {first.data, second.data};
    const int sizes[] = {(int)first.size, (int)second.size}, binary[] = {1, 1};
    return finish(
        PQexecPrepared(connection, statement, second.size ? 2 : 1, values, sizes, binary, 1));
}

static bytes_t array_of(struct arena *arena, const bytes_t *values, size_t count)
{
    struct wire_array array = wire_bytea_array(arena);
    for (size_t i = 0; i < count; i++)
        wire_add_bytea(&array, values[i]);
    return wire_array(&array);
}

static size_t read_rows(struct arena *arena, const bytes_t *keys, size_t count)
{
    return execute("read_rows", array_of(arena, keys, count), (bytes_t){0});
}

static size_t read_page(struct arena *arena, bytes_t first, size_t count)
{
    return execute("read_page", first, wire_int8(arena, count));
}

static void write_rows(struct arena *arena, const bytes_t *keys, const bytes_t *values,
                       size_t count)
{
    execute("write_rows", array_of(arena, keys, count), array_of(arena, values, count));
}

static void disconnect(void)
{
    PQfinish(connection);
}

const struct bare_store *bare_postgres_open(const char *url, const char *table)
{
    connection = PQconnectdb(url);
    if (PQstatus(connection) != CONNECTION_OK)
        exit(command_failed("PostgreSQL: %s", PQerrorMessage(connection)));
    struct arena arena = {0};
    char *name = PQescapeIdentifier(connection, table, strlen(table));
    finish(PQexec(
        connection,
        arena_printf(
            &arena,
            "SET client_min_messages = warning; SET plan_cache_mode = force_generic_plan;"
            "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;"
            "CREATE TABLE IF NOT EXISTS %s (id bytea PRIMARY KEY, value bytea)"
            "  WITH (fillfactor = 90);"
            "ALTER TABLE %s ALTER value SET STORAGE EXTERNAL;"
            "PREPARE read_rows (bytea[]) AS SELECT * FROM %s WHERE id = ANY ($1);"
            "PREPARE read_page (bytea, int8) AS SELECT * FROM %s WHERE id >= $1 ORDER BY id LIMIT "
            "$2;"
            "PREPARE write_rows (bytea[], bytea[]) AS INSERT INTO %s SELECT * FROM unnest($1, $2)"
            "  ON CONFLICT (id) DO UPDATE SET value = excluded.value",
            name, name, name, name, name)));
    PQfreemem(name);
    arena_free(&arena);
    static const struct bare_store store = {read_rows, read_page, write_rows, disconnect};
    return &store;
}
