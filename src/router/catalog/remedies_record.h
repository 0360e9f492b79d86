/* remedies_record.h - a table's salts and shifts, as members of its record. */
#pragma once

#include "router/catalog/map_record.h"
#include "router/heat/remedies.h"

void remedies_put(struct buffer *out, const struct remedies *remedies);
struct remedies remedies_read(struct record_reader *reader, const struct json *record);
