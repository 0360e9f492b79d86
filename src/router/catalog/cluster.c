#include "router/catalog/cluster.h"

#include "router/catalog/fingerprint.h"
#include "router/catalog/identity.h"

static enum status decode(struct scope *scope, const struct row *row, struct cluster *out)
{
    const struct json *json;
    TRY(catalog_parse(scope, row, &json));
    const struct json *sites = json_get(json, "shards");
    *out = (struct cluster){
        .revision = json_unsigned(json_get(json, "revision")),
        .membership = json_unsigned(json_get(json, "membership")),
        .next_shard_id = (uint32_t)json_unsigned(json_get(json, "next_shard_id")),
        .catalog_epoch = json_unsigned(json_get(json, "catalog_epoch")),
        .catalog_shard = (uint32_t)json_unsigned(json_get(json, "catalog_shard")),
        .sites = ARENA_NEW(&scope->arena, struct site, json_count(sites) + 1),
        .site_count = json_count(sites),
        .paused = json_true(json_get(json, "paused")),
        .throttle = json_unsigned(json_get(json, "throttle")),
        .cooling = json_true(json_get(json, "cooling")),
        .row_version = row->version,
    };
    bool valid = out->site_count > 0;
    for (size_t i = 0; i < out->site_count; i++)
        valid &= site_read(&sites->children[i], &out->sites[i]);
    if (!valid || !cluster_site(out, out->catalog_shard))
        return fail(scope, ST_DAMAGED, "The catalog's list of shards is damaged");
    if (json_unsigned(json_get(json, "fingerprint")) != fingerprint_of(&cleave_xxh3))
        return fail(scope, ST_DAMAGED,
                    "This build encodes or hashes keys differently from the one that stored them");
    return ST_OK;
}

struct change cluster_change(struct work *work, const struct cluster *cluster)
{
    struct buffer out = {.arena = &work->scope->arena};
    json_open(&out, '{');
    json_put_unsigned(&out, "fingerprint", fingerprint_of(&cleave_xxh3));
    json_put_unsigned(&out, "revision", cluster->revision + 1);
    json_put_unsigned(&out, "membership", cluster->membership);
    json_put_unsigned(&out, "next_shard_id", cluster->next_shard_id);
    json_put_unsigned(&out, "catalog_epoch", cluster->catalog_epoch);
    json_put_unsigned(&out, "catalog_shard", cluster->catalog_shard);
    json_put_boolean(&out, "paused", cluster->paused);
    json_put_unsigned(&out, "throttle", cluster->throttle);
    json_put_boolean(&out, "cooling", cluster->cooling);
    json_put_open(&out, "shards", '[');
    for (size_t i = 0; i < cluster->site_count; i++) {
        json_open(&out, '{');
        site_write(&out, &cluster->sites[i]);
        json_close(&out, '}');
    }
    json_close(&out, ']');
    json_close(&out, '}');
    return catalog_put(work, CATALOG_CLUSTER_KEY, buffer_bytes(&out), cluster->row_version);
}

struct change cluster_check(const struct cluster *cluster)
{
    return catalog_check(CATALOG_CLUSTER_KEY, cluster->row_version);
}

struct change cluster_attention(struct work *work)
{
    return catalog_put(work, CATALOG_ATTENTION_KEY, BYTES("{}"), VERSION_ANY);
}

static void update_links(struct router *router, const struct cluster *cluster,
                         const struct json *marks)
{
    if (cluster->revision > router->cluster_revision) {
        router->cluster_revision = cluster->revision;
        for (size_t i = 0; i < cluster->site_count; i++)
            link_add(router, &cluster->sites[i]);
        for (size_t i = 0; i < router->link_count; i++) {
            struct link *link = router->links[i];
            link->member =
                cluster_site(cluster, link->site.id) || link->site.id == router->catalog.site.id;
        }
    }
    for (size_t i = 0; i < json_count(marks); i++) {
        const struct json *entry = &marks->children[i];
        struct link *link = link_known(router, (uint32_t)json_unsigned(json_get(entry, "shard")));
        if (link)
            link->mark = GREATEST(link->mark, json_unsigned(json_get(entry, "mark")));
    }
}

enum status cluster_load(struct work *work, struct cluster *out)
{
    struct router *router = work->router;
    uint64_t highest_mark = router->highest_mark;
    struct row rows[] = {
        {.key = CATALOG_CLUSTER_KEY}, {.key = CATALOG_MARKS_KEY}, {.key = CATALOG_ATTENTION_KEY}};
    const struct json *marks;
    TRY(catalog_get(work, rows, COUNT_OF(rows)));
    TRY(decode(work->scope, &rows[0], out));
    TRY(catalog_parse(work->scope, &rows[1], &marks));
    out->round = json_unsigned(json_get(marks, "round"));
    out->marks_version = rows[1].version;
    out->attention = rows[2].version;
    if (out->round < highest_mark) {
        link_add(router, &router->catalog.site)->refusal = SHARD_REWOUND;
        return fail(work->scope, ST_UNAVAILABLE, "Shard %s is unavailable: " SHARD_REWOUND,
                    router->catalog.site.name);
    }
    update_links(router, out, json_get(marks, "reached"));
    return ST_OK;
}

enum status cluster_alter(struct work *work, cluster_edit *edit, void *context)
{
    for (unsigned attempt = 0;; attempt++) {
        struct cluster cluster;
        TRY(cluster_load(work, &cluster));
        TRY(edit(work, &cluster, context));
        struct change change = cluster_change(work, &cluster);
        enum status status = catalog_commit(work, &change, 1);
        if (status != ST_CONFLICT)
            return status;
        if (!work_back_off(work, attempt))
            return ST_BUSY;
    }
}

struct site *cluster_site(const struct cluster *cluster, uint32_t id)
{
    for (size_t i = 0; i < cluster->site_count; i++) {
        if (cluster->sites[i].id == id)
            return &cluster->sites[i];
    }
    return NULL;
}

struct site *cluster_site_named(const struct cluster *cluster, bytes_t name)
{
    for (size_t i = 0; i < cluster->site_count; i++) {
        if (bytes_equal(bytes_of(cluster->sites[i].name), name))
            return &cluster->sites[i];
    }
    return NULL;
}

bool cluster_has_embedded(const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->site_count; i++) {
        if (site_is_embedded(&cluster->sites[i]))
            return true;
    }
    return false;
}

uint32_t *cluster_shards(struct arena *arena, const struct cluster *cluster)
{
    uint32_t *shards = ARENA_NEW(arena, uint32_t, cluster->site_count);
    for (size_t i = 0; i < cluster->site_count; i++)
        shards[i] = cluster->sites[i].id;
    return shards;
}

struct members cluster_members(struct arena *arena, const struct cluster *cluster)
{
    struct cleave_member *list = ARENA_NEW(arena, struct cleave_member, cluster->site_count);
    size_t count = 0;
    for (size_t i = 0; i < cluster->site_count; i++) {
        const struct site *site = &cluster->sites[i];
        if (site->state != SITE_DRAINING)
            list[count++] = (struct cleave_member){site->id, bytes_of(site->name), site->weight};
    }
    return (struct members){list, count};
}

enum status cluster_found(struct work *work, struct site *sites, size_t count)
{
    struct identity identity = {work_new_version(work), .catalog = {1, sites[0]}};
    struct call *others = ARENA_NEW(&work->scope->arena, struct call, count);
    struct change *identities = ARENA_NEW(&work->scope->arena, struct change, count);
    for (size_t i = 0; i < count; i++) {
        identity.shard_id = sites[i].id;
        identities[i] = identity_change(work, &identity);
        others[i] = (struct call){link_visit(work, &sites[i], true),
                                  {.kind = SHARD_COMMIT, .commit = {&identities[i], 1}}};
    }
    struct identity found;
    TRY(identity_read(work, others[0].link, &found));
    if (found.cluster_id != 0)
        return fail(work->scope, ST_IN_USE, "The database is already a shard of a cluster");
    TRY(calls_run(work, others + 1, count - 1));

    struct cluster cluster = {.membership = 1,
                              .next_shard_id = sites[count - 1].id + 1,
                              .catalog_epoch = 1,
                              .catalog_shard = sites[0].id,
                              .sites = sites,
                              .site_count = count,
                              .cooling = true};
    struct change changes[] = {cluster_change(work, &cluster), identities[0]};
    return catalog_found(work, others[0].link, changes, COUNT_OF(changes));
}
