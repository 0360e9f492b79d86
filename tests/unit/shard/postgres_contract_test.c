#include "contract.h"
#include "postgres_server.h"
#include "shard/postgres/postgres.h"

static struct server *server;
static const char *url;

/* Quicker than a new database for each test. */
static void create(void)
{
    static const char *database;
    if (!server) {
        server = server_new("first");
        database = server_new_database(server);
        url = server_url(server, database);
    }
    PGconn *admin = server_connect(server, database);
    sql(admin, "DROP SCHEMA IF EXISTS cleave CASCADE");
    PQfinish(admin);
}

static struct shard *open_shard(struct loop *loop, struct shard_guard *guard)
{
    return postgres_shard(url, true, loop, guard);
}

static void restart(void)
{
    server_crash(server);
    server_start(server);
}

int main(void)
{
    return contract_run("postgres", &(struct shard_factory){create, open_shard, restart, NULL});
}
