/* value_json.h - values to and from DynamoDB's JSON, such as {"N": "1.5"}.
 *
 * Reading gives ST_MALFORMED for JSON of the wrong shape and ST_INVALID, with DynamoDB's message,
 * for a value that it refuses. Results live in the scope's arena or borrow the JSON tree.
 */
#pragma once

#include "base/json.h"
#include "item/item.h"

/* ST_MALFORMED, naming `what`, unless `json` has this type. */
enum status value_json_expect(struct scope *scope, const struct json *json, enum json_type type,
                              const char *what);

enum status value_from_json(struct scope *scope, const struct json *json, struct value *out);

/* Reads a JSON object of attributes. The caller checks the size against its limit. */
enum status item_from_json(struct scope *scope, const struct json *json, struct item *out);

/* Reads a string as it is, a number's text, or base64, for `type` S, N or B. */
enum status value_from_text(struct scope *scope, enum value_type type, bytes_t text,
                            struct value *out);

/* Each writes one JSON value, as json_write.h does. */
void value_to_json(struct buffer *out, struct value value);
void attributes_to_json(struct buffer *out, bytes_t attributes);
