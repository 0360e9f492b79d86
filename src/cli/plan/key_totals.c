#include "cli/plan/key_totals.h"

#include <math.h>
#include <stdlib.h>

enum {
    WORD = 8,
    FIRST_SLOTS = 1024,
    HEAVY_KEYS = 16384
};

static size_t footprint(size_t key_size)
{
    return (sizeof(struct key_total) + key_size + WORD - 1) / WORD * WORD;
}

static void release(void *argument)
{
    struct key_totals *totals = argument;
    free(totals->region);
    free(totals->slots);
}

void key_totals_open(struct key_totals *totals, struct arena *arena, size_t memory)
{
    /* A key takes 72 bytes or more here, and up to 32 in slots while they are being doubled. */
    totals->room = memory / 10 * 7;
    totals->region = huge_calloc(totals->room, 1);
    totals->slot_count = FIRST_SLOTS;
    totals->slots = huge_calloc(totals->slot_count, sizeof *totals->slots);
    totals->heavy_share = 1.0 / HEAVY_KEYS;
    arena_on_free(arena, release, totals);
}

struct key_total *key_totals_next(const struct key_totals *totals, const struct key_total *key)
{
    size_t at = key ? (size_t)((const char *)key - totals->region) + footprint(key->size) : 0;
    return at < totals->used ? (struct key_total *)(totals->region + at) : NULL;
}

static void add_slot(struct key_totals *totals, uint64_t slot)
{
    size_t at = slot >> 32;
    while (totals->slots[at & (totals->slot_count - 1)])
        at++;
    totals->slots[at & (totals->slot_count - 1)] = slot;
}

/* Makes room at the end for a key, and returns it. */
static struct key_total *append(struct key_totals *totals, uint32_t hash, size_t key_size)
{
    struct key_total *key = (struct key_total *)(totals->region + totals->used);
    add_slot(totals, (uint64_t)hash << 32 | (totals->used / WORD + 1));
    totals->used += footprint(key_size);
    totals->count++;
    return key;
}

static void double_slots(struct key_totals *totals)
{
    uint64_t *old = totals->slots;
    totals->slot_count *= 2;
    totals->slots = huge_calloc(totals->slot_count, sizeof *old);
    for (size_t i = 0; i < totals->slot_count / 2; i++) {
        if (old[i])
            add_slot(totals, old[i]);
    }
    free(old);
}

static bool is_heavy(const struct key_totals *totals, const struct key_total *key)
{
    bool heavy = false;
    for (int i = MEASURE_ROWS; i < MEASURE_COUNT; i++)
        heavy |= key->load.of[i] > totals->total->of[i] * totals->heavy_share;
    return heavy;
}

static bool is_sampled(const struct key_totals *totals, const struct key_total *key)
{
    /* The low bits choose a slot, so that the sample does not crowd into a few. */
    return (uint32_t)(key->hash * UINT32_C(0x9e3779b1)) <= UINT32_MAX >> totals->level;
}

/* Spills the keys that are neither heavy nor sampled. Returns the room that the heavy ones take. */
static size_t spill_light_keys(struct key_totals *totals)
{
    size_t end = totals->used, heavy_size = 0;
    totals->used = totals->count = 0;
    memset(totals->slots, 0, totals->slot_count * sizeof *totals->slots);
    for (size_t at = 0, size; at < end; at += size) {
        const struct key_total *key = (struct key_total *)(totals->region + at);
        size = footprint(key->size);
        bool heavy = is_heavy(totals, key);
        heavy_size += heavy ? size : 0;
        if (heavy || is_sampled(totals, key))
            memmove(append(totals, key->hash, key->size), key, size);
        else
            totals->spill(totals->context, key);
    }
    return heavy_size;
}

static void make_room(struct key_totals *totals)
{
    totals->level += totals->spilled ? 0 : 2;
    totals->spilled = true;
    for (size_t heavy_size;
         heavy_size = spill_light_keys(totals), totals->used > totals->room / 3;) {
        if (heavy_size > totals->used / 2)
            totals->heavy_share *= 2;
        else
            totals->level++;
    }
}

static struct key_total *key_in(const struct key_totals *totals, uint64_t slot)
{
    return (struct key_total *)(totals->region + (size_t)((uint32_t)slot - 1) * WORD);
}

void key_totals_prefetch_key(const struct key_totals *totals, uint32_t hash)
{
    uint64_t slot = totals->slots[hash & (totals->slot_count - 1)];
    if (slot && slot >> 32 == hash) {
        huge_prefetch(key_in(totals, slot));
        huge_prefetch(key_in(totals, slot)->data);
    }
}

struct key_total *key_totals_find(struct key_totals *totals, bytes_t key, uint32_t hash)
{
    uint64_t slot;
    for (size_t at = hash; (slot = totals->slots[at & (totals->slot_count - 1)]); at++) {
        struct key_total *found = key_in(totals, slot);
        if (slot >> 32 == hash && bytes_equal(key_total_bytes(found), key))
            return found;
    }
    if (totals->used + footprint(key.size) > totals->room)
        make_room(totals);
    if (4 * totals->count >= 3 * totals->slot_count)
        double_slots(totals);
    struct key_total *added = append(totals, hash, key.size);
    *added = (struct key_total){.first = INFINITY, .last = -INFINITY, hash, (uint32_t)key.size};
    memcpy(added->data, key.data, key.size);
    return added;
}

void key_totals_finish(struct key_totals *totals)
{
    if (totals->spilled)
        spill_light_keys(totals);
    EACH_KEY(key, totals)
        key->load.of[MEASURE_KEYS] =
            is_heavy(totals, key) ? 1 : (double)(UINT64_C(1) << totals->level);
}
