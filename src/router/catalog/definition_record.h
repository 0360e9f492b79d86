/* definition_record.h - a table's definition, as members of its record. */
#pragma once

#include "router/catalog/map_record.h"
#include "router/definition.h"

void definition_put(struct buffer *out, const struct table_definition *definition);
void definition_read(struct record_reader *reader, const struct json *json,
                     struct table_definition *out);
