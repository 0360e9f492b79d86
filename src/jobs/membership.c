#include "jobs/membership.h"

#include <assert.h>

#include "jobs/marks.h"
#include "router/catalog/identity.h"
#include "router/catalog/table_row.h"

#define RIVAL "Somebody else is adding a shard; try again"

enum {
    NAME_SIZE_MAX = 64
};

static enum status check_site(struct scope *scope, const struct cluster *cluster,
                              const struct site *site)
{
    size_t size = strlen(site->name);
    if (size == 0 || size > NAME_SIZE_MAX ||
        strspn(site->name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-") <
            size)
        return fail(scope, ST_INVALID,
                    "A shard's name has 1 to %d letters, digits, dots, dashes and underscores",
                    NAME_SIZE_MAX);
    if (site->weight < 1 || site->weight > WEIGHT_MAX)
        return fail(scope, ST_INVALID, "A shard's weight is from 1 to %d", WEIGHT_MAX);
    for (const struct site *other = cluster->sites; other < cluster->sites + cluster->site_count;
         other++) {
        bool same_name = strcmp(other->name, site->name) == 0;
        bool same_place = strcmp(other->location, site->location) == 0;
        if (same_name && !same_place)
            return fail(scope, ST_IN_USE, "Shard %s is already at another location", site->name);
        if (same_place && !same_name && !site_is_home(site))
            return fail(scope, ST_IN_USE, "Shard %s is already at that location", other->name);
    }
    if (site_is_embedded(site) && !cluster_has_embedded(cluster))
        return fail(scope, ST_INVALID,
                    "A cluster of PostgreSQL shards cannot take an embedded one: its other routers "
                    "could not reach it");
    return ST_OK;
}

enum status membership_with(struct work *work, struct cluster *cluster, const struct site *site)
{
    TRY(check_site(work->scope, cluster, site));
    struct site *known = cluster_site_named(cluster, bytes_of(site->name));
    if (known) {
        cluster->membership += known->weight != site->weight || known->state == SITE_DRAINING;
        known->weight = site->weight;
        known->state = known->state == SITE_DRAINING ? SITE_ACTIVE : known->state;
        return ST_OK;
    }
    if (cluster->site_count == CLEAVE_SHARDS_MAX)
        return fail(work->scope, ST_INVALID, "A cluster has at most %d shards", CLEAVE_SHARDS_MAX);
    size_t size = cluster->site_count * sizeof *site;
    cluster->sites = arena_grow(&work->scope->arena, cluster->sites, size, size + sizeof *site);
    cluster->sites[cluster->site_count++] = *site;
    cluster->membership++;
    return ST_OK;
}

enum status membership_without(struct work *work, struct cluster *cluster, bytes_t name)
{
    struct site *site = cluster_site_named(cluster, name);
    if (!site)
        return fail(work->scope, ST_INVALID, "There is no shard named %.*s", BYTES_ARG(name));
    if (site->state == SITE_DRAINING)
        return ST_OK;
    if (cluster_members(&work->scope->arena, cluster).count == 1)
        return fail(work->scope, ST_INVALID, "Shard %s is the only one left to hold the rows",
                    site->name);
    site->state = SITE_DRAINING;
    cluster->membership++;
    return ST_OK;
}

bool membership_revert(struct cluster *cluster)
{
    bool any = false;
    for (struct site *site = cluster->sites; site < cluster->sites + cluster->site_count; site++) {
        any |= site->state != SITE_ACTIVE;
        site->state = site->state == SITE_JOINING ? SITE_DRAINING : SITE_ACTIVE;
    }
    cluster->membership += any;
    return any;
}

/* A database that was drained may come back, but not an older copy of it, with rows. One
 * that was forgotten may still have copies on their way to it, which the fences shut out. */
static enum status check_empty(struct work *work, struct link *link)
{
    struct table *tables;
    size_t count;
    TRY(tables_read_all(work, &tables, &count));
    for (size_t i = 0; i < count; i++) {
        struct call fence = {link, table_fence_op(&work->scope->arena, &tables[i])};
        struct call call = {link, {.kind = SHARD_SCAN, .stamp = table_stamp(&tables[i])}};
        call.op.scan = (struct shard_scan){KEY_RANGE_ALL, .detail = SCAN_TOTALS, 1, 1};
        work_renew(work);
        enum status status = calls_run(work, &fence, 1);
        if (status == ST_OK)
            status = calls_run(work, &call, 1);
        if (status != ST_OK && status != ST_STALE_MAP)
            return status;
        if (status == ST_OK && call.op.scan.count > 0)
            return fail(work->scope, ST_IN_USE,
                        "The location holds old rows of this cluster; use an empty one");
    }
    return ST_OK;
}

struct joining {
    struct site site;
    bool known;
    struct cluster cluster; /* as it was when the id was reserved */
};

static enum status claim(struct work *work, const struct joining *joining)
{
    struct link *link = link_visit(work, &joining->site, true);
    struct identity found;
    TRY(identity_read(work, link, &found));
    if (found.cluster_id != 0) {
        const struct site *member = cluster_site(&joining->cluster, found.shard_id);
        if (found.cluster_id != work->router->cluster_id)
            return fail(work->scope, ST_IN_USE, "The location holds a shard of another cluster");
        if (member)
            return fail(work->scope, ST_IN_USE, "The location holds shard %s", member->name);
        if (found.shard_id > joining->site.id)
            return fail(work->scope, ST_IN_USE, RIVAL);
        TRY(check_empty(work, link));
    }
    struct identity identity = {work->router->cluster_id, joining->site.id, joining->cluster.round,
                                work->router->catalog, found.row_version};
    enum status status = identity_write(work, link, &identity);
    return status == ST_CONFLICT ? fail(work->scope, ST_IN_USE, RIVAL) : status;
}

static enum status reserve(struct work *work, struct cluster *cluster, void *context)
{
    struct joining *joining = context;
    joining->known = cluster_site_named(cluster, bytes_of(joining->site.name)) != NULL;
    if (joining->known)
        return membership_with(work, cluster, &joining->site);
    joining->site.id = cluster->next_shard_id++;
    joining->cluster = *cluster;
    return check_site(work->scope, cluster, &joining->site);
}

static enum status admit(struct work *work, struct cluster *cluster, void *context)
{
    const struct joining *joining = context;
    /* A later reservation may have claimed the same database by another URL. */
    if (cluster->next_shard_id != joining->site.id + 1)
        return fail(work->scope, ST_IN_USE, RIVAL);
    return membership_with(work, cluster, &joining->site);
}

enum status membership_add(struct work *work, struct site site)
{
    struct joining joining = {.site = site};
    joining.site.state = SITE_JOINING;
    TRY(cluster_alter(work, reserve, &joining));
    if (joining.known)
        return ST_OK;
    TRY(claim(work, &joining));
    return cluster_alter(work, admit, &joining);
}

/* Gives ST_CONFLICT once it has chosen another shard, because that changes the cluster. */
static enum status move_catalog_off(struct work *work, struct cluster *cluster)
{
    const struct site *holder = cluster_site(cluster, cluster->catalog_shard), *to = NULL;
    TRY(catalog_move(work, &(struct catalog_pointer){cluster->catalog_epoch, *holder}));
    if (holder->state != SITE_DRAINING)
        return ST_OK;
    for (const struct site *site = cluster->sites; site < cluster->sites + cluster->site_count;
         site++) {
        if (site->state != SITE_DRAINING &&
            (!to || (site_is_embedded(to) && !site_is_embedded(site))))
            to = site;
    }
    assert(to);
    struct catalog_pointer next = {++cluster->catalog_epoch, *to};
    cluster->catalog_shard = to->id;
    TRY(catalog_prepare(work, &next));
    struct change change = cluster_change(work, cluster);
    TRY(catalog_commit(work, &change, 1));
    TRY(catalog_move(work, &next));
    return fail(work->scope, ST_CONFLICT, "The catalog has just moved");
}

enum status membership_settle(struct work *work, struct cluster *cluster)
{
    bool joins = false, drains = false;
    for (size_t i = 0; i < cluster->site_count; i++) {
        joins |= cluster->sites[i].state == SITE_JOINING;
        drains |= cluster->sites[i].state == SITE_DRAINING;
    }
    if (!joins && !drains)
        return ST_OK;
    if (drains) {
        TRY(move_catalog_off(work, cluster));
        TRY(marks_spread_pointer(work, cluster));
    }
    size_t kept = 0;
    for (size_t i = 0; i < cluster->site_count; i++) {
        if (cluster->sites[i].state == SITE_DRAINING)
            continue;
        cluster->sites[kept] = cluster->sites[i];
        cluster->sites[kept++].state = SITE_ACTIVE;
    }
    cluster->site_count = kept;
    struct change change = cluster_change(work, cluster);
    return catalog_commit(work, &change, 1);
}
