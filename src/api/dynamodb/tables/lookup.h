/* lookup.h - finds the table that an operation on tables names. */
#pragma once

#include "api/dynamodb/request/table_name.h"

/* As table_name_read, in the words that these operations have for a missing name. */
enum status lookup_read_name(const struct param *request, bytes_t *out);

/* Passes `status` on, giving ST_NOT_FOUND the message for a missing table. */
enum status lookup_explain(struct scope *scope, bytes_t name, enum status status);

/* ST_NOT_FOUND, with the message for a missing index. */
enum status lookup_refuse_index(struct scope *scope, bytes_t name);

/* The table that the request's TableName names, as the catalog has it now. */
enum status lookup_table(struct api_call *call, const struct table **out);
