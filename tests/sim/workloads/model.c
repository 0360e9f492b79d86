#include "workloads/model.h"

#include <inttypes.h>

#include "item/number.h"
#include "world/process.h"

/* Enough for the items to fill several ranges of the least size. */
enum {
    PADDING_SIZE = 150
};

struct features features;
enum focus focus;

static struct value letter(char first, unsigned number)
{
    static const char letters[] = "0123456789abcdefghij";
    return (struct value){VALUE_S, {strchr(letters, first) + number, 1}};
}

bytes_t model_key(struct arena *arena, unsigned key)
{
    struct value parts[] = {letter('a', key / SORT_KEYS), letter('0', key % SORT_KEYS)};
    return key_encode(arena, parts, COUNT_OF(parts));
}

unsigned model_key_number(struct arena *arena, bytes_t key)
{
    struct value parts[KEY_ATTRIBUTES_MAX];
    if (key_decode(arena, key, parts) != 2)
        violation("a row has a key that no client wrote");
    return (unsigned)(*parts[0].payload.data - 'a') * SORT_KEYS + (*parts[1].payload.data - '0');
}

struct item model_item(struct arena *arena, unsigned key, uint32_t value)
{
    static const char padding[PADDING_SIZE];
    char room[CLEAVE_NUMBER_SIZE_MAX];
    struct buffer out = {.arena = arena};
    value_append_entry(&out, BYTES("p"), letter('a', key / SORT_KEYS));
    value_append_entry(&out, BYTES("pad"), (struct value){VALUE_B, {padding, sizeof padding}});
    value_append_entry(&out, BYTES("s"), letter('0', key % SORT_KEYS));
    value_append_entry(&out, BYTES("v"), (struct value){VALUE_N, number_from_count(value, room)});
    return item_of(buffer_bytes(&out));
}

struct item model_expired(struct arena *arena, struct item item)
{
    char room[CLEAVE_NUMBER_SIZE_MAX];
    struct buffer out = {.arena = arena};
    buffer_append(&out, item.attributes);
    value_append_entry(
        &out, BYTES("x"),
        (struct value){VALUE_N, number_from_count(WORLD_EPOCH_US / SECOND_US, room)});
    return item_of(buffer_bytes(&out));
}

unsigned model_item_key(struct arena *arena, struct item item)
{
    struct value parts[] = {value_find(item.attributes, BYTES("p")),
                            value_find(item.attributes, BYTES("s"))};
    return model_key_number(arena, key_encode(arena, parts, COUNT_OF(parts)));
}

uint32_t model_value(struct arena *arena, struct item item)
{
    if (!item_exists(item))
        return 0;
    struct value value = value_find(item.attributes, BYTES("v"));
    struct buffer text = {.arena = arena};
    uint64_t number;
    if (value.type == VALUE_N)
        number_to_text(value.payload, &text);
    if (!bytes_to_number(buffer_bytes(&text), UINT32_MAX, &number))
        violation("an item has the value \"%s\", which no client wrote", buffer_text(&text));
    return (uint32_t)number;
}

static struct placeholders *placeholder(struct scope *scope, int64_t number)
{
    const char *text = arena_printf(&scope->arena, "{\":n\":{\"N\":\"%" PRId64 "\"}}", number);
    const struct json *values;
    struct placeholders *placeholders;
    MUST(scope, json_parse(scope, bytes_of(text), &values));
    MUST(scope, placeholders_read(scope, NULL, values, &placeholders));
    return placeholders;
}

const struct condition *model_condition(struct scope *scope, const char *text, int64_t number)
{
    const struct condition *condition;
    MUST(scope, condition_parse(scope, placeholder(scope, number), "ConditionExpression",
                                bytes_of(text), &condition));
    return condition;
}

const struct update *model_update(struct scope *scope, const char *text, int64_t number)
{
    const struct update *update;
    MUST(scope, update_parse(scope, placeholder(scope, number), bytes_of(text), &update));
    return update;
}

void model_roll_scheme(struct arena *arena, struct table_definition *definition)
{
    static const char *const placements[] = {"fixed:7", "fixed:16", "ring:2", "random-ring:3"};
    static const char *const functions[] = {"xxh3", "xxh3", "cassandra-murmur3"};
    static const char *const boundaries[] = {"c", "b e", "b c d f"};
    struct tag *tags = ARENA_NEW(arena, struct tag, 3);
    if (one_in(3)) {
        tags[0] = (struct tag){BYTES(TAG_PARTITIONING), BYTES("range")};
        tags[1] = (struct tag){BYTES("cleave:split-bytes"), BYTES("1K")};
        tags[2] = (struct tag){BYTES("cleave:split-at"), bytes_of(PICK(boundaries))};
        definition->tag_count = 2 + roll(2);
    } else {
        tags[0] = (struct tag){BYTES(TAG_PLACEMENT), bytes_of(PICK(placements))};
        tags[1] = (struct tag){BYTES(TAG_HASH), bytes_of(PICK(functions))};
        definition->tag_count = 2;
    }
    definition->tags = tags;
}

void model_toggle_index(struct arena *arena, struct table_definition *definition)
{
    struct index by_value = {.name = BYTES("by-value"), .key = {{{BYTES("v"), VALUE_N}}, 1, 1}};
    struct index mirror = {
        MIRROR_INDEX, {{{BYTES("s"), VALUE_S}, {BYTES("p"), VALUE_S}}, 1, 2}, .projects_all = true};
    const struct index *chosen = one_in(2) ? &by_value : &mirror;
    struct index *indexes = ARENA_NEW(arena, struct index, definition->index_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < definition->index_count; i++) {
        if (!bytes_equal(definition->indexes[i].name, chosen->name))
            indexes[count++] = definition->indexes[i];
    }
    if (count == definition->index_count)
        indexes[count++] = *chosen;
    definition->indexes = indexes;
    definition->index_count = count;
}

void model_enable_stream(struct table_definition *definition)
{
    if (definition->stream.view == STREAM_NONE)
        definition->stream =
            (struct stream_setting){STREAM_NEW_AND_OLD_IMAGES, .shard_count = 1 + roll(2)};
}

void model_add_features(struct arena *arena, struct table_definition *definition)
{
    if (features.indexes && one_in(2))
        model_toggle_index(arena, definition);
    if (features.streams && one_in(2))
        model_enable_stream(definition);
    if (features.expiry)
        definition->expiry_attribute = BYTES("x");
}

struct table_definition model_definition(struct arena *arena, bytes_t name)
{
    static const struct json no_description = {.type = JSON_OBJECT};
    struct table_definition definition = {
        .name = name,
        .key = {{{BYTES("p"), VALUE_S}, {BYTES("s"), VALUE_S}}, .partition_count = 1, .count = 2},
        .description = &no_description,
    };
    model_roll_scheme(arena, &definition);
    return definition;
}

bool model_succeeded(struct work *work, enum status status)
{
    if (status == ST_OK)
        return true;
    const char *error = work->scope->error ? work->scope->error : "(no reason)";
    TRACE("%s: failed: %s", process_name(work), error);
    if (work->router->loop == world.loop && status != ST_STALE_TABLE)
        violation("a request that met no fault failed: %s", error);
    if (status == ST_STALE_TABLE)
        return false;
    bool fault = status == ST_BUSY || status == ST_UNAVAILABLE || status == ST_UNKNOWN ||
                 process_of(work)->crashed;
    if (!fault || world.climate.fair)
        violation("a request to %s failed with status %d: %s", process_name(work), status, error);
    return false;
}

const struct table *model_find(struct work *work, bytes_t name)
{
    const struct table *table;
    enum status status = tables_find(work, name, &table);
    if (status == ST_NOT_FOUND && bytes_equal(name, SCRATCH_TABLE))
        return NULL;
    return model_succeeded(work, status) ? table : NULL;
}
