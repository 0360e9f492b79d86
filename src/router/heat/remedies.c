#include "router/heat/remedies.h"

#include <stdlib.h>

struct salt_list {
    struct salt *salts;
    size_t count;
};

static void add(struct arena *arena, struct salt_list *list, struct salt salt,
                struct cleave_key_range within)
{
    salt.range = range_overlap(salt.range, within);
    if (!range_empty(salt.range))
        *ARENA_PUSH(arena, list->salts, list->count) = salt;
}

static void add_outside(struct arena *arena, struct salt_list *list, struct salt salt,
                        struct cleave_key_range hole)
{
    add(arena, list, salt, (struct cleave_key_range){BYTES(""), hole.start});
    add(arena, list, salt, (struct cleave_key_range){hole.end, CLEAVE_KEY_END});
}

void remedies_unsalt(struct arena *arena, struct remedies *remedies, struct cleave_key_range range)
{
    struct salt_list list = {0};
    if (range_empty(range))
        return;
    for (size_t i = 0; i < remedies->salt_count; i++)
        add_outside(arena, &list, remedies->salts[i], range);
    remedies->salts = list.salts;
    remedies->salt_count = list.count;
}

void remedies_salt(struct arena *arena, struct remedies *remedies, struct salt salt)
{
    struct salt_list list = {0};
    bytes_t from = BYTES("");
    if (range_empty(salt.range))
        return;
    for (size_t i = 0; i < remedies->salt_count; i++) {
        struct salt old = remedies->salts[i];
        if (salt.manual || !old.manual) {
            add_outside(arena, &list, old, salt.range);
            continue;
        }
        add(arena, &list, old, KEY_RANGE_ALL);
        add(arena, &list, salt, (struct cleave_key_range){from, old.range.start});
        from = old.range.end;
    }
    add(arena, &list, salt, (struct cleave_key_range){from, CLEAVE_KEY_END});
    if (list.count > 0)
        qsort(list.salts, list.count, sizeof *list.salts, bytes_order);
    remedies->salts = list.salts;
    remedies->salt_count = list.count;
}

const struct salt *remedies_salt_in(const struct remedies *remedies, struct cleave_key_range range)
{
    for (size_t i = 0; i < remedies->salt_count; i++) {
        if (!range_empty(range_overlap(remedies->salts[i].range, range)))
            return &remedies->salts[i];
    }
    return NULL;
}

void remedies_shift(struct arena *arena, struct remedies *remedies, struct shift shift)
{
    struct shift *shifts = ARENA_NEW(arena, struct shift, remedies->shift_count + 1);
    size_t count = 0;
    for (size_t i = 0; i < remedies->shift_count; i++) {
        struct shift old = remedies->shifts[i];
        if (bytes_less(old.range.start, shift.range.start) ||
            bytes_less(shift.range.end, old.range.end))
            shifts[count++] = old;
    }
    shifts[count++] = shift;
    remedies->shifts = shifts;
    remedies->shift_count = count;
}

void remedies_unshift(struct arena *arena, struct remedies *remedies, size_t index)
{
    struct shift *shifts = ARENA_NEW(arena, struct shift, remedies->shift_count);
    for (size_t i = 0; i + 1 < remedies->shift_count; i++)
        shifts[i] = remedies->shifts[i + (i >= index)];
    remedies->shifts = shifts;
    remedies->shift_count--;
}

bytes_t shift_bound_of_hash(struct arena *arena, uint64_t hash)
{
    char *bound = arena_alloc(arena, sizeof hash);
    for (size_t i = sizeof hash; i-- > 0; hash >>= 8)
        bound[i] = (char)hash;
    return (bytes_t){bound, sizeof hash};
}

uint64_t shift_hash_of_bound(bytes_t bound)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof hash; i++)
        hash = hash << 8 | (i < bound.size ? (unsigned char)bound.data[i] : 0U);
    return hash;
}
