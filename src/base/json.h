/* json.h - a parsed JSON document. json_parse.h makes one, json_write.h writes text. */
#pragma once

#include "base/json_parse.h"
#include "base/status.h"

/* Parses into the scope's arena; the tree does not borrow `text`. ST_MALFORMED if it is not JSON,
 * ST_INVALID if it nests deeper than JSON_DEPTH_MAX. */
enum status json_parse(struct scope *scope, bytes_t text, const struct json **out);

/* NULL if `object` is NULL or no object, or the member is missing or null. The last one wins. */
const struct json *json_find(const struct json *object, bytes_t name);

#define json_get(object, name) json_find(object, bytes_of(name))

/* These read a value that may be NULL. Any other type gives nothing, 0 or false. */
bytes_t json_text(const struct json *value);
uint64_t json_unsigned(const struct json *value);
bool json_true(const struct json *value);
size_t json_count(const struct json *value);

/* "a string", "an object" and so on, for messages. */
const char *json_type_name(enum json_type type);
