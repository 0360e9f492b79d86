/* The whole cluster at a glance. */
#include "api/admin/admin.h"
#include "api/admin/report.h"
#include "router/catalog/identity.h"
#include "router/catalog/table_row.h"
#include "router/census.h"

#define PROBE_US SECOND_US

struct shard_row {
    const char *error; /* NULL if it answered */
    struct table_size size;
};

static struct shard_row *probe_shards(struct work *work, const struct cluster *cluster)
{
    struct arena *arena = &work->scope->arena;
    struct call *calls = ARENA_NEW(arena, struct call, cluster->site_count);
    struct shard_row *rows = ARENA_NEW(arena, struct shard_row, cluster->site_count);
    for (size_t i = 0; i < cluster->site_count; i++)
        calls[i] = identity_call(arena, link_add(work->router, &cluster->sites[i]));
    struct work probing = work_within(work, work->scope);
    probing.deadline_us = work_now_us(work) + PROBE_US;
    (void)calls_run(&probing, calls, cluster->site_count);
    for (size_t i = 0; i < cluster->site_count; i++) {
        if (call_explain(work, &calls[i]) != ST_OK)
            rows[i].error = work->scope->error;
    }
    return rows;
}

static void put_census(struct buffer *out, const struct cluster *cluster,
                       const struct census *census, struct shard_row *shards)
{
    struct table_size total = census_total(census);
    uint64_t fullest = 0;
    json_put_unsigned(out, "rows", total.rows);
    json_put_unsigned(out, "bytes", total.bytes);
    json_put_boolean(out, "exact", census->exact);
    json_put_open(out, "rows_by_shard", '{');
    for (const struct shard_size *part = census->shards; part < census->shards + census->count;
         part++) {
        const struct site *site = cluster_site(cluster, part->shard);
        if (!site)
            continue;
        json_put_unsigned(out, site->name, part->size.rows);
        shards[site - cluster->sites].size.rows += part->size.rows;
        shards[site - cluster->sites].size.bytes += part->size.bytes;
        fullest = GREATEST(fullest, part->size.rows);
    }
    json_close(out, '}');
    if (total.rows > 0)
        json_put_real(out, "max_over_mean",
                      (double)fullest * (double)cluster->site_count / (double)total.rows);
}

static enum status put_table(struct work *work, struct buffer *out, const struct cluster *cluster,
                             const struct table *table, struct shard_row *shards, bool all_up)
{
    struct census census;
    /* Counting would wait for the shard that is down, once for each table. */
    TRY(all_up ? census_take(work, table, &census) : census_read(work, table->id, &census));
    json_write_name(out, table->definition.name);
    json_open(out, '{');
    json_put_boolean(out, "internal", table_is_hidden(table));
    report_scheme(out, table->settled.scheme);
    json_put_unsigned(out, "map_version", table->version);
    json_put_unsigned(out, "spans", table->map.span_count);
    json_put_unsigned(out, "salts", table->remedies.salt_count);
    put_census(out, cluster, &census, shards);
    json_close(out, '}');
    return ST_OK;
}

static void put_shard(struct buffer *out, const struct site *site, const struct shard_row *row,
                      const struct work *work)
{
    json_open(out, '{');
    bool may_see_all = grant_has(work->grant, RIGHT_CLUSTER);
    if (may_see_all) {
        site_write(out, site);
    } else {
        json_put_unsigned(out, "id", site->id);
        json_put_text(out, "name", site->name);
        json_put_text(out, "state", site_state_name(site->state));
    }
    json_put_boolean(out, "catalog", site->id == work->router->catalog.site.id);
    json_put_boolean(out, "up", !row->error);
    if (row->error && may_see_all)
        json_put_text(out, "error", row->error);
    json_put_unsigned(out, "rows", row->size.rows);
    json_put_unsigned(out, "bytes", row->size.bytes);
    json_close(out, '}');
}

enum status admin_status(struct api_call *call)
{
    struct work *work = call->work;
    struct buffer *out = call->reply;
    struct cluster cluster;
    struct table *tables;
    size_t count;
    TRY(cluster_load(work, &cluster));
    TRY(tables_read_all(work, &tables, &count));
    struct shard_row *shards = probe_shards(work, &cluster);
    bool all_up = true;
    for (size_t i = 0; i < cluster.site_count; i++)
        all_up &= !shards[i].error;

    json_put_text(out, "version", CLEAVE_VERSION);
    json_put_open(out, "tables", '{');
    for (size_t i = 0; i < count; i++) {
        work_renew(work);
        if (tables[i].state == TABLE_ACTIVE &&
            grant_covers(work->grant, table_user_name(&tables[i])))
            TRY(put_table(work, out, &cluster, &tables[i], shards, all_up));
    }
    json_close(out, '}');
    json_put_open(out, "shards", '[');
    for (size_t i = 0; i < cluster.site_count; i++)
        put_shard(out, &cluster.sites[i], &shards[i], work);
    json_close(out, ']');
    json_put_boolean(out, "cooling", cluster.cooling);
    return report_moves(call, &cluster, tables, count);
}
