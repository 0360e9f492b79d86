/* companions.h - the hidden tables that serve a table: its indexes, and its stream's outbox and
 * log.
 *
 * K1. A companion enters the catalog in the same commit as the definition that names it, and no
 *     later definition takes its name. So one that its owner does not name is of no more use.
 * K2. A restore can bring back a name, though never an id.
 */
#pragma once

#include "router/catalog/table_row.h"

#define INDEX_NAME_PREFIX HIDDEN_NAME_PREFIX "index/"
#define OUTBOX_NAME_PREFIX HIDDEN_NAME_PREFIX "outbox/"
#define LOG_NAME_PREFIX HIDDEN_NAME_PREFIX "stream/"

struct companion {
    struct table_definition definition;
    bool alongside; /* it has its owner's partition key, and does best on the same shards */
};

/* Names the definition's new indexes and stream. With `backfill`, the table may hold items. */
void companions_name(struct work *work, struct table_definition *definition, bool backfill);

struct companion *companions_of(struct arena *arena, const struct table_definition *definition,
                                size_t *count);

/* NULL if none has the name. */
const struct companion *companion_named(const struct companion *list, size_t count, bytes_t name);

/* `prefix` is that of outboxes, or of logs. */
bytes_t companion_stream_name(struct arena *arena, const char *prefix, bytes_t table,
                              bytes_t label);

/* From the cache. If it is gone, then so is this version of its owner: ST_STALE_TABLE. */
enum status companion_get(struct work *work, const struct table *owner, bytes_t name,
                          const struct table **out);
