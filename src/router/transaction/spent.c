#include "router/transaction/spent.h"

#include "router/catalog/table_row.h"
#include "router/transaction/decision.h"

enum {
    SPENT_MAX = 128
};

void spent_drop(struct spent_decisions *spent)
{
    arena_free(&spent->arena);
    *spent = (struct spent_decisions){0};
}

void spent_add(struct work *work, const struct decision *decision)
{
    struct spent_decisions *spent = &work->router->spent;
    if (spent->table_id != decision->table->id)
        spent_drop(spent);
    spent->table_id = decision->table->id;
    *ARENA_PUSH(&spent->arena, spent->ids, spent->count) = arena_copy(&spent->arena, decision->id);
    if (spent->count == SPENT_MAX)
        spent_delete(work);
}

void spent_delete(struct work *work)
{
    struct spent_decisions taken = work->router->spent;
    work->router->spent = (struct spent_decisions){0};
    struct scope scope = {0};
    struct work hasty = work_hasty(work);
    const struct table *table;
    hasty.scope = &scope;
    /* A restored table may hold these decisions with intents that still need them. */
    if (taken.count > 0 && table_cache_get(&hasty, DECISIONS_TABLE, &table) == ST_OK &&
        table->id == taken.table_id)
        (void)decisions_delete(&hasty, table, taken.ids, taken.count);
    arena_free(&scope.arena);
    spent_drop(&taken);
}
