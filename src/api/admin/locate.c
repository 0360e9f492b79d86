/* Where one item, or one partition key, lives. */
#include "api/admin/admin.h"
#include "api/admin/arguments.h"
#include "api/admin/report.h"
#include "router/maps.h"
#include "router/tables.h"

enum status admin_locate(struct api_call *call)
{
    struct work *work = call->work;
    struct arena *arena = &work->scope->arena;
    struct cluster cluster;
    const struct table *table;
    bytes_t name, key;
    TRY(argument_text(call, "table", &name));
    TRY(tables_load(work, name, &table));
    TRY(argument_key(call, table, &key));
    TRY(cluster_load(work, &cluster));

    struct shard_list shards = {0};
    if (cleave_key_prefix(key, table->definition.key.count).size > 0)
        shard_list_add(arena, &shards, cleave_map_route(&table->map, key));
    else
        shard_list_cover(arena, &shards, &table->map, range_of_prefix(arena, key));
    if (shards.count == 1)
        json_put_text(call->reply, "shard", report_shard_name(&cluster, shards.ids[0]));
    json_put_open(call->reply, "shards", '[');
    for (size_t i = 0; i < shards.count; i++)
        json_write_string(call->reply, bytes_of(report_shard_name(&cluster, shards.ids[i])));
    json_close(call->reply, ']');
    report_scheme(call->reply, table->settled.scheme);
    const struct cleave_span *span = &table->map.spans[cleave_map_span(&table->map, key)];
    json_put_boolean(call->reply, "salted", span->layout->hashed == CLEAVE_HASHED_WHOLE_KEY);
    json_put_unsigned(call->reply, "map_version", table->version);
    return ST_OK;
}
