#include "router/catalog/table_record.h"

#include "router/catalog/definition_record.h"
#include "router/catalog/remedies_record.h"
#include "router/maps.h"

static const char *const state_names[] = {
    [TABLE_CREATING] = "creating",
    [TABLE_ACTIVE] = "active",
    [TABLE_DELETING] = "deleting",
};

/* The plan's base is left out if it is `usual`, as it is for a table with no salts at rest. */
static void plan_put(struct buffer *out, const char *name, const struct plan *plan,
                     const struct cleave_map *usual, struct layout_list *list)
{
    json_put_open(out, name, '{');
    json_put_unsigned(out, "membership", plan->membership);
    json_put_unsigned(out, "salt_revision", plan->salt_revision);
    json_put_text(out, "placement", scheme_placement_text(out->arena, plan->scheme));
    if (plan->scheme.function)
        json_put_text(out, "function", plan->scheme.function->name);
    if (!map_equal(&plan->base, usual))
        map_put(out, "base", &plan->base, list);
    json_close(out, '}');
}

static struct plan plan_read(struct record_reader *reader, const struct json *json,
                             const struct cleave_map *usual)
{
    const struct json *base = json_get(json, "base");
    struct plan plan = {
        .membership = json_unsigned(json_get(json, "membership")),
        .salt_revision = json_unsigned(json_get(json, "salt_revision")),
        .scheme.function = cleave_hash_find(json_text(json_get(json, "function"))),
        .base = base ? map_read(reader, base, usual->partition_parts) : *usual,
    };
    record_expect(reader,
                  scheme_placement_read(json_text(json_get(json, "placement")), &plan.scheme));
    return plan;
}

static void move_put(struct buffer *out, const struct table_move *move, struct layout_list *list)
{
    json_put_open(out, "move", '{');
    map_put(out, "target", &move->target, list);
    plan_put(out, "plan", &move->plan, &move->target, list);
    range_put(out, "transit", move->transit);
    range_put(out, "dirty", move->dirty);
    json_put_open(out, "dirty_shards", '[');
    for (size_t i = 0; i < move->dirty_count; i++)
        json_write_unsigned(out, move->dirty_shards[i]);
    json_close(out, ']');
    json_put_unsigned(out, "rows_moved_before", move->rows_moved_before);
    json_close(out, '}');
}

static const struct table_move *move_read(struct record_reader *reader, const struct json *json,
                                          size_t partition_parts)
{
    const struct json *shards = json_get(json, "dirty_shards");
    uint32_t *ids = ARENA_NEW(reader->arena, uint32_t, json_count(shards));
    for (size_t i = 0; i < json_count(shards); i++)
        ids[i] = (uint32_t)json_unsigned(&shards->children[i]);
    struct table_move *move = ARENA_NEW(reader->arena, struct table_move, 1);
    move->target = map_read(reader, json_get(json, "target"), partition_parts);
    move->plan = plan_read(reader, json_get(json, "plan"), &move->target);
    move->transit = range_read(reader, json_get(json, "transit"));
    move->dirty = range_read(reader, json_get(json, "dirty"));
    move->dirty_shards = ids;
    move->dirty_count = json_count(shards);
    move->rows_moved_before = json_unsigned(json_get(json, "rows_moved_before"));
    return move;
}

bytes_t table_encode(struct arena *arena, const struct table *table)
{
    struct buffer out = {.arena = arena};
    struct layout_list list = {0};
    json_open(&out, '{');
    json_put_unsigned(&out, "id", table->id);
    json_put_unsigned(&out, "version", table->version);
    json_put_text(&out, "state", state_names[table->state]);
    json_put_unsigned(&out, "created_us", table->created_us);
    json_put_unsigned(&out, "definition_version", table->definition_version);
    json_put_unsigned(&out, "fenced_version", table->fenced_version);
    json_put_unsigned(&out, "rows_moved", table->rows_moved);
    definition_put(&out, &table->definition);
    json_put_unsigned(&out, "salt_revision", table->salt_revision);
    remedies_put(&out, &table->remedies);
    map_put(&out, "map", &table->map, &list);
    plan_put(&out, "settled", &table->settled, &table->map, &list);
    if (table->move)
        move_put(&out, table->move, &list);
    layouts_put(&out, &list);
    json_close(&out, '}');
    return buffer_bytes(&out);
}

enum status table_decode(struct scope *scope, bytes_t record, struct table *out)
{
    const struct json *json = NULL;
    struct record_reader reader = {.arena = &scope->arena};
    record_expect(&reader, json_parse(scope, record, &json) == ST_OK);
    int state = bytes_index(json_text(json_get(json, "state")), state_names, COUNT_OF(state_names));
    *out = (struct table){
        .id = json_unsigned(json_get(json, "id")),
        .version = json_unsigned(json_get(json, "version")),
        .state = (enum table_state)state,
        .created_us = json_unsigned(json_get(json, "created_us")),
        .definition_version = json_unsigned(json_get(json, "definition_version")),
        .fenced_version = json_unsigned(json_get(json, "fenced_version")),
        .rows_moved = json_unsigned(json_get(json, "rows_moved")),
    };
    record_expect(&reader, state >= 0 && out->id > 0 && out->version > 0);
    struct table_definition *definition = &out->definition;
    definition_read(&reader, json, definition);
    out->salt_revision = json_unsigned(json_get(json, "salt_revision"));
    out->remedies = remedies_read(&reader, json);
    layouts_read(&reader, json);
    out->map = map_read(&reader, json_get(json, "map"), definition->key.partition_count);
    out->settled = plan_read(&reader, json_get(json, "settled"), &out->map);
    if (json_get(json, "move"))
        out->move = move_read(&reader, json_get(json, "move"), definition->key.partition_count);
    if (!reader.fault && settings_read(scope, definition->tags, definition->tag_count,
                                       &definition->key, &out->settings) != ST_OK)
        reader.fault = scope->error;
    if (reader.fault)
        return fail(scope, ST_DAMAGED, "The record of table %.*s cannot be used: %s",
                    BYTES_ARG(definition->name), reader.fault);
    return ST_OK;
}
