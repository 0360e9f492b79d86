/* writes.h - a batch of commits as one transaction; or one bulk commit, fence or drop. */
#pragma once

#include "shard/postgres/lane.h"

extern const struct traffic write_traffic;

/* ST_INVALID if the commit is too large for one statement. */
enum status writes_check_size(struct scope *scope, const struct shard_commit *commit);
