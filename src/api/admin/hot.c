/* What is hot, and whether it is remedied without being asked. */
#include "api/admin/admin.h"
#include "api/admin/report.h"
#include "jobs/hot/findings.h"
#include "jobs/hot/wording.h"
#include "router/catalog/table_row.h"

static enum status put_findings(struct api_call *call)
{
    struct row row = {.key = FINDINGS_KEY};
    const struct json *findings;
    TRY(catalog_get(call->work, &row, 1));
    TRY(catalog_parse(call->work->scope, &row, &findings));
    json_put_open(call->reply, "keys", '[');
    for (size_t i = 0; i < json_count(findings); i++) {
        const struct json *finding = &findings->children[i];
        if (grant_covers(call->work->grant, json_text(json_get(finding, "table"))))
            json_write_tree(call->reply, finding);
    }
    json_close(call->reply, ']');
    return ST_OK;
}

static void open_remedy(struct buffer *out, const struct table *table, bytes_t key)
{
    json_open(out, '{');
    put_table_name(out, table);
    json_put_string(out, "key", key);
}

static void put_salts(struct buffer *out, const struct table *table)
{
    for (size_t i = 0; i < table->remedies.salt_count; i++) {
        const struct salt *salt = &table->remedies.salts[i];
        open_remedy(out, table, words_for_salt(out->arena, table, salt->range));
        json_put_boolean(out, "manual", salt->manual);
        json_close(out, '}');
    }
}

static void put_shifts(struct buffer *out, const struct table *table, const struct cluster *cluster)
{
    for (size_t i = 0; i < table->remedies.shift_count; i++) {
        const struct shift *shift = &table->remedies.shifts[i];
        open_remedy(out, table, words_for_shift(out->arena, shift));
        json_put_text(out, "shard", report_shard_name(cluster, shift->shard));
        json_close(out, '}');
    }
}

enum status admin_hot(struct api_call *call)
{
    struct cluster cluster;
    struct table *tables;
    size_t count, shown = 0;
    TRY(cluster_load(call->work, &cluster));
    TRY(tables_read_all(call->work, &tables, &count));
    for (size_t i = 0; i < count; i++) {
        if (tables[i].state == TABLE_ACTIVE &&
            grant_covers(call->work->grant, table_user_name(&tables[i])))
            tables[shown++] = tables[i];
    }
    json_put_boolean(call->reply, "cooling", cluster.cooling);
    TRY(put_findings(call));
    json_put_open(call->reply, "salts", '[');
    for (size_t i = 0; i < shown; i++)
        put_salts(call->reply, &tables[i]);
    json_close(call->reply, ']');
    json_put_open(call->reply, "splits", '[');
    for (size_t i = 0; i < shown; i++)
        put_shifts(call->reply, &tables[i], &cluster);
    json_close(call->reply, ']');
    return ST_OK;
}

static enum status set_cooling(struct work *work, struct cluster *cluster, void *cooling)
{
    (void)work;
    cluster->cooling = *(const bool *)cooling;
    return ST_OK;
}

enum status admin_set_cooling(struct api_call *call)
{
    const struct json *wanted = json_get(call->request, "cooling");
    if (!wanted || wanted->type != JSON_BOOLEAN)
        return fail(call->work->scope, ST_INVALID, "The request needs a boolean called cooling");
    bool cooling = wanted->boolean;
    TRY(cluster_alter(call->work, set_cooling, &cooling));
    return admin_hot(call);
}
