#include "workloads/follower.h"

#include <inttypes.h>

#include "router/stream/streams.h"
#include "workloads/history.h"
#include "workloads/registers.h"
#include "world/process.h"

struct values {
    uint32_t *list;
    size_t count;
};

static struct {
    uint64_t read[STREAM_SHARDS_MAX]; /* how many records of each shard */
    uint32_t items[KEYS];             /* NO_VALUE until the stream tells */
    struct values expected, seen;
} follower;

void follower_reset(bool from_empty)
{
    memset(&follower, 0, sizeof follower);
    for (unsigned key = 0; key < KEYS; key++)
        follower.items[key] = from_empty ? NO_ITEM : NO_VALUE;
}

static void add_value(struct values *values, uint32_t value)
{
    *ARENA_PUSH(&world.scope.arena, values->list, values->count) = value;
}

static bool has_value(const struct values *values, uint32_t value)
{
    for (size_t i = 0; i < values->count; i++) {
        if (values->list[i] == value)
            return true;
    }
    return false;
}

void follower_expect(uint32_t value)
{
    add_value(&follower.expected, value);
}

static void apply(struct arena *arena, const struct stream_record *record)
{
    unsigned key = model_item_key(arena, record->keys);
    uint32_t before = model_value(arena, record->before), after = model_value(arena, record->after);
    TRACE("the stream changes item %u from %u to %u", key, before, after);
    if (follower.items[key] != NO_VALUE && follower.items[key] != before)
        violation("the stream changes item %u from %u, and had left it %u", key, before,
                  follower.items[key]);
    if (before == after || (after != NO_ITEM && has_value(&follower.seen, after)))
        violation("the stream has a change to item %u that no client made", key);
    follower.items[key] = after;
    add_value(&follower.seen, after);
}

/* Says whether there were any records. */
static bool read_page(struct work *work, const struct table *log, uint32_t shard)
{
    struct stream_page page;
    uint64_t read = follower.read[shard];
    if (!model_succeeded(work, stream_read(work, log, shard, read + 1, 1 + roll(16), &page)))
        return false;
    if (page.trimmed || page.ended)
        violation("record %" PRIu64 " of the stream is said to be gone", read + 1);
    /* Another client may have got there first. */
    for (size_t i = follower.read[shard] - read; i < page.count; i++, follower.read[shard]++)
        apply(&work->scope->arena, &page.records[i]);
    return page.count > 0;
}

static const struct table *find_log(struct work *work, const struct table *table)
{
    const struct table *log;
    if (!table || table->definition.stream.view == STREAM_NONE)
        return NULL;
    struct stream_name name = {REGISTERS_TABLE, table->definition.stream.label};
    return model_succeeded(work, streams_find(work, name, false, &log)) ? log : NULL;
}

void follower_step(struct work *work)
{
    const struct table *log = find_log(work, model_find(work, REGISTERS_TABLE));
    if (!log)
        return;
    uint32_t shard = roll(log->definition.stream.shard_count);
    struct stream_bounds bounds;
    /* That makes this router a second relay. */
    if (one_in(2))
        (void)model_succeeded(work, stream_bounds(work, log, shard, true, &bounds));
    work_renew(work);
    (void)read_page(work, log, shard);
}

void follower_check(struct work *observer)
{
    struct arena *arena = &observer->scope->arena;
    const struct table *table;
    MUST(observer->scope, tables_load(observer, REGISTERS_TABLE, &table));
    const struct table *log = find_log(observer, table);
    if (!log)
        return;
    for (uint32_t shard = 0; shard < log->definition.stream.shard_count;)
        shard += !read_page(observer, log, shard);
    for (unsigned key = 0; key < KEYS; key++) {
        bytes_t stored_key = model_key(arena, key);
        struct item item;
        MUST(observer->scope, items_get(observer, table, &stored_key, 1, true, &item));
        if (follower.items[key] != NO_VALUE && follower.items[key] != model_value(arena, item))
            violation("the stream leaves item %u as %u, and the table has %u", key,
                      follower.items[key], model_value(arena, item));
    }
    for (size_t i = 0; i < follower.expected.count; i++) {
        if (!has_value(&follower.seen, follower.expected.list[i]))
            violation("the stream lacks the write of %u", follower.expected.list[i]);
    }
}
