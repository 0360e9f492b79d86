/* batch.h - what BatchGetItem and BatchWriteItem share: a map from tables to their requests. */
#pragma once

#include "api/dynamodb/request/param.h"

#define DUPLICATE_KEYS "Provided list of item keys contains duplicates"

/* Checks the keys of RequestItems, and gives the tables' names in their order. No table may be
 * named twice, even once by its ARN. */
enum status batch_table_names(const struct param *tables, const bytes_t **out);
