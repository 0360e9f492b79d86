/* table_row.h - reads and publishes the versions of tables, in the catalog and on the shards. */
#pragma once

#include "router/catalog/cluster.h"
#include "router/catalog/table_record.h"

#define TABLE_KEY_PREFIX "table/"
#define TABLE_COUNTER_KEY BYTES("last table id")

/* A row under this, and then a table's id, tells the surveyor that the table's size has changed. */
#define WRITTEN_KEY_PREFIX "written/"

/* Starts the names of Cleave's own tables. It sorts before any that DynamoDB allows. */
#define HIDDEN_NAME_PREFIX "#"

/* Those that serve all the others. */
#define DECISIONS_TABLE BYTES(HIDDEN_NAME_PREFIX "transactions")
#define TOKENS_TABLE BYTES(HIDDEN_NAME_PREFIX "tokens")

bytes_t table_key(struct arena *arena, bytes_t name);

static inline bool table_is_hidden(const struct table *table)
{
    return bytes_has_prefix(table->definition.name, BYTES(HIDDEN_NAME_PREFIX));
}

/* The name of the table, or of the one that it serves. */
static inline bytes_t table_user_name(const struct table *table)
{
    return table->definition.owner.size > 0 ? table->definition.owner : table->definition.name;
}

/* The catalog's row, in any state, as a copy of the caller's own. ST_NOT_FOUND if there is none. */
enum status table_read(struct work *work, bytes_t name, struct table *out);

/* Every table, hidden ones too, ascending by name. */
enum status tables_read_all(struct work *work, struct table **out, size_t *count);

/* Gives the table its next version, and makes the change that stores it over the one it was read
 * from. Once that is committed, the table is as if it had been read again. */
struct change table_change(struct work *work, struct table *table);

/* Commits table_change. With `cluster`, only if that is still as it was loaded. */
enum status table_publish(struct work *work, struct table *table, const struct cluster *cluster);

struct change table_written_notice(struct work *work, uint64_t table_id);

struct shard_call table_fence_op(struct arena *arena, const struct table *table);

/* Raises the shards' fences to the table's version. */
enum status table_fence(struct work *work, const struct table *table, const uint32_t *shards,
                        size_t count);

/* The same, on every shard that its map names. */
enum status table_fence_owners(struct work *work, const struct table *table);

static inline struct stamp table_stamp(const struct table *table)
{
    return (struct stamp){table->id, table->version};
}
