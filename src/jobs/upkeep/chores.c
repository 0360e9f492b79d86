#include "jobs/upkeep/chores.h"

#include <stdlib.h>

#include "base/memory.h"

#define IDLE_US (3600 * SECOND_US)

static void drop(struct chores *chores, struct chore **at)
{
    struct chore *chore = *at;
    *at = chore->next;
    hash_table_remove(&chores->by_table, &chore->entry);
    arena_free(&chore->arena);
    free(chore);
}

static void take_turn(struct work *work, struct chores *chores, struct chore *chore)
{
    struct scope scope = {0};
    struct work inner = work_begin(work->task, &scope, work->router);
    inner.background = true;
    uint64_t rest_us = chores->turn(&inner, chore);
    chore->due_us = rest_us == NEVER_US ? NEVER_US : work_now_us(work) + rest_us;
    arena_free(&scope.arena);
}

static uint64_t step(struct routine *routine, struct work *work)
{
    struct chores *chores = CONTAINER_OF(routine, struct chores, routine);
    for (struct chore *chore = chores->list; chore && *chores->leased; chore = chore->next) {
        if (chore->due_us <= work_now_us(work))
            take_turn(work, chores, chore);
    }
    uint64_t now_us = work_now_us(work), due_us = now_us + IDLE_US;
    for (struct chore **at = &chores->list; *at;) {
        if ((*at)->due_us == NEVER_US || !*chores->leased) {
            drop(chores, at);
            continue;
        }
        due_us = LEAST(due_us, GREATEST((*at)->due_us, now_us));
        at = &(*at)->next;
    }
    return due_us - now_us;
}

void chores_start(struct chores *chores, struct router *router, const bool *leased,
                  chore_turn *turn)
{
    *chores = (struct chores){.leased = leased, .turn = turn};
    routine_start(&chores->routine, router, step, IDLE_US);
}

void chores_add(struct chores *chores, bytes_t table)
{
    struct hash_entry *entry = hash_table_find(&chores->by_table, table);
    struct chore *chore = entry ? CONTAINER_OF(entry, struct chore, entry) : NULL;
    if (chore) {
        chore->due_us = chore->due_us == NEVER_US ? 0 : chore->due_us;
        return;
    }
    chore = must_calloc(1, sizeof *chore);
    chore->kind = chores;
    chore->table = arena_copy(&chore->arena, table);
    chore->cursor.arena = &chore->arena;
    chore->next = chores->list;
    chores->list = chore;
    hash_table_add(&chores->by_table, &chore->entry, chore->table);
    task_wake(chores->routine.task);
}

void chores_stop(struct task *task, struct chores *chores)
{
    routine_stop(task, &chores->routine);
    while (chores->list)
        drop(chores, &chores->list);
    hash_table_clear(&chores->by_table, NULL);
}
