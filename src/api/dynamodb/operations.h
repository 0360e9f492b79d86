/* operations.h - DynamoDB's operations, by name. */
#pragma once

#include "api/operation.h"

#define DYNAMODB_TARGET_PREFIX "DynamoDB_20120810."
#define STREAMS_TARGET_PREFIX "DynamoDBStreams_20120810."

/* The commonest come first. Each list ends with a zeroed entry. */
extern const struct operation dynamodb_operations[];
extern const struct operation stream_operations[];

/* ST_UNSUPPORTED, saying why, if `target` is an operation that DynamoDB has and Cleave lacks. */
enum status dynamodb_refuse_absent(struct scope *scope, bytes_t target);
