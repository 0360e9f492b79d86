#include "shard/postgres/postgres.h"

#include <stdlib.h>

#include "base/memory.h"
#include "runtime/event_loop.h"
#include "shard/postgres/reads.h"
#include "shard/postgres/snapshot.h"
#include "shard/postgres/writes.h"

static void submit(struct shard *shard, struct shard_call *call)
{
    struct lane *lanes = CONTAINER_OF(shard, struct database, shard)->lanes;
    switch (call->kind) {
    case SHARD_GET:
    case SHARD_SCAN:
        lane_submit(&lanes[LANE_READS], call);
        return;
    case SHARD_COMMIT:
        if (writes_check_size(call->scope, &call->commit) == ST_OK)
            lane_submit(&lanes[call->commit.bulk ? LANE_BULK : LANE_WRITES], call);
        else
            shard_call_end(call, ST_INVALID);
        return;
    case SHARD_FENCE:
        lane_submit(&lanes[LANE_WRITES], call);
        return;
    case SHARD_DROP:
        lane_submit(&lanes[LANE_BULK], call);
        return;
    }
}

static void on_dial_bell(uv_async_t *bell)
{
    struct database *database = CONTAINER_OF(bell, struct database, dial_bell);
    for (size_t i = 0; i < LANE_COUNT; i++)
        lane_check_dial(&database->lanes[i]);
}

static void free_database(uv_handle_t *bell)
{
    struct database *database = CONTAINER_OF(bell, struct database, dial_bell);
    free(database->url);
    free(database);
}

static void close_database(struct shard *shard)
{
    struct database *database = CONTAINER_OF(shard, struct database, shard);
    for (size_t i = 0; i < LANE_COUNT; i++)
        lane_close(&database->lanes[i]);
    uv_close((uv_handle_t *)&database->dial_bell, free_database);
}

struct shard *postgres_shard(const char *url, bool may_create, struct loop *loop,
                             struct shard_guard *guard)
{
    struct database *database = must_calloc(1, sizeof *database);
    database->shard =
        (struct shard){.submit = submit, .close = close_database, .snapshot = postgres_snapshot};
    database->url = must_strdup(url);
    database->may_create = may_create;
    database->loop = loop;
    database->guard = guard;
    uv_async_init(event_loop_uv(loop), &database->dial_bell, on_dial_bell);
    for (size_t i = 0; i < LANE_COUNT; i++)
        lane_init(&database->lanes[i], database, i == LANE_READS ? &read_traffic : &write_traffic);
    return &database->shard;
}
