/* table_cache.h - the router's latest version of each table, and how it gets a later one.
 *
 * The tables handed out here last until the work's scope is freed. Only they may be passed back.
 */
#pragma once

#include "router/link.h"
#include "router/table.h"

/* From the cache, or else as table_cache_load. */
enum status table_cache_get(struct work *work, bytes_t name, const struct table **out);

/* Reads the catalog. ST_NOT_FOUND unless the table is active. */
enum status table_cache_load(struct work *work, bytes_t name, const struct table **out);

/* After `call` failed, replaces the table by a later version if that may help. Otherwise returns
 * the failure, or ST_STALE_TABLE if the table has been deleted. */
enum status table_follow(struct work *work, const struct table **table, const struct call *call);

/* Replaces the table by a later version, if there is one. It asks the catalog only now and then. */
enum status table_refresh(struct work *work, const struct table **table);

/* Replaces the table by its next version, when there is one: for rows that are in transit. */
enum status table_await(struct work *work, const struct table **table);

void table_note_written(const struct table *table, size_t size);
void table_cache_report_writes(struct work *work);

void table_cache_forget(struct router *router, bytes_t name);
void table_cache_clear(struct router *router);
