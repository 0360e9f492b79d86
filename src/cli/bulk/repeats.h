/* repeats.h - finds the rows that share a key, in little memory.
 *
 * Each row's key hash and place go to one of many buckets, which spill to a temporary file: 16
 * bytes a row. At the end the buckets are searched one at a time.
 */
#pragma once

#include "base/status.h"

struct repeats;

/* The temporary file goes with the scope, which also takes every error. */
struct repeats *repeats_new(struct scope *scope);

/* `place` says where the row is, and is not 0. Rows that share a key are added in their order. */
enum status repeats_add(struct repeats *repeats, uint64_t key_hash, uint64_t place);

/* Visits each row that has the key of an earlier one, with the latest of those. */
enum status repeats_visit(struct repeats *repeats,
                          void (*visit)(void *context, uint64_t place, uint64_t earlier),
                          void *context);
