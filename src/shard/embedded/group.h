/* group.h - commits, fences and drops that share one write to the engine.
 *
 * G1. Calls are judged one at a time, each seeing what those before it changed.
 * G2. A refused call changes nothing.
 * G3. If the write fails, no verdict that could depend on it stands.
 */
#pragma once

#include "shard/embedded/engine.h"

/* Sets the status of each call in the list, and ends none. One thread at a time for an engine. */
void group_write(struct engine *engine, struct shard_call *first);
