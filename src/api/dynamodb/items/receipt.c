#include "api/dynamodb/items/receipt.h"

#include "base/size.h"
#include "item/value_json.h"
#include "router/census.h"
#include "router/index.h"

struct receipt receipt_read(const struct param *request)
{
    static const char *const metrics[] = {"SIZE", "NONE", NULL};
    struct receipt receipt = {.capacity = capacity_read(request)};
    receipt.wants_collections =
        param_get_choice(request, "ReturnItemCollectionMetrics", metrics, 1) == 0;
    return receipt;
}

static double entry_units(struct index_entry entry)
{
    return entry.key.size > 0 ? capacity_write_units(entry.item.size) : 0;
}

/* An entry that moves is deleted and then put. One that does not change costs nothing. */
static double index_units(struct index_entry before, struct index_entry after)
{
    if (!bytes_equal(before.key, after.key))
        return entry_units(before) + entry_units(after);
    if (bytes_equal(before.item.attributes, after.item.attributes))
        return 0;
    return GREATEST(entry_units(before), entry_units(after));
}

void capacity_charge_write(struct capacity *capacity, const struct table *table,
                           const struct write *write)
{
    if (!capacity_wanted(capacity))
        return;
    const struct table_definition *definition = &table->definition;
    double units = capacity_write_units(GREATEST(write->before.size, write->after.size));
    capacity_charge(capacity, (struct charge){definition->name, .write_units = units});
    for (size_t i = 0; write->kind != WRITE_CHECK && i < definition->index_count; i++) {
        const struct index *index = &definition->indexes[i];
        units =
            index_units(index_entry_of(capacity->arena, table, index, write->key, write->before),
                        index_entry_of(capacity->arena, table, index, write->key, write->after));
        if (units > 0)
            capacity_charge(capacity, (struct charge){definition->name, index->name, index->local,
                                                      .write_units = units});
    }
}

static size_t count_local_indexes(const struct table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < table->definition.index_count; i++)
        count += table->definition.indexes[i].local;
    return count;
}

void receipt_add_collection(struct receipt *receipt, const struct table *table,
                            const struct write *write)
{
    if (!receipt->wants_collections || write->kind == WRITE_CHECK ||
        count_local_indexes(table) == 0)
        return;
    bytes_t key = cleave_key_prefix(write->key, table->definition.key.partition_count);
    for (size_t i = 0; i < receipt->collection_count; i++) {
        const struct collection *known = &receipt->collections[i];
        if (known->table->id == table->id && bytes_equal(known->partition_key, key))
            return;
    }
    *ARENA_PUSH(receipt->capacity.arena, receipt->collections, receipt->collection_count) =
        (struct collection){table, key, write->item.attributes};
}

void receipt_add(struct receipt *receipt, const struct table *table, const struct write *write)
{
    capacity_charge_write(&receipt->capacity, table, write);
    receipt_add_collection(receipt, table, write);
}

/* Collections have no limit, so their sizes are not kept. None outgrows its table and a copy of
 * that in each local index. The writes are done, so a count that cannot be read is left at 0. */
static uint64_t collection_bound_gb(struct work *work, const struct table *table)
{
    struct census census;
    uint64_t size =
        census_read(work, table->id, &census) == ST_OK ? census_total(&census).bytes : 0;
    return size * (1 + count_local_indexes(table)) / GIB + 1;
}

static void write_collection(struct buffer *out, const struct collection *collection,
                             uint64_t bound_gb)
{
    const struct key_schema *key = &collection->table->definition.key;
    json_open(out, '{');
    json_put_open(out, "ItemCollectionKey", '{');
    for (size_t i = 0; i < key->partition_count; i++) {
        json_write_name(out, key->attributes[i].name);
        value_to_json(out, value_find(collection->attributes, key->attributes[i].name));
    }
    json_close(out, '}');
    json_put_open(out, "SizeEstimateRangeGB", '[');
    json_write_real(out, 0);
    json_write_real(out, (double)bound_gb);
    json_close(out, ']');
    json_close(out, '}');
}

void receipt_put(struct api_call *call, const struct receipt *receipt)
{
    capacity_put(call->reply, &receipt->capacity);
    if (receipt->collection_count == 0)
        return;
    json_write_name(call->reply, BYTES("ItemCollectionMetrics"));
    write_collection(call->reply, receipt->collections,
                     collection_bound_gb(call->work, receipt->collections->table));
}

static void put_collections_of(struct api_call *call, const struct receipt *receipt,
                               const struct table *table)
{
    uint64_t bound_gb = collection_bound_gb(call->work, table);
    json_write_name(call->reply, table->definition.name);
    json_open(call->reply, '[');
    for (size_t i = 0; i < receipt->collection_count; i++) {
        if (receipt->collections[i].table->id == table->id)
            write_collection(call->reply, &receipt->collections[i], bound_gb);
    }
    json_close(call->reply, ']');
}

void receipt_put_lists(struct api_call *call, const struct receipt *receipt)
{
    capacity_put_list(call->reply, &receipt->capacity);
    if (receipt->collection_count == 0)
        return;
    const struct collection *all = receipt->collections;
    json_put_open(call->reply, "ItemCollectionMetrics", '{');
    for (size_t i = 0; i < receipt->collection_count; i++) {
        size_t first = 0;
        while (all[first].table->id != all[i].table->id)
            first++;
        if (first == i)
            put_collections_of(call, receipt, all[i].table);
    }
    json_close(call->reply, '}');
}
