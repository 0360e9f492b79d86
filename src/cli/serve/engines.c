#include "cli/serve/engines.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "shard/postgres/postgres.h"

/* A loop's handle on a shard in a directory of its own. The store closes with its last handle, so
 * that a drained directory can be deleted. */
struct tenant {
    struct shard *shard;
    void (*close)(struct shard *shard);
    struct store *store;
    struct tenant *next;
    char path[];
};

static struct {
    struct connector connector;
    struct store *home;
    struct store_budget *budget;
    pthread_mutex_t lock;
    struct tenant *tenants;
} engines = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct store *store_at(const char *path)
{
    for (const struct tenant *tenant = engines.tenants; tenant; tenant = tenant->next) {
        if (strcmp(tenant->path, path) == 0)
            return tenant->store;
    }
    return NULL;
}

static void close_tenant(struct shard *shard)
{
    pthread_mutex_lock(&engines.lock);
    struct tenant **at = &engines.tenants;
    while ((*at)->shard != shard)
        at = &(*at)->next;
    struct tenant *tenant = *at;
    *at = tenant->next;
    tenant->close(shard);
    if (!store_at(tenant->path))
        store_close(tenant->store);
    pthread_mutex_unlock(&engines.lock);
    free(tenant);
}

static enum status prepare_vacant(struct scope *scope, struct store *store, const char *path)
{
    uint32_t resident;
    TRY(store_next_shard(scope, store, 0, &resident));
    if (resident)
        return fail(scope, ST_IN_USE, "%s already holds a shard; use an empty directory", path);
    return store_is_new(store) ? store_seal(scope, store) : ST_OK;
}

static enum status open_store(struct scope *scope, const char *path, bool may_create,
                              struct store **out)
{
    *out = store_at(path);
    if (*out)
        return may_create ? fail(scope, ST_IN_USE, "%s is still in use", path) : ST_OK;
    TRY(store_open_directory(scope, path, engines.budget, may_create, out));
    enum status status = may_create ? prepare_vacant(scope, *out, path) : ST_OK;
    if (status != ST_OK)
        store_close(*out);
    return status;
}

static enum status open_tenant(struct scope *scope, struct loop *loop, const struct site *site,
                               bool may_create, struct shard_guard *guard, struct shard **out)
{
    struct store *store;
    TRY(open_store(scope, site->location, may_create, &store));
    *out = store_shard(store, site->id, loop, guard);
    size_t path_size = strlen(site->location) + 1;
    struct tenant *tenant = must_malloc(sizeof *tenant + path_size);
    *tenant = (struct tenant){*out, (*out)->close, store, engines.tenants};
    memcpy(tenant->path, site->location, path_size);
    engines.tenants = tenant;
    (*out)->close = close_tenant;
    return ST_OK;
}

static enum status open_shard(struct connector *connector, struct scope *scope, struct loop *loop,
                              const struct site *site, bool may_create, struct shard_guard *guard,
                              struct shard **out)
{
    (void)connector;
    if (!site_is_embedded(site)) {
        *out = postgres_shard(site->location, may_create, loop, guard);
        return ST_OK;
    }
    if (!engines.home)
        return fail(scope, ST_UNAVAILABLE,
                    "it is embedded in another router, and must be drained before others join");
    if (site_is_home(site)) {
        *out = store_shard(engines.home, site->id, loop, guard);
        return ST_OK;
    }
    pthread_mutex_lock(&engines.lock);
    enum status status = open_tenant(scope, loop, site, may_create, guard, out);
    pthread_mutex_unlock(&engines.lock);
    return status;
}

struct connector *engines_connector(struct store *home, struct store_budget *budget)
{
    engines.connector.open = open_shard;
    engines.home = home;
    engines.budget = budget;
    return &engines.connector;
}
