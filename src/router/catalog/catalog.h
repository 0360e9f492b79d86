/* catalog.h - the cluster's own rows, kept in one shard and changed by conditional commit.
 *
 * They are a table whose id holds the catalog's epoch. Its fence has two versions:
 *
 *   LIVE -> FROZEN, with a pointer to the next epoch as the payload
 *
 * C1. At most one copy accepts commits: a copy is filled only after the one before is frozen.
 * C2. Whoever follows a pointer to an empty copy fills it, so a move needs no owner.
 * C3. Routers and identities point only to copies that have been filled.
 * C4. A freeze cannot be made conditional, and may land late. So the cluster's row names the next
 *     copy first, for good, and that copy's shard stays in the cluster until it has been left.
 */
#pragma once

#include "router/link.h"

#define CATALOG_CLUSTER_KEY BYTES("cluster")

/* Every other table's id is below this. */
#define CATALOG_TABLE_BASE SHARD_CATALOG_TABLES

/* Adopts the pointer if it is newer than the router's. */
void catalog_point(struct router *router, const struct catalog_pointer *pointer);

/* The caller sets the keys. The rows are read at one moment. */
enum status catalog_get(struct work *work, struct row *rows, size_t count);

enum status catalog_scan(struct work *work, struct shard_scan *scan);

/* Every row whose key starts with `prefix`, though not all at one moment. */
enum status catalog_list(struct work *work, bytes_t prefix, const struct row **out, size_t *count);

/* Sets the stamps. ST_UNKNOWN only if the commit was not seen to have landed. */
enum status catalog_commit(struct work *work, struct change *changes, size_t count);

/* `expected` is a version, VERSION_ABSENT or VERSION_ANY. */
struct change catalog_put(struct work *work, bytes_t key, bytes_t value, uint64_t expected);
struct change catalog_delete(bytes_t key, uint64_t expected);
struct change catalog_check(bytes_t key, uint64_t expected);

/* Such as "size/7". */
bytes_t catalog_key(struct arena *arena, const char *prefix, uint64_t number);

/* An absent row gives NULL. */
enum status catalog_parse(struct scope *scope, const struct row *row, const struct json **out);

/* Opens the first epoch on the shard, and commits the changes. The last is the shard's identity;
 * the others are the catalog's first rows. */
enum status catalog_found(struct work *work, struct link *link, struct change *changes,
                          size_t count);

/* Opens an empty copy, which shows that its shard takes writes. */
enum status catalog_prepare(struct work *work, const struct catalog_pointer *next);

/* `next` is what the cluster's row names (C4). Does nothing if the catalog has got that far. */
enum status catalog_move(struct work *work, const struct catalog_pointer *next);
