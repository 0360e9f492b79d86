#include "router/backup/cut.h"

#include "router/catalog/identity.h"
#include "shard/snapshot.h"

/* After a hold that failed, writes catch up before the next. */
#define RETRY_US (2 * SNAPSHOT_PAUSE_MAX_US)

struct part {
    struct link *link;
    struct snapshot *snapshot;
    bool shares; /* a sibling's snapshot */
};

struct cut {
    struct part *parts;
    size_t count;
    const struct part *last; /* the one that is not held */
    struct catalog_pointer catalog;
    uint64_t pause_us;
};

typedef bool part_filter(const struct cut *cut, const struct part *part);

static bool is_any(const struct cut *cut, const struct part *part)
{
    (void)cut, (void)part;
    return true;
}

static bool is_last(const struct cut *cut, const struct part *part)
{
    return part == cut->last;
}

static bool is_held(const struct cut *cut, const struct part *part)
{
    return part != cut->last;
}

static void close_cut(void *argument)
{
    struct cut *cut = argument;
    for (struct part *part = cut->parts; part < cut->parts + cut->count; part++) {
        if (!part->shares)
            part->snapshot->close(part->snapshot);
        part->link->calls--;
    }
    cut->count = 0;
}

static enum status add_part(struct work *work, struct cut *cut, const struct site *site)
{
    struct part *part = &cut->parts[cut->count];
    struct identity identity;
    TRY(link_find(work, site->id, &part->link));
    /* This passes the shard's guard, or says why it cannot be reached. */
    TRY(identity_read(work, part->link, &identity));
    struct shard *shard = part->link->shard;
    if (!shard->snapshot)
        return fail(work->scope, ST_UNSUPPORTED, "Shard %s takes no snapshots", site->name);
    const struct part *sibling = cut->parts;
    while (sibling < part && !(shard->engine && sibling->link->shard->engine == shard->engine))
        sibling++;
    part->shares = sibling < part;
    part->snapshot = part->shares ? sibling->snapshot : shard->snapshot(shard);
    /* A store in memory cannot be held, and only the home store can be in memory. */
    if (!part->shares && (!cut->last || site_is_home(site)))
        cut->last = part;
    part->link->calls++;
    cut->count++;
    return ST_OK;
}

static void start_step(struct work *work, const struct part *part, enum snapshot_step step,
                       struct call *call)
{
    call->link = part->link;
    call->op.shard = part->link->shard;
    call->op.scope = scope_child(work->scope);
    snapshot_start(work->task, part->snapshot, step, &call->op);
}

/* Takes the step on those engines together. */
static enum status run_step(struct work *work, const struct cut *cut, part_filter *wanted,
                            enum snapshot_step step)
{
    struct call *calls = ARENA_NEW(&work->scope->arena, struct call, cut->count);
    size_t count = 0;
    for (const struct part *part = cut->parts; part < cut->parts + cut->count; part++) {
        if (!part->shares && wanted(cut, part))
            start_step(work, part, step, &calls[count++]);
    }
    for (size_t i = 0; i < count; i++)
        shard_wait(&calls[i].op);
    for (size_t i = 0; i < count; i++)
        TRY(call_explain(work, &calls[i]));
    return ST_OK;
}

static enum status try_take(struct work *work, struct arena *arena, struct cut *cut)
{
    struct cluster before, after;
    TRY(cluster_load(work, &before));
    *cut = (struct cut){ARENA_NEW(arena, struct part, before.site_count),
                        .catalog = work->router->catalog};
    for (size_t i = 0; i < before.site_count; i++)
        TRY(add_part(work, cut, &before.sites[i]));
    TRY(run_step(work, cut, is_any, SNAPSHOT_PREPARE));

    uint64_t start_us = work_now_us(work);
    TRY(run_step(work, cut, is_held, SNAPSHOT_HOLD));
    TRY(run_step(work, cut, is_last, SNAPSHOT_TAKE));
    TRY(run_step(work, cut, is_held, SNAPSHOT_RESUME));
    cut->pause_us = work_now_us(work) - start_us;

    /* Neither goes back, so what holds before and after held at the moment of the cut. */
    TRY(cluster_load(work, &after));
    bool same =
        after.revision == before.revision && work->router->catalog.epoch == cut->catalog.epoch;
    return same ? ST_OK : ST_CONFLICT;
}

enum status cut_take(struct work *work, struct scope *scope, struct cut **out)
{
    struct cut *cut = *out = ARENA_NEW(&scope->arena, struct cut, 1);
    arena_on_free(&scope->arena, close_cut, cut);
    for (enum status status; (status = try_take(work, &scope->arena, cut)) != ST_OK;) {
        close_cut(cut);
        if (status != ST_CONFLICT)
            return status;
        if (work_now_us(work) + 2 * RETRY_US >= work->deadline_us)
            return fail(work->scope, ST_BUSY, "The shards were too busy to pause at one moment");
        task_sleep(work->task, RETRY_US);
    }
    return ST_OK;
}

enum status cut_scan(struct work *work, const struct cut *cut, uint32_t shard, uint64_t table,
                     struct shard_scan *scan)
{
    for (const struct part *part = cut->parts; part < cut->parts + cut->count; part++) {
        if (part->link->site.id != shard)
            continue;
        struct call call = {.op = {.kind = SHARD_SCAN, .stamp.table = table, .scan = *scan}};
        start_step(work, part, SNAPSHOT_SCAN, &call);
        shard_wait(&call.op);
        *scan = call.op.scan;
        return call_explain(work, &call);
    }
    return fail(work->scope, ST_DAMAGED, "The catalog names a shard that is not in the cluster");
}

enum status cut_scan_catalog(struct work *work, const struct cut *cut, struct shard_scan *scan)
{
    return cut_scan(work, cut, cut->catalog.site.id, CATALOG_TABLE_BASE + cut->catalog.epoch, scan);
}

uint64_t cut_pause_us(const struct cut *cut)
{
    return cut->pause_us;
}
