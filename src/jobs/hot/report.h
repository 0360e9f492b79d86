/* report.h - a process's window of heat, as the catalog row that carries it to the lease holder. */
#pragma once

#include "router/heat/heat.h"

#define REPORT_KEY_PREFIX "heat/"

bytes_t report_encode(struct arena *arena, const struct heat_window *window);

/* A damaged report gives an empty window. */
struct heat_window report_decode(struct scope *scope, bytes_t report);
