#include "jobs/hot/cooler.h"

#include <stdlib.h>

#include "base/memory.h"
#include "jobs/hot/findings.h"
#include "jobs/hot/recovery.h"
#include "jobs/hot/report.h"
#include "jobs/hot/snapshot.h"
#include "jobs/hot/treatment.h"
#include "jobs/hot/wording.h"
#include "router/catalog/table_row.h"
#include "router/heat/salting.h"

/* How long a table's findings are shown after its traffic stops. */
#define FINDINGS_LAST_US (10 * SECOND_US)

struct cooler {
    struct routine routine;
    const bool *leased;
    uint64_t report_id;
    uint64_t window_start_us;

    /* The rest is the lease holder's. */
    bool leading;
    struct recent_traffic traffic;
    struct watches watches;
    uint64_t attention; /* the cluster's, when the tables were last listed */
    bool has_findings;  /* the catalog's row may exist */
    bool has_snapshot;  /* the same */
};

/* One tick of the lease holder's. */
struct round {
    struct cooler *cooler;
    struct cluster cluster;
    struct members members;
    const struct heat_sample *heavy;
    size_t heavy_count;
};

struct prescription {
    const struct table *diagnosed;
    struct remedies remedies;
};

static enum status prescribe(struct work *work, const struct table *table,
                             struct remedies *remedies, void *context)
{
    const struct prescription *prescription = context;
    if (table->id != prescription->diagnosed->id ||
        table->salt_revision != prescription->diagnosed->salt_revision)
        return fail(work->scope, ST_IN_USE, "Somebody else has changed the table's salts");
    *remedies = prescription->remedies;
    return ST_OK;
}

static enum status remedy(struct work *work, struct cooler *cooler, struct watch *watch,
                          const struct load *load, const struct diagnosis *diagnosis)
{
    struct prescription prescription = {load->table, load->table->remedies};
    const char *done = NULL;
    TRY(recovery_review(work, watch, load, cooler->leased, &prescription.remedies, &done));
    if (!done)
        TRY(treat(work, watch, load, diagnosis, &prescription.remedies, &done));
    if (!done)
        return ST_OK;
    work_renew(work);
    TRY(remedies_alter(work, bytes_of(watch->name), prescribe, &prescription, NULL));
    bytes_t index = index_name_of(load->table);
    if (*done)
        node_log(work->router->node, "table %.*s%s%.*s: %s",
                 BYTES_ARG(table_user_name(load->table)), index.size ? ", index " : "",
                 BYTES_ARG(index), done);
    return ST_OK;
}

static void keep_findings(struct watch *watch, bytes_t findings, uint64_t now_us)
{
    free(watch->findings);
    watch->findings = findings.size
                          ? memcpy(must_calloc(findings.size + 1, 1), findings.data, findings.size)
                          : NULL;
    watch->findings_us = now_us;
}

/* A salted tail would have queries refused that work now. An index follows its table's setting. */
static enum status respect_max_fanout(struct work *work, const struct load *load,
                                      struct diagnosis *diagnosis)
{
    struct table owner = *load->table;
    if (owner.definition.owner.size > 0)
        TRY(table_read(work, owner.definition.owner, &owner));
    if (owner.settings.max_fanout > 0 && owner.settings.max_fanout < load->members.count) {
        diagnosis->ailment = AILMENT_UNTREATED;
        diagnosis->why = "it has the tail, and a salt would take queries past cleave:max-fanout";
    }
    return ST_OK;
}

static enum status examine(struct work *work, const struct round *round, struct watch *watch,
                           const struct point *points, size_t count, bool fresh)
{
    struct table table;
    work_renew(work);
    TRY(table_read(work, bytes_of(watch->name), &table));
    if (table.id != watch->table_id || table.state != TABLE_ACTIVE) {
        watch->has_remedies = false;
        keep_findings(watch, BYTES(""), 0);
        return ST_OK;
    }
    watch->has_remedies = table.remedies.salt_count || table.remedies.shift_count;
    struct load load = load_of(&work->scope->arena, &table, round->members, points, count);
    struct diagnosis diagnosis = diagnose(&load);
    if (diagnosis.ailment == AILMENT_TAIL)
        TRY(respect_max_fanout(work, &load, &diagnosis));
    struct evidence evidence = {&load,        &round->cluster,    &diagnosis,
                                round->heavy, round->heavy_count, watch->uses};
    if (fresh)
        keep_findings(watch, findings_of(&evidence), work_now_us(work));
    if (round->cluster.cooling && !round->cluster.paused)
        return remedy(work, round->cooler, watch, &load, &diagnosis);
    /* Cooling is timed afresh once it is allowed again. */
    watch->warmth_count = 0;
    return ST_OK;
}

static bool has_listed_key(const struct round *round, const struct watch *watch)
{
    for (size_t i = 0; i < round->heavy_count; i++) {
        if (round->heavy[i].table == watch->table_id)
            return findings_lists(&round->heavy[i], watch->uses);
    }
    return false;
}

/* `points` are the table's. */
static void visit(struct work *work, const struct round *round, struct watch *watch,
                  const struct point *points, size_t count)
{
    double rate = 0, uses = 0;
    for (size_t i = 0; i < count; i++) {
        rate += points[i].rate;
        uses += points[i].age == 0 ? (double)points[i].uses : 0;
    }
    watch->uses = watch->uses * FADING + uses * USE;
    bool shows = uses > 0 && has_listed_key(round, watch);
    bool matters = watch->has_remedies || rate >= BUSY_RATE || shows;
    if (watch->findings &&
        ((uses > 0 && !matters) || work_now_us(work) > watch->findings_us + FINDINGS_LAST_US))
        keep_findings(watch, BYTES(""), 0);
    if (!matters)
        return;
    struct scope scope = {0};
    struct work inner = work_within(work, &scope);
    (void)work_return(work, &inner, examine(&inner, round, watch, points, count, uses > 0));
}

/* Lists the tables again if one may have been made, or been given a remedy by somebody else. */
static enum status list_tables(struct work *work, struct round *round, const struct point *points,
                               size_t point_count)
{
    struct cooler *cooler = round->cooler;
    bool stale = !cooler->leading || cooler->attention != round->cluster.attention;
    for (size_t i = 0; i < point_count && !stale; i++)
        stale = points[i].age == 0 && !watches_find(&cooler->watches, points[i].table);
    if (!stale)
        return ST_OK;
    struct table *tables;
    size_t count;
    TRY(tables_read_all(work, &tables, &count));
    watches_update(&cooler->watches, tables, count);
    cooler->attention = round->cluster.attention;
    cooler->has_findings |= !cooler->leading;
    cooler->has_snapshot |= !cooler->leading;
    cooler->leading = true;
    return ST_OK;
}

static enum status store_findings(struct work *work, struct cooler *cooler)
{
    struct buffer list = {.arena = &work->scope->arena};
    json_open(&list, '[');
    for (size_t i = 0; i < cooler->watches.count; i++) {
        if (cooler->watches.list[i].findings)
            json_write_raw(&list, bytes_of(cooler->watches.list[i].findings));
    }
    bool found = list.size > 1;
    if (!found && !cooler->has_findings)
        return ST_OK;
    json_close(&list, ']');
    struct change change = found ? catalog_put(work, FINDINGS_KEY, buffer_bytes(&list), VERSION_ANY)
                                 : catalog_delete(FINDINGS_KEY, VERSION_ANY);
    work_renew(work);
    enum status status = catalog_commit(work, &change, 1);
    cooler->has_findings = found || status != ST_OK;
    return status;
}

/* Begins a tick with the reports that have come since the last, and deletes them. */
static enum status take_reports(struct work *work, struct recent_traffic *traffic)
{
    const struct row *reports;
    size_t count;
    TRY(catalog_list(work, BYTES(REPORT_KEY_PREFIX), &reports, &count));
    struct change *deletes = ARENA_NEW(&work->scope->arena, struct change, count);
    for (size_t i = 0; i < count; i++)
        deletes[i] = catalog_delete(reports[i].key, VERSION_ANY);
    if (count > 0)
        TRY(catalog_commit(work, deletes, count));
    traffic_tick(traffic);
    for (size_t i = 0; i < count; i++) {
        struct heat_window window = report_decode(work->scope, reports[i].value);
        traffic_add(traffic, &window);
    }
    return ST_OK;
}

static enum status lead(struct work *work, struct cooler *cooler, const struct heat_window *own)
{
    struct arena *arena = &work->scope->arena;
    struct round round = {.cooler = cooler};
    size_t count, at = 0;
    TRY(cluster_load(work, &round.cluster));
    TRY(take_reports(work, &cooler->traffic));
    traffic_add(&cooler->traffic, own);
    round.members = cluster_members(arena, &round.cluster);
    round.heavy = traffic_heavy(&cooler->traffic, arena, &round.heavy_count);
    const struct point *points = traffic_points(&cooler->traffic, arena, &count);
    TRY(list_tables(work, &round, points, count));
    for (size_t i = 0; i < cooler->watches.count && *cooler->leased; i++) {
        struct watch *watch = &cooler->watches.list[i];
        while (at < count && points[at].table < watch->table_id)
            at++;
        size_t first = at;
        while (at < count && points[at].table == watch->table_id)
            at++;
        visit(work, &round, watch, points + first, at - first);
    }
    TRY(store_findings(work, cooler));
    return snapshot_store(work, points, count, &cooler->has_snapshot);
}

static void stand_down(struct cooler *cooler)
{
    cooler->leading = false;
    traffic_clear(&cooler->traffic);
    watches_update(&cooler->watches, NULL, 0);
}

static uint64_t cooler_step(struct routine *routine, struct work *work)
{
    struct cooler *cooler = CONTAINER_OF(routine, struct cooler, routine);
    struct arena *arena = &work->scope->arena;
    uint64_t start_us = work_now_us(work);
    struct heat_window window =
        heat_take(work->router->node->heat, arena, GREATEST(start_us - cooler->window_start_us, 1));
    cooler->window_start_us = start_us;
    if (*cooler->leased) {
        (void)lead(work, cooler, &window);
    } else {
        stand_down(cooler);
        struct change report =
            catalog_put(work, catalog_key(arena, REPORT_KEY_PREFIX, cooler->report_id),
                        report_encode(arena, &window), VERSION_ANY);
        if (window.sample_count > 0)
            (void)catalog_commit(work, &report, 1);
    }
    return TICK_US - LEAST(work_now_us(work) - start_us, TICK_US / 2);
}

struct cooler *cooler_start(struct router *router, const bool *leased)
{
    struct cooler *cooler = must_calloc(1, sizeof *cooler);
    cooler->leased = leased;
    cooler->report_id = loop_random(router->loop);
    cooler->window_start_us = loop_now_us(router->loop);
    routine_start(&cooler->routine, router, cooler_step, TICK_US);
    return cooler;
}

void cooler_stop(struct task *task, struct cooler *cooler)
{
    routine_stop(task, &cooler->routine);
    stand_down(cooler);
    free(cooler);
}
