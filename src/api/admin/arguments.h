/* arguments.h - reads what admin requests have in common. */
#pragma once

#include "api/operation.h"
#include "router/table.h"

/* A member that must be a string, with no NUL in it. */
enum status argument_text(struct api_call *call, const char *name, bytes_t *out);

/* Encodes the member "key": the first attributes of the table's key, each as a string. It has at
 * least the partition key's. */
enum status argument_key(struct api_call *call, const struct table *table, bytes_t *out);
