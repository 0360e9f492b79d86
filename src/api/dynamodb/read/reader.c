#include "api/dynamodb/read/reader.h"

#include "router/heat/heat.h"
#include "router/items.h"

enum {
    POINTS_MAX = 100, /* items read by key at once, as in a batch */
    /* A filter or a projection can be megabytes long, and a page can have a great many items. */
    TURN_WEIGHT_MAX = 1 << 23,
    PAGE_WEIGHT_MAX = 1 << 30
};

enum status reader_limit_fanout(struct reader *reader)
{
    const struct key_plan *plan = &reader->plan;
    size_t max_fanout = reader->source.table->settings.max_fanout;
    if (max_fanout == 0 || (plan->count == 1 && plan->fixed >= reader->source.key->partition_count))
        return ST_OK;
    if (!reader->unpaged && (reader->limit || reader->items_wanted)) {
        reader->max_fanout = max_fanout;
        return ST_OK;
    }
    struct scope *scope = reader->work->scope;
    struct shard_list shards = key_plan_cover(&scope->arena, plan, &reader->source.rows->map);
    return fanout_check(scope, shards.count, max_fanout);
}

static size_t step_index(const struct reader *reader, size_t steps_before)
{
    return reader->reverse ? reader->plan.count - 1 - steps_before : steps_before;
}

static struct cleave_key_range range_left(const struct reader *reader)
{
    if (reader->after.size == 0)
        return KEY_RANGE_ALL;
    if (reader->reverse)
        return (struct cleave_key_range){BYTES(""), reader->after};
    return (struct cleave_key_range){key_successor(&reader->work->scope->arena, reader->after),
                                     CLEAVE_KEY_END};
}

static bool reads_points(const struct reader *reader)
{
    const struct key_plan *plan = &reader->plan;
    return plan->fixed == reader->source.rows->definition.key.count && plan->count <= POINTS_MAX &&
           !reader->source.index && reader->after.size == 0 && !reader->trace &&
           !reader->max_fanout;
}

static enum status read_points(struct reader *reader)
{
    struct arena *arena = &reader->work->scope->arena;
    size_t count = reader->plan.count;
    bytes_t *keys = ARENA_NEW(arena, bytes_t, count);
    struct item *items = ARENA_NEW(arena, struct item, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = reader->plan.steps[i].range.start;
    reader->points = items;
    return items_get(reader->work, reader->source.rows, keys, count, reader->consistent, items);
}

static size_t rows_wanted(const struct reader *reader)
{
    uint64_t left = reader->limit ? reader->limit - reader->scanned_count : 0;
    return reader->items_wanted && (left == 0 || reader->items_wanted < left) ? reader->items_wanted
                                                                              : left;
}

static void open_step(struct reader *reader, const struct key_step *step)
{
    reader->range = range_overlap(step->range, range_left(reader));
    if (range_empty(reader->range))
        return;
    reader->sieve = (struct sieve){step->boxes,     step->seeks ? step->box_count : 0,
                                   reader->segment, reader->source.key->partition_count,
                                   reader->reverse, .scratch.arena = &reader->work->scope->arena};
    struct merge_request request = {
        reader->range,       reader->reverse,
        SCAN_ROWS,           step->seeks || reader->segment ? &reader->sieve : NULL,
        rows_wanted(reader), reader->max_fanout,
        reader->trace};
    reader->merge = merge_open(reader->work, reader->source.rows, &request);
}

static double read_units(const struct reader *reader)
{
    return reader->earlier_units +
           capacity_read_units(reader->scanned_size - reader->earlier_size, reader->consistent);
}

/* Sets `last`. */
static enum status scan_one(struct reader *reader)
{
    for (;;) {
        if (reader->merge) {
            TRY(reader->fetches
                    ? fetcher_next(reader->work, &reader->fetcher, &reader->source, reader->merge,
                                   rows_wanted(reader), &reader->last, &reader->fetched)
                    : scan_next(reader->work, reader->merge, &reader->last));
            bool found = item_exists(reader->last.item);
            if (found && reader->scanned_count == 0)
                heat_note_query(reader->work, merge_table(reader->merge), reader->range,
                                reader->last.key);
            if (found)
                return ST_OK;
            merge_close(reader->merge);
            reader->merge = NULL;
        }
        reader->last = (struct scanned){0};
        if (reader->steps_begun == reader->plan.count)
            return ST_OK;
        if (reader->steps_begun == 0 && reads_points(reader))
            TRY(read_points(reader));
        if (reader->steps_begun > 0) {
            reader->earlier_units = read_units(reader);
            reader->earlier_size = reader->scanned_size;
        }
        size_t index = step_index(reader, reader->steps_begun++);
        const struct key_step *step = &reader->plan.steps[index];
        if (!reader->points) {
            open_step(reader, step);
        } else if (item_exists(reader->points[index])) {
            reader->last = (struct scanned){step->range.start, reader->points[index]};
            return ST_OK;
        }
    }
}

static bool page_is_full(const struct reader *reader)
{
    if (reader->limit && reader->scanned_count == reader->limit)
        return true;
    return !reader->unpaged && (reader->scanned_size + reader->fetched_size >= PAGE_SIZE_MAX ||
                                reader->weight >= PAGE_WEIGHT_MAX);
}

/* Counts the work on one more item, and lets the loop's other requests run now and then. */
static void pace(struct reader *reader)
{
    if (reader->weight - reader->weight_at_yield >= TURN_WEIGHT_MAX) {
        reader->weight_at_yield = reader->weight;
        task_yield(reader->work->task);
    }
    reader->weight +=
        reader->projection_weight + (reader->filter ? condition_weight(reader->filter) : 0);
}

enum status reader_next(struct reader *reader, struct scanned *out)
{
    while (!page_is_full(reader)) {
        pace(reader);
        TRY(scan_one(reader));
        struct item item = reader->last.item;
        if (!item_exists(item))
            break;
        reader->scanned_count++;
        reader->scanned_size += item.size;
        if (reader->fetches) {
            item = reader->fetched;
            reader->fetched_size += item.size;
            reader->fetched_units += capacity_read_units(item.size, reader->consistent);
        }
        if (item_exists(item) &&
            (!reader->filter || condition_holds(reader->filter, item.attributes))) {
            *out = (struct scanned){reader->last.key, item};
            return ST_OK;
        }
    }
    *out = (struct scanned){0};
    return ST_OK;
}

void reader_charge(const struct reader *reader, struct capacity *capacity)
{
    const struct index *index = reader->source.index;
    struct charge charge = {reader->source.table->definition.name,
                            .read_units = reader->fetched_units};
    if (index) {
        capacity_charge(capacity, charge);
        charge.index = index->name;
        charge.local = index->local;
    }
    charge.read_units = read_units(reader);
    capacity_charge(capacity, charge);
}
