/* streams.h - the operations of DynamoDB Streams. */
#pragma once

#include "api/operation.h"

enum status list_streams(struct api_call *call);
enum status describe_stream(struct api_call *call);
enum status get_shard_iterator(struct api_call *call);
enum status get_records(struct api_call *call);
