/* survey.h - reads a table to find the header of its CSV. */
#pragma once

#include "cli/bulk/item_text.h"
#include "cli/bulk/target.h"

/* Sets the writer's columns, from the whole table or only from its first page. They are those in
 * `chosen`, which is "NAME,…", or if that is NULL, every attribute. */
enum status survey_columns(struct remote *remote, struct target *target, const char *chosen,
                           bool whole, struct item_writer *writer);
