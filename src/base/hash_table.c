#include "base/hash_table.h"

#include <stdlib.h>
#include <xxhash.h>

#include "base/memory.h"

enum {
    BUCKETS_MIN = 16
};

static struct hash_entry **bucket_of(const struct hash_table *table, uint64_t hash)
{
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void link_entry(struct hash_table *table, struct hash_entry *entry)
{
    struct hash_entry **bucket = bucket_of(table, entry->hash);
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(struct hash_table *table)
{
    struct hash_table old = *table;
    table->bucket_count = old.bucket_count ? 2 * old.bucket_count : BUCKETS_MIN;
    table->buckets = must_calloc(table->bucket_count, sizeof *table->buckets);
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct hash_entry *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(table, entry);
        }
    }
    free(old.buckets);
}

struct hash_entry *hash_table_find(const struct hash_table *table, bytes_t key)
{
    if (table->count == 0)
        return NULL;
    uint64_t hash = XXH3_64bits(key.data, key.size);
    struct hash_entry *entry = *bucket_of(table, hash);
    while (entry && (entry->hash != hash || !bytes_equal(entry->key, key)))
        entry = entry->next;
    return entry;
}

void hash_table_add(struct hash_table *table, struct hash_entry *entry, bytes_t key)
{
    if (table->count++ == table->bucket_count)
        grow(table);
    entry->key = key;
    entry->hash = XXH3_64bits(key.data, key.size);
    link_entry(table, entry);
}

void hash_table_remove(struct hash_table *table, struct hash_entry *entry)
{
    struct hash_entry **link = bucket_of(table, entry->hash);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    table->count--;
}

void hash_table_clear(struct hash_table *table, void (*release)(struct hash_entry *))
{
    for (size_t i = 0; release && i < table->bucket_count; i++) {
        for (struct hash_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            release(entry);
        }
    }
    free(table->buckets);
    *table = (struct hash_table){0};
}
