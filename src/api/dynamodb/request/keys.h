/* keys.h - an item's key, checked against its table and encoded.
 *
 * Read attributes with item_from_json before finding the table: DynamoDB reports a bad value first.
 */
#pragma once

#include "item/item.h"
#include "router/schema.h"

#define KEY_MISMATCH "The provided key element does not match the schema"

/* `attributes` are a request's Key: the key's attributes and no others. */
enum status key_from_attributes(struct scope *scope, const struct key_schema *schema,
                                bytes_t attributes, bytes_t *out);

/* `attributes` are a whole item's. */
enum status key_from_item(struct scope *scope, const struct key_schema *schema, bytes_t attributes,
                          bytes_t *out);

/* Whether each of the key's attributes is there, with its type. */
bool key_present(const struct key_schema *schema, bytes_t attributes);

/* The same, and no other attribute is. */
bool key_alone(const struct key_schema *schema, bytes_t attributes);

/* ST_INVALID if one of a key's first `count` values is empty, or they are too large. */
enum status key_check_values(struct scope *scope, const struct key_schema *schema,
                             const struct value *values, size_t count);

/* Sorts `keys`, and tells whether two are alike. */
bool keys_repeat(bytes_t *keys, size_t count);
