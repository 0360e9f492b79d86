#include "workloads/operator.h"

#include "jobs/forget.h"
#include "jobs/membership.h"
#include "router/companions.h"
#include "router/heat/salting.h"
#include "workloads/bank.h"
#include "workloads/registers.h"
#include "world/place.h"
#include "world/process.h"

static bytes_t any_table(void)
{
    if (focus != FOCUS_NONE)
        return REGISTERS_TABLE;
    if (features.transactions && one_in(3))
        return PICK(bank_tables);
    return one_in(4) ? SCRATCH_TABLE : REGISTERS_TABLE;
}

static enum status add_shard(struct work *work)
{
    struct place *place = &places.list[roll(places.count)];
    struct site site = place->site;
    if (place->scrapped || site_is_embedded(&site))
        return ST_OK;
    site.weight *= 1 + one_in(4);
    TRACE("%s: add %s", process_name(work), site.name);
    return membership_add(work, site);
}

static enum status without(struct work *work, struct cluster *cluster, void *name)
{
    return membership_without(work, cluster, bytes_of(name));
}

static enum status drain_shard(struct work *work)
{
    const char *name = (one_in(3) ? places.catalog : place_any_member())->site.name;
    TRACE("%s: drain %s", process_name(work), name);
    return cluster_alter(work, without, (void *)name);
}

/* Only the newest shard is likely to own nothing. If it does leave, it is wiped. */
static enum status forget_newest_shard(struct work *work)
{
    struct cluster cluster;
    if (world.climate.fair)
        return ST_OK;
    TRY(cluster_load(work, &cluster));
    const struct site *site = &cluster.sites[cluster.site_count - 1];
    TRACE("%s: forget %s", process_name(work), site->name);
    place_of(site)->forsaken = true;
    return forget_shard(work, bytes_of(site->name));
}

static enum status add_and_forget_shard(struct work *work)
{
    TRY(add_shard(work));
    task_sleep(work->task, roll(16 * world.climate.latency_us));
    work_renew(work);
    return forget_newest_shard(work);
}

static enum status reverted(struct work *work, struct cluster *cluster, void *context)
{
    (void)work, (void)context;
    membership_revert(cluster);
    return ST_OK;
}

static enum status cancel_moves(struct work *work)
{
    TRACE("%s: cancel", process_name(work));
    return cluster_alter(work, reverted, NULL);
}

static enum status paced(struct work *work, struct cluster *cluster, void *released)
{
    (void)work;
    cluster->paused = !released && !cluster->paused && one_in(3);
    cluster->throttle = !released && one_in(4) ? 50 : 0;
    return ST_OK;
}

static enum status pace_moves(struct work *work)
{
    TRACE("%s: pause, resume or throttle", process_name(work));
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
    bytes_t name = any_table();
    TRACE("%s: repartition %.*s", process_name(work), BYTES_ARG(name));
    return tables_alter(work, name, with_other_scheme, NULL, &table);
}

/* Any key range may be salted or lent to another shard: not only those that run hot. */
static enum status with_other_remedies(struct work *work, const struct table *table,
                                       struct remedies *remedies, void *context)
{
    (void)table, (void)context;
    struct arena *arena = &work->scope->arena;
    unsigned low = roll(KEYS), high = low + 1 + roll(KEYS - low);
    struct cleave_key_range range = {model_key(arena, low),
                                     high == KEYS ? CLEAVE_KEY_END : model_key(arena, high)};
    if (one_in(4)) {
        struct shift shift = {one_in(2), range, .shard = 1 + roll(places.count)};
        if (shift.hashed)
            shift.range = (struct cleave_key_range){shift_bound_of_hash(arena, roll(UINT64_MAX)),
                                                    SHIFT_HASHES_END};
        remedies_shift(arena, remedies, shift);
    } else if (remedies->salt_count > 0 && one_in(2)) {
        remedies_unsalt(arena, remedies, one_in(2) ? KEY_RANGE_ALL : range);
    } else {
        remedies_salt(arena, remedies, (struct salt){range, .manual = one_in(2)});
    }
    return ST_OK;
}

static enum status salt_or_unsalt(struct work *work)
{
    TRACE("%s: salt, unsalt or shift", process_name(work));
    return remedies_alter(work, any_table(), with_other_remedies, NULL, NULL);
}

static enum status create_or_delete(struct work *work)
{
    const struct table *table;
    struct table_definition definition = model_definition(&work->scope->arena, SCRATCH_TABLE);
    model_add_features(&work->scope->arena, &definition);
    TRACE("%s: create or delete a table", process_name(work));
    enum status status = tables_create(work, &definition, &table);
    if (status != ST_IN_USE)
        return status;
    TRY(tables_delete(work, SCRATCH_TABLE, NULL, NULL, &table));
    registers_note_deleted(table->id);
    return ST_OK;
}

/* The registers' stream, once it is enabled, stays. */
static enum status with_other_features(struct scope *scope, const struct table *table,
                                       struct table_definition *definition, void *context)
{
    (void)context;
    if (features.indexes && (!features.streams || one_in(2)))
        model_toggle_index(&scope->arena, definition);
    else if (table->definition.stream.view == STREAM_NONE)
        model_enable_stream(definition);
    else if (bytes_equal(definition->name, SCRATCH_TABLE))
        definition->stream = (struct stream_setting){0};
    return ST_OK;
}

static enum status redefine(struct work *work)
{
    const struct table *table;
    bytes_t name = one_in(4) ? SCRATCH_TABLE : REGISTERS_TABLE;
    TRACE("%s: change the indexes or the stream of %.*s", process_name(work), BYTES_ARG(name));
    return tables_alter(work, name, with_other_features, NULL, &table);
}

static enum status salted_wholly(struct work *work, const struct table *table,
                                 struct remedies *remedies, void *context)
{
    (void)table, (void)context;
    if (remedies->salt_count > 0)
        return fail(work->scope, ST_IN_USE, "It is salted already");
    remedies_salt(&work->scope->arena, remedies, (struct salt){KEY_RANGE_ALL, .manual = true});
    return ST_OK;
}

static enum status salt_outbox(struct work *work)
{
    const struct table *table;
    TRY(tables_load(work, REGISTERS_TABLE, &table));
    if (table->definition.stream.view == STREAM_NONE)
        return redefine(work);
    bytes_t name = companion_stream_name(&work->scope->arena, OUTBOX_NAME_PREFIX, REGISTERS_TABLE,
                                         table->definition.stream.label);
    return remedies_alter(work, name, salted_wholly, NULL, NULL);
}

void operator_step(struct work *work)
{
    static enum status (*const actions[])(struct work *) = {
        add_shard,      add_shard,        add_shard,        drain_shard,
        drain_shard,    drain_shard,      cancel_moves,     pace_moves,
        salt_or_unsalt, salt_or_unsalt,   repartition,      repartition,
        repartition,    create_or_delete, create_or_delete, add_and_forget_shard,
    };
    static enum status (*const focused[])(struct work *) = {[FOCUS_REDEFINITIONS] = redefine,
                                                            [FOCUS_TAKEOVERS] = repartition,
                                                            [FOCUS_RELAYS] = salt_outbox};
    bool redefines = (features.indexes || features.streams) && one_in(3);
    enum status status = (focus != FOCUS_NONE ? focused[focus]
                          : redefines         ? redefine
                                              : PICK(actions))(work);
    /* Operators get in each other's way, and ask for what cannot be done. */
    if (status != ST_INVALID && status != ST_IN_USE && status != ST_NOT_FOUND)
        (void)model_succeeded(work, status);
}
