#include "router/catalog/identity.h"

#include <inttypes.h>

void catalog_pointer_write(struct buffer *out, const struct catalog_pointer *pointer)
{
    json_open(out, '{');
    json_put_unsigned(out, "epoch", pointer->epoch);
    site_write(out, &pointer->site);
    json_close(out, '}');
}

bool catalog_pointer_read(const struct json *json, struct catalog_pointer *out)
{
    out->epoch = json_unsigned(json_get(json, "epoch"));
    return site_read(json, &out->site) && out->epoch > 0;
}

enum status identity_decode(struct scope *scope, bytes_t row, struct identity *out)
{
    *out = (struct identity){0};
    if (row.size == 0)
        return ST_OK;
    const struct json *json = NULL;
    (void)json_parse(scope, row, &json);
    uint64_t format = json_unsigned(json_get(json, "format"));
    if (format > FORMAT_VERSION)
        return fail(scope, ST_DAMAGED,
                    "it has format version %" PRIu64 ", from a newer Cleave; this one reads %d",
                    format, FORMAT_VERSION);
    out->cluster_id = json_unsigned(json_get(json, "cluster"));
    out->shard_id = (uint32_t)json_unsigned(json_get(json, "shard"));
    out->mark = json_unsigned(json_get(json, "mark"));
    if (!format || !out->cluster_id || !out->shard_id ||
        !catalog_pointer_read(json_get(json, "catalog"), &out->catalog))
        return fail(scope, ST_DAMAGED, "its identity row is damaged");
    return ST_OK;
}

struct call identity_call(struct arena *arena, struct link *link)
{
    struct row *row = ARENA_NEW(arena, struct row, 1);
    row->key = SHARD_IDENTITY_KEY;
    return (struct call){link, {.kind = SHARD_GET, .stamp = {SHARD_SYSTEM_TABLE}, .get = {row, 1}}};
}

enum status identity_read(struct work *work, struct link *link, struct identity *out)
{
    struct call call = identity_call(&work->scope->arena, link);
    TRY(calls_run(work, &call, 1));
    if (identity_decode(work->scope, call.op.get.rows->value, out) != ST_OK)
        return fail(work->scope, ST_DAMAGED, "Shard %s cannot be used: %s", link->site.name,
                    work->scope->error);
    out->row_version = call.op.get.rows->version;
    return ST_OK;
}

struct change identity_change(struct work *work, const struct identity *identity)
{
    struct buffer out = {.arena = &work->scope->arena};
    json_open(&out, '{');
    json_put_unsigned(&out, "format", FORMAT_VERSION);
    json_put_unsigned(&out, "cluster", identity->cluster_id);
    json_put_unsigned(&out, "shard", identity->shard_id);
    json_put_unsigned(&out, "mark", identity->mark);
    json_write_name(&out, BYTES("catalog"));
    catalog_pointer_write(&out, &identity->catalog);
    json_close(&out, '}');
    return (struct change){
        .stamp = {SHARD_SYSTEM_TABLE},
        .action = CHANGE_PUT,
        .expected = identity->row_version,
        .row = {SHARD_IDENTITY_KEY, buffer_bytes(&out), work_new_version(work)},
    };
}

enum status identity_write(struct work *work, struct link *link, const struct identity *identity)
{
    struct change change = identity_change(work, identity);
    struct call call = {link, {.kind = SHARD_COMMIT, .commit = {&change, 1}}};
    return calls_run(work, &call, 1);
}
