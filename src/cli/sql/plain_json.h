/* plain_json.h - DynamoDB's JSON without its types, for people and their scripts. */
#pragma once

#include "base/json_write.h"

/* Numbers keep every digit, sets become arrays, and binary values stay base64. */
void plain_value_write(struct buffer *out, const struct json *value);
void plain_item_write(struct buffer *out, const struct json *item);
