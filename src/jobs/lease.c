#include "jobs/lease.h"

#include "router/catalog/catalog.h"

#define LEASE_KEY BYTES("lease")
#define RENEWAL_US (400 * MILLISECOND_US)
#define EXPIRY_US (2 * SECOND_US)

/* From the links, because every router asks often and the list of shards can be long. */
static bool has_embedded_member(const struct router *router)
{
    for (size_t i = 0; i < router->link_count; i++) {
        if (router->links[i]->member && site_is_embedded(&router->links[i]->site))
            return true;
    }
    return false;
}

static uint64_t renew(struct routine *routine, struct work *work)
{
    struct lease *lease = CONTAINER_OF(routine, struct lease, routine);
    struct row row = {.key = LEASE_KEY};
    work->deadline_us = work_now_us(work) + EXPIRY_US;
    /* No other router can join, and an idle machine need not sync. */
    if (has_embedded_member(work->router)) {
        lease->held = true;
        return RENEWAL_US;
    }
    if (catalog_get(work, &row, 1) != ST_OK)
        return RENEWAL_US;
    if (row.version != lease->version) {
        lease->held = false;
        lease->version = row.version;
        lease->since_us = work_now_us(work);
    }
    if (lease->held || row.version == VERSION_ABSENT ||
        work_now_us(work) >= lease->since_us + EXPIRY_US) {
        struct change change = catalog_put(work, LEASE_KEY, BYTES("{}"), row.version);
        if (catalog_commit(work, &change, 1) == ST_OK) {
            lease->held = true;
            lease->version = change.row.version;
        }
    }
    return RENEWAL_US;
}

void lease_start(struct lease *lease, struct router *router)
{
    routine_start(&lease->routine, router, renew, 0);
}

void lease_stop(struct task *task, struct lease *lease)
{
    routine_stop(task, &lease->routine);
    if (!lease->held)
        lease->version = VERSION_ABSENT;
    lease->held = false;
}

void lease_give_up(struct work *work, struct lease *lease)
{
    struct change change = catalog_delete(LEASE_KEY, lease->version);
    work->deadline_us = work_now_us(work) + RENEWAL_US;
    if (lease->version != VERSION_ABSENT)
        (void)catalog_commit(work, &change, 1);
}
