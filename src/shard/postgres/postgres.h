/* postgres.h - a shard in a PostgreSQL database. */
#pragma once

#include "shard/shard.h"

/* Whether `location` starts as a PostgreSQL URL does. */
bool postgres_is_url(const char *location);

/* ST_INVALID if libpq cannot read the URL or it holds a password. No message repeats the URL. */
enum status postgres_check_url(struct scope *scope, const char *url);

/* Connects when first used, and again after any failure. Only with `may_create` does it make
 * Cleave's schema where there is none. Borrows `guard`, which may be NULL; `loop` is an event
 * loop. */
struct shard *postgres_shard(const char *url, bool may_create, struct loop *loop,
                             struct shard_guard *guard);
