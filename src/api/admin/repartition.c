/* Changes a table's scheme. The steward moves the rows. */
#include "api/admin/admin.h"
#include "api/admin/arguments.h"
#include "api/admin/report.h"
#include "api/admin/scheme_tags.h"

static enum status dry_run(struct api_call *call, bytes_t name, struct scheme_tags *wanted)
{
    struct work *work = call->work;
    struct cluster cluster;
    const struct table *current;
    TRY(cluster_load(work, &cluster));
    TRY(tables_load(work, name, &current));
    struct table table = *current;
    struct table_definition *definition = &table.definition;
    TRY(scheme_tags_apply(work->scope, current, definition, wanted));
    TRY(settings_read(work->scope, definition->tags, definition->tag_count, &definition->key,
                      &table.settings));
    return report_dry_run(call, &cluster, &table, 1);
}

enum status admin_repartition(struct api_call *call)
{
    struct scheme_tags wanted = {
        json_text(json_get(call->request, "by")),
        json_text(json_get(call->request, "hash")),
        json_text(json_get(call->request, "placement")),
    };
    bytes_t name;
    TRY(argument_text(call, "table", &name));
    bool hashed = wanted.hash.size > 0 || wanted.placement.size > 0;
    if (hashed && bytes_equal(wanted.partitioning, BYTES("range")))
        return fail(call->work->scope, ST_INVALID, "A range table has no hash and no placement");
    if (hashed && wanted.partitioning.size == 0)
        wanted.partitioning = BYTES("hash");
    if (json_true(json_get(call->request, "dry_run")))
        return dry_run(call, name, &wanted);
    const struct table *table;
    TRY(tables_alter(call->work, name, scheme_tags_apply, &wanted, &table));
    report_scheme(call->reply, table->settings.scheme);
    return ST_OK;
}
