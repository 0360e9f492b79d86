#include "router/catalog/catalog.h"

#include <inttypes.h>

#include "base/size.h"
#include "router/catalog/identity.h"
#include "router/schema.h"

enum {
    LIVE = 1,
    FROZEN = 2,
    PAGE_ROWS = 1024
};

static struct stamp stamp_of(uint64_t epoch, uint64_t version)
{
    return (struct stamp){CATALOG_TABLE_BASE + epoch, version};
}

void catalog_point(struct router *router, const struct catalog_pointer *pointer)
{
    if (pointer->epoch <= router->catalog.epoch)
        return;
    struct link *link = link_add(router, &pointer->site);
    link->member = true;
    router->catalog = (struct catalog_pointer){pointer->epoch, link->site};
}

/* Runs `op`, whose stamps it sets, on one copy of the catalog. */
static enum status call_copy(struct work *work, struct link *link, struct stamp stamp,
                             struct shard_call *op)
{
    op->stamp = stamp;
    for (size_t i = 0; op->kind == SHARD_COMMIT && i < op->commit.count; i++)
        ((struct change *)op->commit.changes)[i].stamp = stamp;
    struct call call = {link, *op};
    call.op.scope = NULL;
    enum status status = calls_run(work, &call, 1);
    *op = call.op;
    return status;
}

static enum status set_fence(struct work *work, struct link *link, struct stamp stamp,
                             bytes_t payload)
{
    struct shard_call op = {.kind = SHARD_FENCE, .fence_payload = payload};
    return call_copy(work, link, stamp, &op);
}

static struct shard_scan page_from(struct cleave_key_range range)
{
    return (struct shard_scan){range, .row_limit = PAGE_ROWS, .size_limit = 4 * MIB};
}

static enum status fill_copy(struct work *work, const struct catalog_pointer *from,
                             const struct catalog_pointer *to)
{
    struct arena *arena = &work->scope->arena;
    struct link *source = link_add(work->router, &from->site);
    struct link *destination = link_add(work->router, &to->site);
    /* A list of shards that was read before it joined may have arrived since. */
    destination->member = true;
    struct stamp live = stamp_of(to->epoch, LIVE);
    struct row cluster = {.key = CATALOG_CLUSTER_KEY};
    struct shard_call op = {.kind = SHARD_GET, .get = {&cluster, 1}};
    TRY(set_fence(work, destination, live, BYTES("")));
    TRY(call_copy(work, destination, live, &op));
    if (cluster.version != VERSION_ABSENT)
        return ST_OK;

    struct change *changes = NULL;
    size_t count = 0;
    for (bytes_t start = BYTES("");; start = key_successor(arena, op.scan.last_key)) {
        op = (struct shard_call){.kind = SHARD_SCAN};
        op.scan = page_from((struct cleave_key_range){start, CLEAVE_KEY_END});
        TRY(call_copy(work, source, stamp_of(from->epoch, FROZEN), &op));
        for (size_t i = 0; i < op.scan.count; i++)
            *ARENA_PUSH(arena, changes, count) = (struct change){
                .action = CHANGE_PUT, .expected = VERSION_ABSENT, .row = op.scan.rows[i]};
        if (!op.scan.more)
            break;
    }
    op = (struct shard_call){.kind = SHARD_COMMIT, .commit = {changes, count}};
    return call_copy(work, destination, live, &op);
}

static enum status follow(struct work *work, const struct catalog_pointer *from,
                          const struct fence *refusal)
{
    const struct json *json;
    struct catalog_pointer to;
    if (refusal->stamp.map_version != FROZEN ||
        json_parse(work->scope, refusal->payload, &json) != ST_OK ||
        !catalog_pointer_read(json, &to))
        return fail(work->scope, ST_UNAVAILABLE, "Shard %s should hold the catalog, and does not",
                    from->site.name);
    /* Either race means that somebody else has filled it. */
    enum status status = fill_copy(work, from, &to);
    if (status != ST_OK && status != ST_CONFLICT && status != ST_STALE_MAP)
        return status == ST_UNKNOWN ? ST_UNAVAILABLE : status;
    catalog_point(work->router, &to);
    return ST_OK;
}

static enum status call_catalog(struct work *work, struct shard_call *op)
{
    for (;;) {
        struct catalog_pointer at = work->router->catalog;
        struct link *link = link_add(work->router, &at.site);
        enum status status = call_copy(work, link, stamp_of(at.epoch, LIVE), op);
        if (status == ST_STALE_MAP)
            TRY(follow(work, &at, &op->refusal));
        else if (status != ST_UNAVAILABLE || (at.epoch == work->router->catalog.epoch &&
                                              !call_await_shard(work, &(struct call){link, *op})))
            return status;
    }
}

enum status catalog_get(struct work *work, struct row *rows, size_t count)
{
    struct shard_call op = {.kind = SHARD_GET, .get = {rows, count}};
    return call_catalog(work, &op);
}

enum status catalog_scan(struct work *work, struct shard_scan *scan)
{
    struct shard_call op = {.kind = SHARD_SCAN, .scan = *scan};
    TRY(call_catalog(work, &op));
    *scan = op.scan;
    return ST_OK;
}

enum status catalog_list(struct work *work, bytes_t prefix, const struct row **out, size_t *count)
{
    struct arena *arena = &work->scope->arena;
    struct cleave_key_range range = range_of_prefix(arena, prefix);
    struct row *rows = NULL;
    for (*count = 0;;) {
        struct shard_scan scan = page_from(range);
        TRY(catalog_scan(work, &scan));
        for (size_t i = 0; i < scan.count; i++)
            *ARENA_PUSH(arena, rows, *count) = scan.rows[i];
        *out = rows;
        if (!scan.more)
            return ST_OK;
        range.start = key_successor(arena, scan.last_key);
    }
}

enum status catalog_commit(struct work *work, struct change *changes, size_t count)
{
    struct shard_call op = {.kind = SHARD_COMMIT, .commit = {changes, count}};
    enum status status = call_catalog(work, &op);
    const char *error = work->scope->error;
    for (size_t i = 0; status == ST_UNKNOWN && i < count; i++) {
        if (changes[i].action != CHANGE_PUT)
            continue;
        struct row row = {.key = changes[i].row.key};
        if (catalog_get(work, &row, 1) == ST_OK && row.version == changes[i].row.version)
            return ST_OK;
        work->scope->error = error;
        break;
    }
    return status;
}

struct change catalog_put(struct work *work, bytes_t key, bytes_t value, uint64_t expected)
{
    return (struct change){
        .action = CHANGE_PUT, .expected = expected, .row = {key, value, work_new_version(work)}};
}

struct change catalog_delete(bytes_t key, uint64_t expected)
{
    return (struct change){.action = CHANGE_DELETE, .expected = expected, .row.key = key};
}

struct change catalog_check(bytes_t key, uint64_t expected)
{
    return (struct change){.action = CHANGE_CHECK, .expected = expected, .row.key = key};
}

bytes_t catalog_key(struct arena *arena, const char *prefix, uint64_t number)
{
    return bytes_of(arena_printf(arena, "%s%" PRIu64, prefix, number));
}

enum status catalog_parse(struct scope *scope, const struct row *row, const struct json **out)
{
    *out = NULL;
    if (row->version != VERSION_ABSENT && json_parse(scope, row->value, out) != ST_OK)
        return fail(scope, ST_DAMAGED, "The catalog's row %.*s is damaged", BYTES_ARG(row->key));
    return ST_OK;
}

enum status catalog_found(struct work *work, struct link *link, struct change *changes,
                          size_t count)
{
    struct stamp live = stamp_of(1, LIVE);
    TRY(set_fence(work, link, live, BYTES("")));
    for (size_t i = 0; i + 1 < count; i++)
        changes[i].stamp = live;
    struct call call = {link, {.kind = SHARD_COMMIT, .commit = {changes, count}}};
    return calls_run(work, &call, 1);
}

enum status catalog_prepare(struct work *work, const struct catalog_pointer *next)
{
    return set_fence(work, link_add(work->router, &next->site), stamp_of(next->epoch, LIVE),
                     BYTES(""));
}

enum status catalog_move(struct work *work, const struct catalog_pointer *next)
{
    struct catalog_pointer from = work->router->catalog;
    if (from.epoch >= next->epoch)
        return ST_OK;
    /* A frozen catalog waits for its destination, so first see that it takes writes. */
    TRY(catalog_prepare(work, next));
    struct buffer pointer = {.arena = &work->scope->arena};
    catalog_pointer_write(&pointer, next);
    TRY(set_fence(work, link_add(work->router, &from.site), stamp_of(from.epoch, FROZEN),
                  buffer_bytes(&pointer)));
    struct row cluster = {.key = CATALOG_CLUSTER_KEY};
    return catalog_get(work, &cluster, 1);
}
