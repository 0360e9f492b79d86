#include "jobs/upkeep/upkeep.h"

#include <stdlib.h>

#include "base/memory.h"
#include "jobs/upkeep/chores.h"
#include "jobs/upkeep/retire.h"
#include "router/lifecycle.h"
#include "router/transaction/decision.h"

#define POLL_US (100 * MILLISECOND_US)
/* Some things fall due with time, and a router that dies cannot ask for attention. */
#define PASS_US (10 * SECOND_US)

enum chore_kind {
    BACKFILL,
    EXPIRY,
    RELAY,
    TRIM,
    SWEEP,
    CHORE_KINDS
};

struct upkeep {
    struct routine routine;
    const bool *leased;
    struct chores chores[CHORE_KINDS];
    uint64_t attention; /* as of the last pass */
    uint64_t next_pass_us;
};

static void hand_out_chores(struct upkeep *upkeep, const struct table_definition *definition)
{
    bool is_log = definition->owner.size > 0 && definition->stream.view != STREAM_NONE;
    bool needs[CHORE_KINDS] = {
        [EXPIRY] = definition->expiry_attribute.size > 0,
        [RELAY] = is_log && definition->stream.closed_us == 0,
        [TRIM] = is_log,
        [SWEEP] = bytes_equal(definition->name, DECISIONS_TABLE),
    };
    for (size_t i = 0; i < definition->index_count; i++)
        needs[BACKFILL] |= definition->indexes[i].backfilling;
    for (int kind = 0; kind < CHORE_KINDS; kind++) {
        if (needs[kind])
            chores_add(&upkeep->chores[kind], definition->name);
    }
}

static int compare_name(const void *name, const void *table)
{
    return bytes_compare(*(const bytes_t *)name, ((const struct table *)table)->definition.name);
}

static enum status tend(struct work *work, struct table table, const struct table *tables,
                        size_t count, bool *waiting)
{
    if (table.fenced_version < table.definition_version)
        TRY(table_announce(work, &table));
    if (table.definition.owner.size == 0)
        return ST_OK;
    return retire_if_unused(
        work, &table, bsearch(&table.definition.owner, tables, count, sizeof *tables, compare_name),
        waiting);
}

/* Says whether everything is as it should be. */
static bool pass(struct work *work, struct upkeep *upkeep)
{
    struct table *tables;
    size_t count;
    if (tables_read_all(work, &tables, &count) != ST_OK)
        return false;
    bool waiting = false;
    for (size_t i = 0; i < count; i++) {
        waiting |= tables[i].state == TABLE_CREATING;
        if (tables[i].state == TABLE_ACTIVE && *upkeep->leased)
            hand_out_chores(upkeep, &tables[i].definition);
    }
    for (size_t i = 0; i < count && *upkeep->leased; i++) {
        if (tables[i].state != TABLE_ACTIVE)
            continue;
        struct scope scope = {0};
        struct work inner = work_begin(work->task, &scope, work->router);
        inner.background = true;
        enum status status = tend(&inner, tables[i], tables, count, &waiting);
        waiting |= status != ST_OK;
        arena_free(&scope.arena);
    }
    return !waiting && *upkeep->leased;
}

static uint64_t step(struct routine *routine, struct work *work)
{
    struct upkeep *upkeep = CONTAINER_OF(routine, struct upkeep, routine);
    struct row attention = {.key = CATALOG_ATTENTION_KEY};
    uint64_t start_us = work_now_us(work);
    if (!*upkeep->leased)
        upkeep->next_pass_us = 0;
    if (!*upkeep->leased || catalog_get(work, &attention, 1) != ST_OK ||
        (attention.version == upkeep->attention && start_us < upkeep->next_pass_us))
        return POLL_US;
    upkeep->attention = attention.version;
    upkeep->next_pass_us = pass(work, upkeep) ? start_us + PASS_US : 0;
    return POLL_US;
}

struct upkeep *upkeep_start(struct router *router, const bool *leased)
{
    static chore_turn *const turns[CHORE_KINDS] = {
        [BACKFILL] = backfill_turn, [EXPIRY] = expiry_turn, [RELAY] = relay_turn,
        [TRIM] = trim_turn,         [SWEEP] = sweep_turn,
    };
    struct upkeep *upkeep = must_calloc(1, sizeof *upkeep);
    upkeep->leased = leased;
    for (int kind = 0; kind < CHORE_KINDS; kind++)
        chores_start(&upkeep->chores[kind], router, leased, turns[kind]);
    routine_start(&upkeep->routine, router, step, POLL_US);
    return upkeep;
}

void upkeep_stop(struct task *task, struct upkeep *upkeep)
{
    routine_stop(task, &upkeep->routine);
    for (int kind = 0; kind < CHORE_KINDS; kind++)
        chores_stop(task, &upkeep->chores[kind]);
    free(upkeep);
}
