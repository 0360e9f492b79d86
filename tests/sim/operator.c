#include "operator.h"

#include "jobs/membership.h"
#include "place.h"
#include "process.h"
#include "registers.h"

static enum status add_shard(struct work *work)
{
    struct place *place = &places.list[roll(places.count)];
    struct site site = place->site;
    if (place->scrapped || site_is_embedded(&site))
        return ST_OK;
    site.weight *= 1 + one_in(4);
    TRACE("%s: add %s", process_of(work)->name, site.name);
    return membership_add(work, site);
}

static enum status without(struct work *work, struct cluster *cluster, void *name)
{
    return membership_without(work, cluster, bytes_of(name));
}

static enum status drain_shard(struct work *work)
{
    const char *name = (one_in(3) ? places.catalog : place_any_member())->site.name;
    TRACE("%s: drain %s", process_of(work)->name, name);
    return cluster_alter(work, without, (void *)name);
}

static enum status reverted(struct work *work, struct cluster *cluster, void *context)
{
    (void)work, (void)context;
    membership_revert(cluster);
    return ST_OK;
}

static enum status cancel_moves(struct work *work)
{
    TRACE("%s: cancel", process_of(work)->name);
    return cluster_alter(work, reverted, NULL);
}

static enum status paced(struct work *work, struct cluster *cluster, void *released)
{
    (void)work;
    cluster->paused = !released && !cluster->paused && one_in(2);
    cluster->throttle = !released && one_in(4) ? 50 : 0;
    return ST_OK;
}

static enum status pace_moves(struct work *work)
{
    TRACE("%s: pause, resume or throttle", process_of(work)->name);
    return cluster_alter(work, paced, NULL);
}

enum status operator_release_moves(struct work *work)
{
    return cluster_alter(work, paced, work);
}

static enum status with_other_scheme(struct scope *scope, const struct table *table,
                                     struct table_definition *definition, void *context)
{
    (void)table, (void)context;
    model_roll_scheme(&scope->arena, definition);
    return ST_OK;
}

static enum status repartition(struct work *work)
{
    const struct table *table;
    bytes_t name = one_in(4) ? SCRATCH_TABLE : REGISTERS_TABLE;
    TRACE("%s: repartition %.*s", process_of(work)->name, BYTES_ARG(name));
    return tables_alter(work, name, with_other_scheme, NULL, &table);
}

static enum status create_or_delete(struct work *work)
{
    const struct table *table;
    struct table_definition definition = model_definition(&work->scope->arena, SCRATCH_TABLE);
    TRACE("%s: create or delete a table", process_of(work)->name);
    enum status status = tables_create(work, &definition, &table);
    if (status != ST_IN_USE)
        return status;
    TRY(tables_delete(work, SCRATCH_TABLE, NULL, NULL, &table));
    registers_note_deleted(table->id);
    return ST_OK;
}

void operator_step(struct work *work)
{
    static enum status (*const actions[])(struct work *) = {
        add_shard,    add_shard,  add_shard,   drain_shard, drain_shard,      drain_shard,
        cancel_moves, pace_moves, repartition, repartition, create_or_delete, create_or_delete,
    };
    enum status status = PICK(actions)(work);
    /* Operators get in each other's way, and ask for what cannot be done. */
    if (status != ST_INVALID && status != ST_IN_USE && status != ST_NOT_FOUND)
        (void)model_succeeded(work, status);
}
