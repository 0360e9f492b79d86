#include "rig.h"

#include "jobs/hot/findings.h"
#include "router/items.h"
#include "router/merge.h"
#include "router/plan.h"
#include "router/tables.h"
#include "world/network.h"
#include "world/observer.h"
#include "world/place.h"

#define NAME BYTES("subject")
#define IDLE_POLL_US (200 * MILLISECOND_US)

enum {
    CLIENTS = 4,
    BATCH = 20
};

struct rig rig;

static struct {
    void (*test)(void);
    size_t key_parts;
    pattern *uses; /* NULL while the clients rest */
    uint64_t number;
    uint64_t gap_us, due_us;
    size_t under_way;
} run;

bytes_t rig_key(struct arena *arena, const struct use *use)
{
    struct value parts[] = {{VALUE_S, bytes_of(use->partition)}, {VALUE_S, bytes_of(use->sort)}};
    return key_encode(arena, parts, run.key_parts);
}

struct item rig_item(struct arena *arena, uint64_t number)
{
    struct buffer attributes = {.arena = arena};
    bytes_t text = bytes_of(arena_printf(arena, "%-*llu", (int)rig.item_size, (long long)number));
    value_append_entry(&attributes, BYTES("v"), (struct value){VALUE_S, text});
    return item_of(buffer_bytes(&attributes));
}

static void query(struct work *work, const struct table *table, const struct use *use)
{
    struct value partition = {VALUE_S, bytes_of(use->partition)};
    struct cleave_key_range range =
        range_of_prefix(&work->scope->arena, key_encode(&work->scope->arena, &partition, 1));
    const struct row *row;
    struct merge_request request = {range, .detail = SCAN_KEYS, .rows_wanted = 1};
    MUST(work->scope, merge_next(merge_open(work, table, &request), &row));
    if (row)
        heat_note_query(work, table, range, row->key);
}

/* A batch's keys must differ. */
static bool repeats(const struct write *writes, size_t count, bytes_t key)
{
    for (size_t i = 0; i < count; i++) {
        if (bytes_equal(writes[i].key, key))
            return true;
    }
    return false;
}

static void use_batch(struct work *work, pattern *uses, size_t size)
{
    struct arena *arena = &work->scope->arena;
    struct use batch[BATCH] = {0};
    for (size_t i = 0; i < size; i++)
        uses(run.number++, &batch[i]);
    const struct table *table;
    MUST(work->scope, tables_find(work, NAME, &table));
    struct write writes[BATCH];
    struct item item = rig_item(arena, run.number), items[BATCH];
    bytes_t keys[BATCH], gets[BATCH];
    size_t write_count = 0, get_count = 0;
    for (size_t i = 0; i < size; i++) {
        keys[i] = rig_key(arena, &batch[i]);
        if (batch[i].kind == HEAT_GET)
            gets[get_count++] = keys[i];
        else if (batch[i].kind == HEAT_QUERY)
            query(work, table, &batch[i]);
        else if (repeats(writes, write_count, keys[i]))
            heat_note(work, table, keys[i], HEAT_WRITE);
        else
            writes[write_count++] =
                (struct write){batch[i].deletes ? WRITE_DELETE : WRITE_PUT, keys[i], .item = item};
    }
    if (get_count > 0)
        MUST(work->scope, items_get(work, table, gets, get_count, true, items));
    if (write_count > 0)
        MUST(work->scope, items_write_batch(work, table, writes, write_count));
    MUST(work->scope, tables_find(work, NAME, &table));
    for (size_t i = 0; i < size; i++)
        rig.uses_by_shard[cleave_map_route(&table->map, keys[i])]++;
}

static void take_turn(struct work *work)
{
    if (!run.uses) {
        task_sleep(work->task, IDLE_POLL_US);
        return;
    }
    uint64_t due_us = run.due_us += run.gap_us;
    task_sleep(work->task, due_us - LEAST(due_us, world.now_us));
    if (!run.uses)
        return;
    uint64_t start_us = world.now_us;
    work_renew(work);
    work->background = rig.background;
    run.under_way++;
    use_batch(work, run.uses, BATCH);
    run.under_way--;
    rig.longest_us = GREATEST(rig.longest_us, world.now_us - start_us);
}

void rig_drive(pattern *uses, unsigned rate, unsigned seconds)
{
    memset(rig.uses_by_shard, 0, sizeof rig.uses_by_shard);
    rig.longest_us = 0;
    run.due_us = run.uses ? run.due_us : world.now_us;
    run.uses = uses;
    run.gap_us = BATCH * SECOND_US / rate;
    task_sleep(rig.work->task, seconds * SECOND_US);
    work_renew(rig.work);
}

void rig_idle(unsigned seconds)
{
    run.uses = NULL;
    task_sleep(rig.work->task, seconds * SECOND_US);
    while (run.under_way > 0)
        task_sleep(rig.work->task, MILLISECOND_US);
    work_renew(rig.work);
}

void rig_fill(pattern *uses, uint64_t count)
{
    for (uint64_t done = 0; done < count; done += BATCH) {
        struct scope scope = {0};
        struct work work = work_begin(rig.work->task, &scope, rig.work->router);
        work.background = true;
        use_batch(&work, uses, LEAST(BATCH, count - done));
        arena_free(&scope.arena);
    }
    work_renew(rig.work);
    table_cache_report_writes(rig.work);
}

double rig_skew(void)
{
    uint64_t total = 0, most = 0;
    for (size_t i = 0; i < COUNT_OF(rig.uses_by_shard); i++) {
        total += rig.uses_by_shard[i];
        most = GREATEST(most, rig.uses_by_shard[i]);
    }
    EXPECT(total > 0);
    return (double)(most * rig.shard_count) / (double)total;
}

struct table rig_table(void)
{
    struct table table;
    work_renew(rig.work);
    MUST(rig.work->scope, table_read(rig.work, NAME, &table));
    return table;
}

void rig_await_settled(void)
{
    for (uint64_t limit_us = world.now_us + 60 * SECOND_US;;
         task_sleep(rig.work->task, IDLE_POLL_US)) {
        struct cluster cluster;
        struct table table = rig_table();
        MUST(rig.work->scope, cluster_load(rig.work, &cluster));
        if (table_is_settled(&table, &cluster))
            return;
        EXPECT(world.now_us < limit_us);
    }
}

struct cleave_key_range rig_partition(const char *partition)
{
    struct arena *arena = &rig.work->scope->arena;
    return range_of_prefix(arena,
                           key_encode(arena, &(struct value){VALUE_S, bytes_of(partition)}, 1));
}

size_t rig_fanout(struct cleave_key_range range)
{
    struct work work = work_begin(rig.work->task, rig.work->scope, rig.work->router);
    const struct table *table;
    const struct row *row;
    MUST(work.scope, tables_load(&work, NAME, &table));
    struct merge *merge =
        merge_open(&work, table, &(struct merge_request){range, .rows_wanted = 10});
    MUST(work.scope, merge_next(merge, &row));
    EXPECT(row);
    return work.cost.shard_count;
}

uint64_t rig_audit(void)
{
    rig_idle(0);
    rig_await_settled();
    struct table table = rig_table();
    uint64_t count = 0;
    for (size_t i = 0; i < places.count; i++) {
        struct scope scope = {0};
        struct shard_scan scan = place_rows(&places.list[i], &scope, table.id);
        for (size_t row = 0; row < scan.count && bytes_less(scan.rows[row].key, CLEAVE_KEY_END);
             row++) {
            EXPECT(cleave_map_route(&table.map, scan.rows[row].key) == i + 1);
            count++;
        }
        arena_free(&scope.arena);
    }
    return count;
}

static const struct json *findings(void)
{
    struct row row = {.key = FINDINGS_KEY};
    const struct json *list;
    work_renew(rig.work);
    MUST(rig.work->scope, catalog_get(rig.work, &row, 1));
    MUST(rig.work->scope, catalog_parse(rig.work->scope, &row, &list));
    return list;
}

const struct json *rig_finding(const char *kind, const char *key)
{
    const struct json *list = findings();
    for (size_t i = 0; i < json_count(list); i++) {
        const struct json *finding = &list->children[i];
        if (bytes_equal(json_text(json_get(finding, "kind")), bytes_of(kind)) &&
            (!key || bytes_equal(json_text(json_get(finding, "key")), bytes_of(key))))
            return finding;
    }
    return NULL;
}

size_t rig_finding_count(void)
{
    return json_count(findings());
}

bool finding_says(const struct json *finding, const char *member, const char *words)
{
    const char *text = json_text(json_get(finding, member)).data;
    return text && strstr(text, words);
}

static void create_table(const char *tags)
{
    static const struct json no_description = {.type = JSON_OBJECT};
    struct arena *arena = &rig.work->scope->arena;
    struct tag *list = NULL;
    size_t count = 0;
    while (*tags) {
        size_t key = strcspn(tags, "="), size = strcspn(tags, ",");
        *ARENA_PUSH(arena, list, count) =
            (struct tag){{tags, key}, {tags + key + 1, size - key - 1}};
        tags += size + (tags[size] == ',');
    }
    struct table_definition definition = {
        NAME,
        {{{BYTES("p"), VALUE_S}, {BYTES("s"), VALUE_S}}, 1, run.key_parts},
        list,
        count,
        .description = &no_description};
    const struct table *table;
    MUST(rig.work->scope, tables_create(rig.work, &definition, &table));
}

void rig_open(size_t shards, size_t routers, size_t key_parts, const char *tags)
{
    rig.shard_count = shards;
    run.key_parts = key_parts;
    places_open(shards, 0);
    observer_found_cluster(rig.work, shards);
    create_table(tags);
    /* Their seconds then begin at different moments. */
    for (size_t i = 0; i < routers; i++) {
        process_start(take_turn, CLIENTS);
        task_sleep(rig.work->task, roll(SECOND_US));
    }
    rig_idle(1);
}

static void direct(struct task *task, void *argument)
{
    (void)argument;
    world.climate = (struct climate){.latency_us = MILLISECOND_US,
                                     .deadline_us = 10 * SECOND_US,
                                     .think_us = 1,
                                     .chunk_size = 64 << 10,
                                     .fair = true};
    struct node node = {&direct_connector, .deadline_us = SECOND_US};
    node_init(&node);
    struct scope scope = {0};
    struct work work = work_begin(task, &scope, router_new(&node, world.loop));
    rig = (struct rig){&work, .item_size = 20};
    run.test();
    rig_idle(0);
    processes_end(task);
    network_flush();
    arena_free(&scope.arena);
    router_free(task, work.router);
    node_destroy(&node);
}

void rig_run(uint64_t seed, void (*test)(void))
{
    memset(&run, 0, sizeof run);
    run.test = test;
    world_run(seed, false, direct);
}
