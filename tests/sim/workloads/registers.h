/* registers.h - reads, writes and scans items, and checks that each item is linearizable.
 *
 * A page of a scan counts as a read of every key that it covers, absent ones too. So a row that a
 * scan misses, or that comes back from the dead, breaks that row's history.
 */
#pragma once

#include "workloads/model.h"

#define REGISTERS_TABLE BYTES("registers")

void registers_reset(void);
void registers_fill(struct work *work);
void registers_step(struct work *work);

/* Reads all of the table, and writes an item. Says whether both succeeded. */
bool registers_probe(struct work *work);

/* Its deletion has been acknowledged, so no request that starts from now on may succeed. */
void registers_note_deleted(uint64_t table_id);

void registers_check(void);
