/* engines.h - the connector of a real process: its home store, other directories, and PostgreSQL.
 */
#pragma once

#include "router/node.h"
#include "shard/embedded/store.h"

/* A process has one. It borrows both arguments; `home` is NULL if there is no home store. */
struct connector *engines_connector(struct store *home, struct store_budget *budget);
