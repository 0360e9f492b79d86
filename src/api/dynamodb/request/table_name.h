/* table_name.h - how a request names a table: by its name or by its ARN. */
#pragma once

#include "api/dynamodb/request/param.h"
#include "api/operation.h"
#include "router/table.h"

/* Every key and every region sees the same tables, so one region and one account stand for all. */
#define ARN_REGION "us-east-1"
#define ARN_ACCOUNT "000000000001"

enum {
    ARN_LENGTH_MAX = 1283
};

const char *table_arn(struct arena *arena, bytes_t name);

/* `kind` is "index" or "stream". */
const char *table_part_arn(struct arena *arena, bytes_t table, const char *kind, bytes_t name);

/* Splits the ARN of a table, or of something in one: `rest` is then like "/index/NAME". */
bool table_arn_split(bytes_t arn, bytes_t *name, bytes_t *rest);

/* Checks a string that is a table's name or ARN, and gives the name. */
bytes_t param_table_name(const struct param *string);

/* Reads the required member TableName. DynamoDB reports a fault in it alone, so read it first. */
enum status table_name_read(const struct param *object, bytes_t *out);

/* For work on items: from the router's cache, with DynamoDB's message if there is no such table. */
enum status table_named(struct api_call *call, bytes_t name, const struct table **out);
