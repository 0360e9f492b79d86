/* hash_table.h - finds entries by a key of bytes. Callers embed the entries and own their keys.
 *
 * A zeroed table is empty and ready.
 */
#pragma once

#include "base/bytes.h"

struct hash_entry {
    bytes_t key;
    uint64_t hash;
    struct hash_entry *next;
};

struct hash_table {
    struct hash_entry **buckets;
    size_t bucket_count;
    size_t count;
};

struct hash_entry *hash_table_find(const struct hash_table *table, bytes_t key);

/* No entry in the table has `key`. */
void hash_table_add(struct hash_table *table, struct hash_entry *entry, bytes_t key);

void hash_table_remove(struct hash_table *table, struct hash_entry *entry);

/* Hands each entry to `release`, if there is one, and leaves the table zeroed. */
void hash_table_clear(struct hash_table *table, void (*release)(struct hash_entry *));
