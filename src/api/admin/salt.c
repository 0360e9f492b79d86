/* Salts a partition key or a range table's tail by hand, and undoes that. */
#include "api/admin/admin.h"
#include "api/admin/arguments.h"
#include "api/admin/report.h"
#include "jobs/move/planner.h"
#include "router/catalog/table_row.h"
#include "router/heat/salting.h"
#include "router/table_cache.h"
#include "router/tables.h"

struct order {
    uint64_t table_id;
    bool salts; /* or else unsalts */
    struct cleave_key_range range;
};

static enum status carry_out(struct work *work, const struct table *table,
                             struct remedies *remedies, void *context)
{
    const struct order *order = context;
    if (table->id != order->table_id)
        return fail(work->scope, ST_NOT_FOUND, "The table has been deleted");
    if (order->salts)
        remedies_salt(&work->scope->arena, remedies, (struct salt){order->range, true});
    else
        remedies_unsalt(&work->scope->arena, remedies, order->range);
    if (remedies->salt_count > GREATEST(SALTS_MAX, table->remedies.salt_count))
        return fail(work->scope, ST_INVALID, "A table may have at most %d salts", SALTS_MAX);
    return ST_OK;
}

static enum status read_range(struct api_call *call, const struct table *table, struct order *order)
{
    struct scope *scope = call->work->scope;
    const struct key_schema *schema = &table->definition.key;
    bool tail = json_true(json_get(call->request, "tail"));
    bytes_t key = BYTES("");
    if (tail && order->salts && table->settings.scheme.kind != SCHEME_RANGE)
        return fail(scope, ST_INVALID, "Only a range table has a tail; this one is hashed");
    if (!order->salts && json_true(json_get(call->request, "all"))) {
        order->range = KEY_RANGE_ALL;
        return ST_OK;
    }
    size_t parts = json_count(json_get(call->request, "key"));
    if (parts > schema->partition_count)
        return fail(scope, ST_INVALID, "Give only the partition key, which has %zu value%s",
                    schema->partition_count, schema->partition_count > 1 ? "s" : "");
    if (parts > 0 || !tail)
        TRY(argument_key(call, table, &key));
    if (!tail && order->salts && !table_groups_rows(table))
        return fail(scope, ST_INVALID,
                    "The table has no sort key, so each partition key is one item, which no salt "
                    "can divide");
    order->range =
        tail ? (struct cleave_key_range){key, CLEAVE_KEY_END} : range_of_prefix(&scope->arena, key);
    if (order->salts && (tail ? parts == 0 : json_true(json_get(call->request, "new_rows"))))
        return planner_beyond(call->work, table, order->range, true, &order->range);
    if (!order->salts && tail && parts == 0) {
        const struct remedies *remedies = &table->remedies;
        const struct salt *last =
            remedies->salt_count ? &remedies->salts[remedies->salt_count - 1] : NULL;
        bool found = last && bytes_equal(last->range.end, CLEAVE_KEY_END);
        order->range.start = found ? last->range.start : CLEAVE_KEY_END;
    }
    return ST_OK;
}

static enum status rehearse(struct api_call *call, bytes_t name, struct order *order)
{
    struct cluster cluster;
    struct table table;
    TRY(cluster_load(call->work, &cluster));
    TRY(table_read(call->work, name, &table));
    struct remedies remedies = table.remedies;
    TRY(carry_out(call->work, &table, &remedies, order));
    table.remedies = remedies;
    table.salt_revision++;
    return report_dry_run(call, &cluster, &table, 1);
}

static enum status run(struct api_call *call, bool salts)
{
    const struct table *table;
    bytes_t name;
    TRY(argument_text(call, "table", &name));
    TRY(tables_load(call->work, name, &table));
    bytes_t index_name = json_text(json_get(call->request, "index"));
    if (index_name.size > 0) {
        const struct index *index = definition_index(&table->definition, index_name);
        if (!index)
            return fail(call->work->scope, ST_INVALID, "Table %.*s has no index named %.*s",
                        BYTES_ARG(name), BYTES_ARG(index_name));
        TRY(table_cache_load(call->work, index->storage, &table));
    }
    struct order order = {table->id, .salts = salts};
    TRY(read_range(call, table, &order));
    if (json_true(json_get(call->request, "dry_run")))
        return rehearse(call, table->definition.name, &order);
    return remedies_alter(call->work, table->definition.name, carry_out, &order, NULL);
}

enum status admin_salt(struct api_call *call)
{
    return run(call, true);
}

enum status admin_unsalt(struct api_call *call)
{
    return run(call, false);
}
