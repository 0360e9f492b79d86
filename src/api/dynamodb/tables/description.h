/* description.h - a table as DescribeTable shows it. */
#pragma once

#include "api/operation.h"
#include "router/tables.h"

/* Writes the description as the reply's member `name`. It cannot fail: the operation that it
 * reports on has already happened, so a count that cannot be had is given as 0. */
void description_put(struct api_call *call, const char *name, const struct table *table);
