#include "workloads/registers.h"

#include <inttypes.h>

#include "router/index.h"
#include "router/scan.h"
#include "router/transaction/transactions.h"
#include "workloads/follower.h"
#include "workloads/history.h"
#include "world/process.h"

enum {
    BATCH_MAX = 5
};

/* What a request may take past its deadline, to ask the catalog where a silent shard's rows are. */
#define OVERRUN_US (2 * SECOND_US)

struct record {
    uint64_t table_id;
    uint64_t deleted_tick; /* or 0 */
    struct history histories[KEYS];
    uint32_t last_seen[KEYS];
    struct record *next;
};

static struct record *records;
static uint32_t last_value;
static unsigned hot_key;

/* One request to one table. */
struct request {
    struct work *work;
    struct arena *arena;
    const struct table *table;
    struct record *record;
    uint64_t start;
};

void registers_reset(void)
{
    records = NULL;
    last_value = 0;
    hot_key = (unsigned)roll(KEYS);
}

static struct record *record_of(uint64_t table_id)
{
    struct record **link = &records;
    while (*link && (*link)->table_id != table_id)
        link = &(*link)->next;
    if (!*link) {
        *link = ARENA_NEW(&world.scope.arena, struct record, 1);
        (*link)->table_id = table_id;
    }
    return *link;
}

void registers_note_deleted(uint64_t table_id)
{
    struct record *record = record_of(table_id);
    record->deleted_tick = record->deleted_tick ? record->deleted_tick : world_tick();
}

static bool begin(struct work *work, bytes_t name, struct request *out)
{
    uint64_t start = world_tick();
    const struct table *table = model_find(work, name);
    *out = (struct request){work, &work->scope->arena, table, table ? record_of(table->id) : NULL,
                            start};
    return table != NULL;
}

static void note(const struct request *request, unsigned key, uint32_t found, uint32_t left,
                 bool known)
{
    struct record *record = request->record;
    if (known && record->deleted_tick && request->start > record->deleted_tick)
        violation("table %" PRIu64 " was served after it had been deleted", record->table_id);
    struct event event = {request->start, known ? world_tick() : TICK_NEVER, found, left};
    history_add(&world.scope.arena, &record->histories[key], event);
    record->last_seen[key] = left == NO_VALUE ? found : left;
    if (known && left != NO_VALUE && left != NO_ITEM &&
        request->table->definition.stream.view != STREAM_NONE &&
        bytes_equal(request->table->definition.name, REGISTERS_TABLE))
        follower_expect(left);
    world_digest((uint64_t)found << 32 | left);
    TRACE("%s: table %" PRIu64 " %c%u: found %d, left %d%s (%" PRIu64 " to %" PRIu64 ")",
          process_name(request->work), record->table_id, 'a' + key / SORT_KEYS, key % SORT_KEYS,
          (int)found, (int)left, known ? "" : " perhaps", event.start, world.tick);
}

static void note_read(const struct request *request, unsigned key, struct item item)
{
    note(request, key, model_value(request->arena, item), NO_VALUE, true);
}

static unsigned roll_key(void)
{
    return one_in(focus == FOCUS_REDEFINITIONS ? 2 : 4) ? hot_key : (unsigned)roll(KEYS);
}

/* The keys of a batch are distinct. */
static unsigned batch_key(unsigned first, size_t index)
{
    return (first + 5 * (unsigned)index) % KEYS;
}

static void get(const struct request *request, size_t count)
{
    struct work *work = request->work;
    unsigned first = roll_key();
    bytes_t keys[BATCH_MAX];
    struct item items[BATCH_MAX];
    for (size_t i = 0; i < count; i++)
        keys[i] = model_key(request->arena, batch_key(first, i));
    uint64_t upsets = process_of(work)->upsets;
    uint64_t deadline_us = GREATEST(work->deadline_us, work_now_us(work));
    enum status status = items_get(work, request->table, keys, count, true, items);
    if (process_of(work)->upsets == upsets && !process_of(work)->crashed &&
        work_now_us(work) > deadline_us + OVERRUN_US)
        violation("a read on %s overran its deadline", process_name(work));
    for (size_t i = 0; i < count && model_succeeded(work, status); i++)
        note_read(request, batch_key(first, i), items[i]);
}

static struct write plain_write(const struct request *request, unsigned key, uint32_t *left)
{
    *left = one_in(4) ? NO_ITEM : ++last_value;
    struct write write = {*left == NO_ITEM ? WRITE_DELETE : WRITE_PUT,
                          model_key(request->arena, key),
                          .item = model_item(request->arena, key, *left)};
    /* From now on, this value may be deleted, but no other. */
    if (features.expiry && *left != NO_ITEM && one_in(3)) {
        write.item = model_expired(request->arena, write.item);
        history_add(&world.scope.arena, &request->record->histories[key],
                    (struct event){request->start, TICK_NEVER, *left, NO_ITEM});
    }
    return write;
}

static bool write_one(const struct request *request)
{
    struct scope *scope = request->work->scope;
    unsigned key = roll_key();
    uint32_t left, expected = one_in(2) ? request->record->last_seen[key] : NO_VALUE;
    struct write write = plain_write(request, key, &left);
    if (write.kind == WRITE_PUT && one_in(3)) {
        write.kind = WRITE_UPDATE;
        write.update = model_update(scope, "SET v = :n REMOVE x", left);
    }
    if (expected != NO_VALUE)
        write.condition = model_condition(
            scope, expected == NO_ITEM ? "attribute_not_exists(v)" : "v = :n", expected);
    write.wants_before = write.condition || one_in(3);

    enum status status = items_write(request->work, request->table, &write);
    if (status == ST_CONDITION_FAILED) {
        if (model_value(request->arena, write.before) == expected)
            violation("a condition that held was said to have failed");
        note_read(request, key, write.before);
        return true;
    }
    if (status == ST_OK && write.wants_before) {
        uint32_t found = model_value(request->arena, write.before);
        if (expected != NO_VALUE && found != expected)
            violation("a write went ahead though its condition failed");
        expected = found;
    }
    if (status == ST_OK || status == ST_UNKNOWN)
        note(request, key, expected, left, status == ST_OK);
    return model_succeeded(request->work, status);
}

static void write_batch(const struct request *request, size_t count)
{
    unsigned first = roll_key();
    struct write writes[BATCH_MAX];
    uint32_t left[BATCH_MAX];
    for (size_t i = 0; i < count; i++)
        writes[i] = plain_write(request, batch_key(first, i), &left[i]);
    enum status status = items_write_batch(request->work, request->table, writes, count);
    for (size_t i = 0; i < count; i++) {
        if (status == ST_OK && !writes[i].done)
            violation("a batch succeeded without one of its writes");
        if (writes[i].done || status == ST_UNKNOWN)
            note(request, batch_key(first, i), NO_VALUE, left[i], writes[i].done);
    }
    (void)model_succeeded(request->work, status);
}

static void transact(const struct request *request, size_t count, bool writes)
{
    unsigned first = roll_key();
    struct action actions[BATCH_MAX];
    uint32_t left[BATCH_MAX];
    for (size_t i = 0; i < count; i++) {
        actions[i] = (struct action){request->table,
                                     .write = plain_write(request, batch_key(first, i), &left[i])};
        if (!writes || one_in(4)) {
            actions[i].write.kind = WRITE_CHECK;
            left[i] = NO_VALUE;
        }
    }
    enum status status = writes ? transaction_write(request->work, actions, count, NULL)
                                : transaction_read(request->work, actions, count);
    for (size_t i = 0; i < count; i++) {
        if (status == ST_OK || (status == ST_UNKNOWN && left[i] != NO_VALUE))
            note(request, batch_key(first, i), model_value(request->arena, actions[i].write.before),
                 left[i], status == ST_OK);
    }
    (void)model_succeeded(request->work, status == ST_CONFLICT ? ST_BUSY : status);
}

/* An index is never stale, so reading it is as good as reading each item. */
static void read_mirror(const struct request *request)
{
    struct work *work = request->work;
    const struct index *index = definition_index(&request->table->definition, MIRROR_INDEX);
    const struct table *entries;
    struct item items[KEYS] = {0};
    if (!index || index->backfilling ||
        !model_succeeded(work, index_table(work, request->table, index, &entries)))
        return;
    struct merge *merge =
        merge_open(work, entries, &(struct merge_request){.range = KEY_RANGE_ALL});
    for (struct scanned row;;) {
        if (!model_succeeded(work, scan_next(work, merge, &row)))
            return;
        if (!item_exists(row.item))
            break;
        items[model_item_key(request->arena, row.item)] = item_copy(request->arena, row.item);
    }
    /* One that is being dropped is no longer kept up. */
    const struct table *now;
    if (tables_load(work, request->table->definition.name, &now) != ST_OK ||
        !definition_index(&now->definition, MIRROR_INDEX) ||
        !bytes_equal(definition_index(&now->definition, MIRROR_INDEX)->storage, index->storage))
        return;
    for (unsigned key = 0; key < KEYS; key++)
        note_read(request, key, items[key]);
}

void registers_fill(struct work *work)
{
    struct request request;
    for (int i = 0; i < KEYS / BATCH_MAX && begin(work, REGISTERS_TABLE, &request); i++)
        write_batch(&request, BATCH_MAX);
}

/* The keys that a scan has yet to cover: from `low` up to, and without, `high`. */
struct cursor {
    unsigned low, high;
    bool reverse;
    const struct cleave_hash_range *segment; /* or NULL */
};

static bool cursor_covers(const struct cursor *cursor, struct arena *arena, unsigned key)
{
    if (!cursor->segment)
        return true;
    uint64_t hash = cleave_hash_key(&cleave_xxh3, cleave_key_prefix(model_key(arena, key), 1));
    return hash >= cursor->segment->first && hash <= cursor->segment->last;
}

static unsigned cursor_take(struct cursor *cursor)
{
    return cursor->reverse ? --cursor->high : cursor->low++;
}

static bool read_page(const struct request *request, struct cursor *cursor, size_t limit)
{
    struct cleave_key_range range = {
        cursor->low == 0 ? BYTES("") : model_key(request->arena, cursor->low),
        cursor->high == KEYS ? CLEAVE_KEY_END : model_key(request->arena, cursor->high)};
    /* A low guess makes for small batches. */
    struct merge_request merging = {range, cursor->reverse, SCAN_ROWS, .rows_wanted = roll(limit)};
    struct sieve sieve = {.segment = cursor->segment,
                          .partition_parts = 1,
                          .reverse = cursor->reverse,
                          .scratch.arena = request->arena};
    merging.sieve = cursor->segment ? &sieve : NULL;
    struct merge *merge = merge_open(request->work, request->table, &merging);
    for (; limit > 0; limit--) {
        struct scanned row;
        if (!model_succeeded(request->work, scan_next(request->work, merge, &row)))
            return false;
        unsigned key = item_exists(row.item) ? model_key_number(request->arena, row.key) : KEYS;
        if (key != KEYS && (key < cursor->low || key >= cursor->high ||
                            !cursor_covers(cursor, request->arena, key)))
            violation("a scan gave a row twice, out of order, or outside its range");
        for (unsigned passed;
             cursor->low < cursor->high && (passed = cursor_take(cursor)) != key;) {
            if (cursor_covers(cursor, request->arena, passed))
                note_read(request, passed, (struct item){0});
        }
        if (key == KEYS)
            break;
        note_read(request, key, row.item);
    }
    return true;
}

static bool scan(struct work *work, bytes_t name, struct cursor cursor)
{
    size_t limit = one_in(2) ? KEYS : 2 + roll(6);
    for (struct request request; cursor.low < cursor.high; work_renew(work)) {
        if (!begin(work, name, &request) || !read_page(&request, &cursor, limit))
            return false;
    }
    return true;
}

void registers_step(struct work *work)
{
    bytes_t name = one_in(6) ? SCRATCH_TABLE : REGISTERS_TABLE;
    uint64_t choice = roll(16);
    if (choice < 2) {
        struct cleave_hash_range segment = cleave_hash_part(roll(2), 2);
        struct cursor cursor = {.high = KEYS, .reverse = one_in(2)};
        cursor.segment = one_in(5) ? &segment : NULL;
        cursor.low += one_in(2) ? 0 : roll(KEYS / 2);
        cursor.high -= one_in(2) ? 0 : roll(KEYS / 2);
        (void)scan(work, name, cursor);
        return;
    }
    struct request request;
    if (!begin(work, name, &request))
        return;
    if (features.transactions && one_in(5))
        transact(&request, 1 + roll(3), one_in(2));
    else if (features.indexes && choice == 2)
        read_mirror(&request);
    else if (choice < 6)
        get(&request, one_in(3) ? 1 + roll(BATCH_MAX) : 1);
    else if (choice < 9)
        write_batch(&request, 1 + roll(BATCH_MAX));
    else
        (void)write_one(&request);
}

bool registers_probe(struct work *work)
{
    struct request request;
    return scan(work, REGISTERS_TABLE, (struct cursor){.high = KEYS, .reverse = one_in(2)}) &&
           begin(work, REGISTERS_TABLE, &request) && write_one(&request);
}

void registers_check(void)
{
    for (struct record *record = records; record; record = record->next) {
        for (unsigned key = 0; key < KEYS; key++) {
            const struct event *event = history_check(&record->histories[key]);
            if (event)
                violation("table %" PRIu64 " %c%u is not linearizable: nothing explains the "
                          "request that found %d (%" PRIu64 " to %" PRIu64 ")",
                          record->table_id, 'a' + key / SORT_KEYS, key % SORT_KEYS,
                          (int)event->found, event->start, event->end);
        }
    }
}
