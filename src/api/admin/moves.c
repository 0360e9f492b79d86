/* Lists, pauses, throttles and cancels moves. */
#include "api/admin/admin.h"
#include "api/admin/report.h"
#include "api/admin/scheme_tags.h"
#include "api/dynamodb/request/param.h"
#include "jobs/membership.h"
#include "router/catalog/table_row.h"

/* What a client that waits for a move needs to see it end. */
static void put_progress(struct api_call *call, const struct cluster *cluster,
                         const struct table *tables, size_t count)
{
    struct buffer *out = call->reply;
    json_put_open(out, "shards", '{');
    for (size_t i = 0; i < cluster->site_count; i++)
        json_put_text(out, cluster->sites[i].name, site_state_name(cluster->sites[i].state));
    json_close(out, '}');
    json_put_open(out, "tables", '{');
    for (const struct table *table = tables; table < tables + count; table++) {
        if (table->state != TABLE_ACTIVE ||
            !grant_covers(call->work->grant, table_user_name(table)))
            continue;
        json_write_name(out, table->definition.name);
        json_open(out, '{');
        json_put_string(out, "owner", table_user_name(table));
        json_put_unsigned(out, "id", table->id);
        json_put_unsigned(out, "rows_ever_moved", table->rows_moved);
        report_scheme(out, table->settled.scheme);
        json_close(out, '}');
    }
    json_close(out, '}');
}

enum status admin_list_moves(struct api_call *call)
{
    struct cluster cluster;
    struct table *tables;
    size_t count;
    TRY(cluster_load(call->work, &cluster));
    TRY(tables_read_all(call->work, &tables, &count));
    put_progress(call, &cluster, tables, count);
    return report_moves(call, &cluster, tables, count);
}

static enum status control(struct work *work, struct cluster *cluster, void *context)
{
    (void)work;
    const struct api_call *call = context;
    const struct json *paused = json_get(call->request, "paused");
    const struct json *throttle = json_get(call->request, "throttle");
    cluster->paused = paused ? json_true(paused) : cluster->paused;
    cluster->throttle = throttle ? json_unsigned(throttle) : cluster->throttle;
    return ST_OK;
}

enum status admin_control_moves(struct api_call *call)
{
    struct checks checks = {.scope = call->work->scope};
    struct param request = param_root(&checks, call->request);
    (void)param_get_flag(&request, "paused");
    struct param throttle = param_get(&request, "throttle", JSON_INTEGER);
    param_range(&throttle, 0, INT64_MAX);
    TRY(checks_verdict(&checks));
    TRY(cluster_alter(call->work, control, call));
    return admin_list_moves(call);
}

static enum status revert_shards(struct work *work, struct cluster *cluster, void *context)
{
    (void)work, (void)context;
    membership_revert(cluster);
    cluster->paused = false;
    return ST_OK;
}

static enum status revert_scheme(struct scope *scope, const struct table *table,
                                 struct table_definition *definition, void *context)
{
    (void)context;
    struct scheme settled = table->settled.scheme;
    struct scheme_tags tags = {.partitioning = BYTES("range")};
    if (settled.kind != SCHEME_RANGE)
        tags = (struct scheme_tags){BYTES("hash"), bytes_of(settled.function->name),
                                    bytes_of(scheme_placement_text(&scope->arena, settled))};
    return scheme_tags_apply(scope, table, definition, &tags);
}

/* Asks for the shards and schemes that there were before. The rows that have moved go back. */
enum status admin_cancel_moves(struct api_call *call)
{
    struct work *work = call->work;
    struct table *tables;
    size_t count;
    TRY(tables_read_all(work, &tables, &count));
    for (const struct table *table = tables; table < tables + count; table++) {
        if (table->state != TABLE_ACTIVE || table_is_hidden(table) ||
            scheme_equal(table->settled.scheme, table->settings.scheme))
            continue;
        const struct table *reverted;
        work_renew(work);
        enum status status =
            tables_alter(work, table->definition.name, revert_scheme, NULL, &reverted);
        if (status != ST_OK && status != ST_NOT_FOUND)
            return status;
    }
    return cluster_alter(work, revert_shards, NULL);
}
