#include "api/dynamodb/request/capacity.h"

#include "base/json_write.h"

enum {
    READ_UNIT_SIZE = 4096,
    WRITE_UNIT_SIZE = 1024
};

struct capacity capacity_read(const struct param *request)
{
    static const char *const details[] = {"INDEXES", "TOTAL", "NONE", NULL};
    return (struct capacity){
        .detail = param_get_choice(request, "ReturnConsumedCapacity", details, CAPACITY_NONE),
        .arena = &request->checks->scope->arena};
}

static double whole_units(size_t size, size_t unit_size)
{
    size_t units = (size + unit_size - 1) / unit_size;
    return (double)GREATEST(units, 1);
}

double capacity_read_units(size_t size, bool consistent)
{
    return whole_units(size, READ_UNIT_SIZE) / (consistent ? 1 : 2);
}

double capacity_write_units(size_t size)
{
    return whole_units(size, WRITE_UNIT_SIZE);
}

static void add_units(struct charge *sum, const struct charge *charge)
{
    sum->read_units += charge->read_units;
    sum->write_units += charge->write_units;
}

void capacity_charge(struct capacity *capacity, struct charge charge)
{
    if (!capacity_wanted(capacity))
        return;
    if (capacity->transactional && charge.index.size == 0) {
        charge.read_units *= 2;
        charge.write_units *= 2;
    }
    for (size_t i = 0; i < capacity->count; i++) {
        struct charge *known = &capacity->charges[i];
        if (bytes_equal(known->table, charge.table) && bytes_equal(known->index, charge.index)) {
            add_units(known, &charge);
            return;
        }
    }
    *ARENA_PUSH(capacity->arena, capacity->charges, capacity->count) = charge;
}

static void put_units(struct buffer *out, const struct capacity *capacity,
                      const struct charge *charge)
{
    json_put_real(out, "CapacityUnits", charge->read_units + charge->write_units);
    if (capacity->transactional && charge->read_units > 0)
        json_put_real(out, "ReadCapacityUnits", charge->read_units);
    if (capacity->transactional && charge->write_units > 0)
        json_put_real(out, "WriteCapacityUnits", charge->write_units);
}

static void put_indexes(struct buffer *out, const struct capacity *capacity, bytes_t table,
                        bool local)
{
    bool opened = false;
    for (size_t i = 0; i < capacity->count; i++) {
        const struct charge *charge = &capacity->charges[i];
        if (!bytes_equal(charge->table, table) || charge->index.size == 0 || charge->local != local)
            continue;
        if (!opened)
            json_put_open(out, local ? "LocalSecondaryIndexes" : "GlobalSecondaryIndexes", '{');
        opened = true;
        json_write_name(out, charge->index);
        json_open(out, '{');
        put_units(out, capacity, charge);
        json_close(out, '}');
    }
    if (opened)
        json_close(out, '}');
}

static void write_table(struct buffer *out, const struct capacity *capacity, bytes_t table)
{
    struct charge total = {0}, own = {0};
    for (size_t i = 0; i < capacity->count; i++) {
        const struct charge *charge = &capacity->charges[i];
        if (!bytes_equal(charge->table, table))
            continue;
        add_units(&total, charge);
        if (charge->index.size == 0)
            own = *charge;
    }
    json_open(out, '{');
    json_put_string(out, "TableName", table);
    put_units(out, capacity, &total);
    if (capacity->detail == CAPACITY_INDEXES) {
        json_put_open(out, "Table", '{');
        put_units(out, capacity, &own);
        json_close(out, '}');
        put_indexes(out, capacity, table, true);
        put_indexes(out, capacity, table, false);
    }
    json_close(out, '}');
}

void capacity_put(struct buffer *out, const struct capacity *capacity)
{
    if (capacity->count == 0)
        return;
    json_write_name(out, BYTES("ConsumedCapacity"));
    write_table(out, capacity, capacity->charges[0].table);
}

void capacity_put_list(struct buffer *out, const struct capacity *capacity)
{
    if (!capacity_wanted(capacity))
        return;
    json_put_open(out, "ConsumedCapacity", '[');
    for (size_t i = 0; i < capacity->count; i++) {
        size_t first = 0;
        while (!bytes_equal(capacity->charges[first].table, capacity->charges[i].table))
            first++;
        if (first == i)
            write_table(out, capacity, capacity->charges[i].table);
    }
    json_close(out, ']');
}
