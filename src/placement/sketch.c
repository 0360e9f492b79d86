#include "cleave/sketch.h"

#include <assert.h>
#include <stdbool.h>

#include "placement/xxh3.h"

struct entry {
    uint64_t hash;
    uint64_t low;
    uint64_t high;
    uint32_t key_offset;
    uint32_t key_size;
};

/* After the entries come the slots of an open hash table (an entry's index plus 1), then the keys,
 * in their entries' order. */
struct cleave_sketch {
    uint64_t total;
    uint64_t error; /* no key without an entry weighs more */
    size_t capacity, count;
    size_t key_room, key_used;
    size_t slot_count;
    struct entry entries[];
};

static uint32_t *slots(const struct cleave_sketch *sketch)
{
    return (uint32_t *)(sketch->entries + sketch->capacity);
}

static char *keys(const struct cleave_sketch *sketch)
{
    return (char *)(slots(sketch) + sketch->slot_count);
}

static struct cleave_bytes key_of(const struct cleave_sketch *sketch, const struct entry *entry)
{
    return (struct cleave_bytes){keys(sketch) + entry->key_offset, entry->key_size};
}

static size_t slot_count_for(size_t capacity)
{
    size_t count = 1;
    while (count < 4 * capacity)
        count *= 2;
    return count;
}

size_t cleave_sketch_size(size_t capacity, size_t key_room)
{
    return sizeof(struct cleave_sketch) + capacity * sizeof(struct entry) +
           slot_count_for(capacity) * sizeof(uint32_t) + key_room;
}

struct cleave_sketch *cleave_sketch_init(void *memory, size_t capacity, size_t key_room)
{
    assert(capacity >= 2 && capacity <= 1 << 24 && key_room <= UINT32_MAX);
    struct cleave_sketch *sketch = memory;
    *sketch = (struct cleave_sketch){
        .capacity = capacity, .key_room = key_room, .slot_count = slot_count_for(capacity)};
    memset(slots(sketch), 0, sketch->slot_count * sizeof(uint32_t));
    return sketch;
}

/* The slot that names the key's entry, or the empty one where it would go. */
static uint32_t *find(const struct cleave_sketch *sketch, struct cleave_bytes key, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        uint32_t *slot = &slots(sketch)[at & (sketch->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const struct entry *entry = &sketch->entries[*slot - 1];
        if (entry->hash == hash && cleave_bytes_compare(key_of(sketch, entry), key) == 0)
            return slot;
    }
}

static void append(struct cleave_sketch *sketch, struct entry entry, struct cleave_bytes key)
{
    entry.key_offset = (uint32_t)sketch->key_used;
    entry.key_size = (uint32_t)key.size;
    uint32_t *slot = find(sketch, key, entry.hash);
    if (key.size > 0)
        memmove(keys(sketch) + sketch->key_used, key.data, key.size);
    sketch->key_used += key.size;
    sketch->entries[sketch->count++] = entry;
    *slot = (uint32_t)sketch->count;
}

static void keep_heavier_than(struct cleave_sketch *sketch, uint64_t weight)
{
    size_t count = sketch->count;
    sketch->count = sketch->key_used = 0;
    memset(slots(sketch), 0, sketch->slot_count * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        if (sketch->entries[i].high > weight)
            append(sketch, sketch->entries[i], key_of(sketch, &sketch->entries[i]));
    }
    sketch->error = weight;
}

static bool evicts_half(const struct cleave_sketch *sketch, uint64_t weight)
{
    size_t evicted = 0;
    for (size_t i = 0; i < sketch->count; i++)
        evicted += sketch->entries[i].high <= weight;
    return 2 * evicted >= sketch->count;
}

/* The median lies just above the error as a rule, so the search gallops up from there. */
static uint64_t median_weight(const struct cleave_sketch *sketch)
{
    uint64_t low = sketch->error, high = low;
    for (uint64_t step = 1; !evicts_half(sketch, high); step *= 2) {
        low = high + 1;
        high = step < UINT64_MAX - high ? high + step : UINT64_MAX;
    }
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (evicts_half(sketch, middle))
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

/* Starts to track a key that has just been seen to weigh between `low` and `high`. */
static void admit(struct cleave_sketch *sketch, struct cleave_bytes key, struct entry seen)
{
    seen.high += sketch->error;
    if (key.size > sketch->key_room) {
        sketch->error = seen.high;
        return;
    }
    while (sketch->count == sketch->capacity || key.size > sketch->key_room - sketch->key_used)
        keep_heavier_than(sketch, median_weight(sketch));
    if (seen.high > sketch->error)
        append(sketch, seen, key);
}

void cleave_sketch_add(struct cleave_sketch *sketch, struct cleave_bytes key, uint64_t weight)
{
    if (weight == 0)
        return;
    sketch->total += weight;
    uint64_t hash = XXH3_64bits(key.data, key.size);
    uint32_t slot = *find(sketch, key, hash);
    if (slot == 0) {
        admit(sketch, key, (struct entry){.hash = hash, .low = weight, .high = weight});
        return;
    }
    sketch->entries[slot - 1].low += weight;
    sketch->entries[slot - 1].high += weight;
}

struct cleave_count cleave_sketch_count(const struct cleave_sketch *sketch, struct cleave_bytes key)
{
    uint32_t slot = *find(sketch, key, XXH3_64bits(key.data, key.size));
    if (slot == 0)
        return (struct cleave_count){key, 0, sketch->error};
    const struct entry *entry = &sketch->entries[slot - 1];
    return (struct cleave_count){key, entry->low, entry->high};
}

static bool lighter(struct cleave_count a, struct cleave_count b)
{
    return a.low != b.low ? a.low < b.low : cleave_bytes_compare(a.key, b.key) > 0;
}

/* Puts `count` at `at` or below it, in a heap that has its lightest on top. */
static void sift(struct cleave_count *heap, size_t size, size_t at, struct cleave_count count)
{
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        child += child + 1 < size && lighter(heap[child + 1], heap[child]);
        if (!lighter(heap[child], count))
            break;
        heap[at] = heap[child];
    }
    heap[at] = count;
}

size_t cleave_sketch_top(const struct cleave_sketch *sketch, struct cleave_count *out, size_t max)
{
    size_t size = max < sketch->count ? max : sketch->count;
    for (size_t i = 0; i < sketch->count && size > 0; i++) {
        const struct entry *entry = &sketch->entries[i];
        struct cleave_count count = {key_of(sketch, entry), entry->low, entry->high};
        if (i < size)
            sift(out, size, size - 1 - i, count);
        else if (lighter(out[0], count))
            sift(out, size, 0, count);
    }
    for (size_t left = size; left-- > 1;) {
        struct cleave_count last = out[left];
        out[left] = out[0];
        sift(out, left, 0, last);
    }
    return size;
}

uint64_t cleave_sketch_total(const struct cleave_sketch *sketch)
{
    return sketch->total;
}

uint64_t cleave_sketch_error(const struct cleave_sketch *sketch)
{
    return sketch->error;
}

void cleave_sketch_merge(struct cleave_sketch *sketch, const struct cleave_sketch *other)
{
    assert(sketch != other);
    /* Every key may have weighed the other's error there; a tracked one, that and some more. */
    sketch->total += other->total;
    sketch->error += other->error;
    for (size_t i = 0; i < sketch->count; i++)
        sketch->entries[i].high += other->error;
    for (size_t i = 0; i < other->count; i++) {
        struct entry seen = other->entries[i];
        struct cleave_bytes key = key_of(other, &seen);
        seen.high = seen.high > other->error ? seen.high - other->error : 0;
        uint32_t slot = *find(sketch, key, seen.hash);
        if (slot == 0) {
            admit(sketch, key, seen);
        } else {
            sketch->entries[slot - 1].low += seen.low;
            sketch->entries[slot - 1].high += seen.high;
        }
    }
}

static uint64_t scale(uint64_t weight, double factor)
{
    return (uint64_t)((__uint128_t)weight * (uint64_t)(factor * 0x1p63) >> 63);
}

void cleave_sketch_decay(struct cleave_sketch *sketch, double factor)
{
    assert(factor >= 0 && factor <= 1);
    sketch->total = scale(sketch->total, factor);
    for (size_t i = 0; i < sketch->count; i++) {
        sketch->entries[i].low = scale(sketch->entries[i].low, factor);
        sketch->entries[i].high = scale(sketch->entries[i].high, factor);
    }
    keep_heavier_than(sketch, scale(sketch->error, factor));
}
