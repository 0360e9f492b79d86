/* tags.h - a table's tags, as requests give them. */
#pragma once

#include "api/dynamodb/request/param.h"
#include "router/table.h"

/* Checks the constraints of a list of tags, and gives it. */
const struct json *tags_check(const struct param *list);

/* Whether a checked list, which may be NULL, has a tag of Cleave's. */
bool tags_extend(const struct json *list);

/* Adds a checked list's tags to the definition's, replacing those with their keys. */
enum status tags_merge(struct scope *scope, const struct json *list,
                       struct table_definition *definition);
