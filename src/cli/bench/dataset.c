#include "cli/bench/dataset.h"

#include <sys/param.h>

#define KEY_PREFIX BYTES("user")

enum {
    /* So many that items stored side by side share no text for a compressor to find. */
    FILL_STARTS = 1 << 20,
    /* The four names, the partition key, and two numbers of about 2 and 6 bytes. */
    BYTES_BESIDE_FILL = 13 + DATASET_KEY_BYTES + 8
};

void dataset_prepare(struct arena *arena, struct dataset *dataset)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    size_t size = FILL_STARTS + dataset->item_bytes;
    char *letters = arena_alloc(arena, size);
    struct random random = {0};
    for (size_t i = 0; i < size; i++)
        letters[i] = alphabet[random_below(&random, sizeof alphabet - 1)];
    dataset->letters = letters;
    dataset->partition_items = MIN(dataset->partition_items, dataset->items);
}

bytes_t dataset_partition_key(const struct dataset *dataset, uint64_t item,
                              char room[DATASET_KEY_BYTES])
{
    memcpy(room, KEY_PREFIX.data, KEY_PREFIX.size);
    uint64_t partition = item / dataset->partition_items;
    for (size_t i = DATASET_KEY_BYTES; i-- > KEY_PREFIX.size; partition /= 10)
        room[i] = (char)('0' + partition % 10);
    return (bytes_t){room, DATASET_KEY_BYTES};
}

bool dataset_find(const struct dataset *dataset, bytes_t partition_key, uint64_t sort_key,
                  uint64_t *item)
{
    uint64_t partition;
    if (partition_key.size != DATASET_KEY_BYTES || !bytes_has_prefix(partition_key, KEY_PREFIX) ||
        !bytes_to_number(bytes_skip(partition_key, KEY_PREFIX.size), UINT64_MAX, &partition) ||
        sort_key >= dataset->partition_items)
        return false;
    *item = partition * dataset->partition_items + sort_key;
    return true;
}

uint64_t dataset_new_stamp(struct random *random)
{
    return DATASET_STAMP_MIN + random_below(random, DATASET_STAMPS);
}

bytes_t dataset_fill(const struct dataset *dataset, uint64_t item, uint64_t stamp)
{
    struct random mixer = {item << 30 ^ stamp};
    return (bytes_t){dataset->letters + random_below(&mixer, FILL_STARTS),
                     dataset->item_bytes - BYTES_BESIDE_FILL};
}

uint64_t dataset_query_start(const struct dataset *dataset, uint64_t item, uint64_t rows)
{
    uint64_t size = dataset->partition_items;
    uint64_t last_full_partition = dataset->items / size - 1;
    return MIN(item / size, last_full_partition) * size + MIN(item % size, size - rows);
}

uint64_t dataset_range_start(const struct dataset *dataset, uint64_t item, uint64_t rows)
{
    uint64_t start = MIN(item, dataset->items - rows);
    return start - dataset_sort_key(dataset, start);
}
