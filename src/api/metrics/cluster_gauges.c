/* The figures of `cleave status`, as metrics. */
#include "api/admin/admin.h"
#include "api/metrics/exposition.h"

/* A scrape must still answer while the catalog is down: that is when it is needed. */
#define CATALOG_PATIENCE_US (2 * SECOND_US)

static enum status read_status(struct work *work, const struct json **out)
{
    struct buffer text = {.arena = &work->scope->arena};
    struct api_call call = {.work = work, .reply = &text};
    work->deadline_us = LEAST(work->deadline_us, work_now_us(work) + CATALOG_PATIENCE_US);
    json_open(&text, '{');
    TRY(admin_status(&call));
    json_close(&text, '}');
    return json_parse(work->scope, buffer_bytes(&text), out);
}

static double value_of(const struct json *value)
{
    return json_true(value) ? 1 : (double)json_unsigned(value);
}

/* One sample for each child, which is labelled with its name or its member "name". */
static void put_members(struct buffer *out, const char *label, const struct json *children,
                        const char *member, const char *name, const char *help)
{
    exposition_family(out, name, help);
    for (size_t i = 0; i < json_count(children); i++) {
        const struct json *child = &children->children[i];
        bytes_t called =
            children->type == JSON_OBJECT ? child->name : json_text(json_get(child, "name"));
        exposition_sample(out, name,
                          arena_printf(out->arena, "%s=\"%.*s\"", label, BYTES_ARG(called)),
                          value_of(json_get(child, member)));
    }
}

static void put_moves(struct buffer *out, const struct json *moves)
{
    exposition_single(out, "moves", "Shards and tables whose rows are moving, or are due to.",
                      (double)json_count(moves));
    exposition_family(out, "move_rows", "Rows that the table's present move has moved.");
    for (size_t i = 0; i < json_count(moves); i++) {
        bytes_t table = json_text(json_get(&moves->children[i], "table"));
        if (table.size > 0)
            exposition_sample(out, "move_rows",
                              arena_printf(out->arena, "table=\"%.*s\"", BYTES_ARG(table)),
                              value_of(json_get(&moves->children[i], "rows_moved")));
    }
}

void exposition_cluster(struct buffer *out, struct work *work)
{
    const struct json *status;
    bool known = read_status(work, &status) == ST_OK;
    exposition_single(out, "catalog_up", "Whether the catalog answered; the rest needs it.", known);
    if (!known)
        return;
    const struct json *shards = json_get(status, "shards"), *tables = json_get(status, "tables");
    put_members(out, "shard", shards, "up", "shard_up", "Whether the shard answered in a second.");
    put_members(out, "shard", shards, "rows", "shard_rows", "Its rows, when last counted.");
    put_members(out, "shard", shards, "bytes", "shard_bytes", "Their keys' and values' size.");
    put_members(out, "table", tables, "rows", "table_rows", "The table's rows, when last counted.");
    put_members(out, "table", tables, "bytes", "table_bytes", "Their keys' and values' size.");
    put_members(out, "table", tables, "spans", "table_spans", "Key ranges in the table's map.");
    put_members(out, "table", tables, "salts", "table_salts", "Key ranges that are salted.");
    put_moves(out, json_get(status, "moves"));
    exposition_single(out, "moves_paused", "Whether moves are paused.",
                      value_of(json_get(status, "paused")));
}
