#include "cli/plan/distinct.h"

#include <stdlib.h>

enum {
    FIRST_SLOTS = 1024
};

static void release(void *set)
{
    free(((struct distinct *)set)->slots);
}

void distinct_open(struct distinct *set, struct arena *arena, size_t memory)
{
    /* The old slots and the new are both there during a rebuild. */
    *set = (struct distinct){huge_calloc(FIRST_SLOTS, sizeof *set->slots), FIRST_SLOTS,
                             .slots_max = memory / 2 / sizeof *set->slots};
    arena_on_free(arena, release, set);
}

static bool insert(struct distinct *set, uint64_t hash)
{
    if (!distinct_samples(set, hash))
        return false;
    for (size_t at = hash;; at++) {
        uint64_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (*slot == hash)
            return false;
        if (*slot == 0) {
            *slot = hash;
            set->count++;
            return true;
        }
    }
}

static void make_room(struct distinct *set)
{
    struct distinct old = *set;
    if (2 * set->slot_count <= set->slots_max)
        set->slot_count *= 2;
    else
        set->level++;
    set->slots = huge_calloc(set->slot_count, sizeof *set->slots);
    set->count = 0;
    for (size_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i])
            insert(set, old.slots[i]);
    }
    free(old.slots);
}

double distinct_add(struct distinct *set, uint64_t hash)
{
    if (4 * set->count >= 3 * set->slot_count)
        make_room(set);
    return insert(set, hash ? hash : 1) ? (double)(UINT64_C(1) << set->level) : 0;
}
