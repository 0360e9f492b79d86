/* store.h - shards inside this process: in a RocksDB directory, or in memory.
 *
 * The shards of one store share its engine and its syncs. Any thread may use a store.
 */
#pragma once

#include "shard/shard.h"

struct store;

/* What all the directories of a process may use together for caches and write buffers. */
struct store_budget;

struct store_budget *store_budget_new(size_t size);
void store_budget_free(struct store_budget *budget);

/* Opens the directory, or with `may_create` makes one where the path is missing or empty. Refuses,
 * in one line that names the path, one that is unwritable, locked, damaged, someone else's or from
 * a newer format. Blocks the thread. */
enum status store_open_directory(struct scope *scope, const char *path, struct store_budget *budget,
                                 bool may_create, struct store **out);

/* Its calls end at once and it starts no thread, so it also runs under a simulator. Past
 * `size_limit`, commits that put rows outside the system table and the catalog end ST_UNAVAILABLE.
 */
struct store *store_open_memory(size_t size_limit);

/* A store is new until it is sealed. One left unsealed by a crash opens empty and new again. */
bool store_is_new(const struct store *store);
enum status store_seal(struct scope *scope, struct store *store);

/* The lowest id above `after` of a shard that has an identity row, or 0. Blocks the thread. */
enum status store_next_shard(struct scope *scope, struct store *store, uint32_t after,
                             uint32_t *out);

/* A shard that was never written is empty. Borrows `guard`, which may be NULL. */
struct shard *store_shard(struct store *store, uint32_t id, struct loop *loop,
                          struct shard_guard *guard);

/* Its shards' handles are closed. */
void store_close(struct store *store);
