/* Adds, drains and forgets shards. Requests only change the list: the steward moves the rows. */
#include "api/admin/admin.h"
#include "api/admin/arguments.h"
#include "api/admin/report.h"
#include "jobs/forget.h"
#include "jobs/membership.h"
#include "router/catalog/table_row.h"
#include "shard/postgres/postgres.h"

static enum status dry_run(struct api_call *call, const struct cluster *cluster)
{
    struct table *tables;
    size_t count;
    TRY(tables_read_all(call->work, &tables, &count));
    return report_dry_run(call, cluster, tables, count);
}

static enum status read_site(struct api_call *call, struct site *out)
{
    struct scope *scope = call->work->scope;
    const struct json *weight = json_get(call->request, "weight");
    bytes_t name, location;
    TRY(argument_text(call, "name", &name));
    TRY(argument_text(call, "location", &location));
    *out = (struct site){
        .name = name.data,
        .location = location.data,
        .weight = weight ? (uint32_t)LEAST(json_unsigned(weight), UINT32_MAX) : WEIGHT_ORDINARY,
        .state = SITE_JOINING,
    };
    if (postgres_is_url(out->location))
        return postgres_check_url(scope, out->location);
    if (!site_is_embedded(out))
        return fail(scope, ST_INVALID,
                    "A location is a postgresql:// URL, an absolute path, or " LOCATION_HOME);
    return ST_OK;
}

enum status admin_add_shard(struct api_call *call)
{
    struct site site;
    TRY(read_site(call, &site));
    if (!json_true(json_get(call->request, "dry_run")))
        return membership_add(call->work, site);
    struct cluster cluster;
    TRY(cluster_load(call->work, &cluster));
    site.id = cluster.next_shard_id;
    TRY(membership_with(call->work, &cluster, &site));
    return dry_run(call, &cluster);
}

static enum status start_drain(struct work *work, struct cluster *cluster, void *name)
{
    return membership_without(work, cluster, *(const bytes_t *)name);
}

enum status admin_drain_shard(struct api_call *call)
{
    bytes_t name;
    TRY(argument_text(call, "name", &name));
    if (!json_true(json_get(call->request, "dry_run")))
        return cluster_alter(call->work, start_drain, &name);
    struct cluster cluster;
    TRY(cluster_load(call->work, &cluster));
    TRY(membership_without(call->work, &cluster, name));
    return dry_run(call, &cluster);
}

enum status admin_forget_shard(struct api_call *call)
{
    bytes_t name;
    TRY(argument_text(call, "name", &name));
    if (!json_true(json_get(call->request, "dry_run")))
        return forget_shard(call->work, name);
    struct cluster cluster;
    TRY(cluster_load(call->work, &cluster));
    TRY(forget_check(call->work, &cluster, name));
    return dry_run(call, &cluster);
}
