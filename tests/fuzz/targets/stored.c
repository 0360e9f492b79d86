/* Bytes that a damaged shard might return, read as each kind of row, and as a key. */
#include "fuzz.h"
#include "item/value_json.h"
#include "router/catalog/identity.h"
#include "router/catalog/table_record.h"
#include "router/stream/record.h"
#include "router/transaction/intent.h"

static void read_item(struct scope *scope, bytes_t row)
{
    struct item item;
    struct buffer text = {.arena = &scope->arena};
    if (item_from_row(scope, row, &item) != ST_OK)
        return;
    (void)item_well_formed(item);
    (void)value_find(item.attributes, BYTES("m"));
    attributes_to_json(&text, item.attributes);
}

static void read_key(struct scope *scope, bytes_t key)
{
    struct value parts[KEY_ATTRIBUTES_MAX];
    size_t count = key_decode(&scope->arena, key, parts);
    /* A damaged escape is read as some byte, so only the parts must come back, and not the key. */
    struct value again[KEY_ATTRIBUTES_MAX];
    size_t count_again = key_decode(&scope->arena, key_encode(&scope->arena, parts, count), again);
    assert(count_again == count);
    for (size_t i = 0; i < count; i++)
        assert(value_equal(again[i], parts[i]));
}

static void read_table(struct scope *scope, bytes_t row)
{
    struct table table, again;
    if (table_decode(scope, row, &table) != ST_OK)
        return;
    struct cleave_shard_set set;
    cleave_map_cover(&table.map, KEY_RANGE_ALL, NULL, &set);
    assert(set.count > 0);
    (void)cleave_map_route(&table.map,
                           key_encode(&scope->arena, &(struct value){VALUE_B, BYTES("k")}, 1));
    bytes_t record = table_encode(&scope->arena, &table);
    enum status status = table_decode(scope, record, &again);
    assert(status == ST_OK && bytes_equal(table_encode(&scope->arena, &again), record));
}

void fuzz_one(struct scope *scope, bytes_t input)
{
    read_item(scope, input);
    read_key(scope, (bytes_t){input.data, LEAST(input.size, CLEAVE_KEY_SIZE_MAX)});
    read_table(scope, input);
    (void)identity_decode(scope, input, &(struct identity){0});
    (void)intent_unpack(scope, input, &(struct intent){0});
    (void)decision_of_row(scope, NULL, &(struct row){.value = input, .version = 1},
                          &(struct decision){0});
    (void)record_unpack(scope, input, &(struct stream_record){0});
    (void)head_unpack(scope, input, &(struct stream_bounds){0});
}
