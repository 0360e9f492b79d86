#include "api/admin/report.h"

#include "jobs/move/planner.h"
#include "jobs/steward.h"
#include "router/plan.h"

const char *report_shard_name(const struct cluster *cluster, uint32_t id)
{
    const struct site *site = cluster_site(cluster, id);
    return site ? site->name : "(removed)";
}

void report_scheme(struct buffer *out, struct scheme scheme)
{
    json_put_text(out, "partitioning", scheme.kind == SCHEME_RANGE ? "range" : "hash");
    if (scheme.kind == SCHEME_RANGE)
        return;
    json_put_text(out, "hash", scheme.function->name);
    json_put_text(out, "placement", scheme_placement_text(out->arena, scheme));
}

static const char *reason_for(const struct table *table, const struct cluster *cluster)
{
    if (!scheme_equal(table->settled.scheme, table->settings.scheme))
        return "repartition";
    if (table->settled.membership != cluster->membership)
        return "shards changed";
    return table->settled.salt_revision != table->salt_revision ? "salt" : "balance";
}

static void put_table_move(struct buffer *out, const struct table *table,
                           const struct cluster *cluster)
{
    json_open(out, '{');
    json_put_string(out, "table", table->definition.name);
    json_put_string(out, "owner", table_user_name(table));
    json_put_text(out, "reason", reason_for(table, cluster));
    report_scheme(out, table->settings.scheme);
    json_put_unsigned(out, "rows_moved",
                      table->move ? table->rows_moved - table->move->rows_moved_before : 0);
    json_close(out, '}');
}

enum status report_moves(struct api_call *call, const struct cluster *cluster,
                         const struct table *tables, size_t count)
{
    struct buffer *out = call->reply;
    json_put_open(out, "moves", '[');
    for (const struct site *site = cluster->sites; site < cluster->sites + cluster->site_count;
         site++) {
        if (site->state == SITE_ACTIVE)
            continue;
        json_open(out, '{');
        json_put_text(out, "shard", site->name);
        json_put_text(out, "reason", site_state_name(site->state));
        json_close(out, '}');
    }
    for (const struct table *table = tables; table < tables + count; table++) {
        if (table->state == TABLE_ACTIVE && !table_is_settled(table, cluster) &&
            grant_covers(call->work->grant, table_user_name(table)))
            put_table_move(out, table, cluster);
    }
    json_close(out, ']');
    json_put_boolean(out, "paused", cluster->paused);
    json_put_unsigned(out, "throttle", cluster->throttle);
    struct row trouble = {.key = TROUBLE_KEY};
    TRY(catalog_get(call->work, &trouble, 1));
    if (trouble.version != VERSION_ABSENT && grant_has(call->work->grant, RIGHT_CLUSTER))
        json_put_string(out, "trouble", trouble.value);
    return ST_OK;
}

static enum status count_moving(struct work *work, const struct cluster *cluster,
                                struct table *table, uint64_t *out)
{
    static const bool always = true;
    work_renew(work);
    TRY(planner_aim(work, table, cluster, NULL, &always));
    return planner_count(work, table->definition.name, &table->move->target, out);
}

enum status report_dry_run(struct api_call *call, const struct cluster *cluster,
                           struct table *tables, size_t count)
{
    uint64_t total = 0;
    json_put_open(call->reply, "tables", '{');
    for (struct table *table = tables; table < tables + count; table++) {
        if (table->state != TABLE_ACTIVE || table_is_settled(table, cluster))
            continue;
        uint64_t rows = 0;
        struct scope scope = {0};
        struct work inner = work_within(call->work, &scope);
        TRY(work_return(call->work, &inner, count_moving(&inner, cluster, table, &rows)));
        json_write_name(call->reply, table->definition.name);
        json_open(call->reply, '{');
        json_put_unsigned(call->reply, "rows_moved", rows);
        json_close(call->reply, '}');
        total += rows;
    }
    json_close(call->reply, '}');
    json_put_boolean(call->reply, "dry_run", true);
    json_put_unsigned(call->reply, "rows_moved", total);
    return ST_OK;
}
