/* table_record.h - a table as bytes: the value of its catalog row, and its fences' payload. */
#pragma once

#include "router/table.h"

bytes_t table_encode(struct arena *arena, const struct table *table);

/* Does not borrow `record`. */
enum status table_decode(struct scope *scope, bytes_t record, struct table *out);
