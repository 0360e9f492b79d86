/* restore.h - brings a backup's tables into a cluster that has none.
 *
 * Each table is filled under a hidden name, with its key and its scheme and nothing else, so no job
 * acts on its rows. Then one commit gives them all their names and definitions.
 *
 * R1. A restore shows all of its tables or none.
 * R2. Beginning a restore discards what any earlier one left, which then fails if it still runs.
 * R3. No router keeps anything between the steps, and each may be repeated.
 */
#pragma once

#include "router/catalog/table_row.h"

bool restore_is_staging(const struct table *table);

/* ST_IN_USE if the cluster has tables. */
enum status restore_begin(struct work *work, uint64_t *id);

/* Tables are numbered from 0. */
enum status restore_table(struct work *work, uint64_t id, uint64_t number, bytes_t record);
enum status restore_rows(struct work *work, uint64_t id, uint64_t number, bytes_t block);

enum status restore_finish(struct work *work, uint64_t id, uint64_t table_count);
enum status restore_abandon(struct work *work, uint64_t id);
