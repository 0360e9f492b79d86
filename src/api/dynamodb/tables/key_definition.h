/* key_definition.h - KeySchema and AttributeDefinitions, to and from a key's schema. */
#pragma once

#include "api/dynamodb/request/param.h"
#include "router/schema.h"

/* Each checks a list's constraints, and gives it. The others here take only lists that passed. */
const struct json *attribute_definitions_check(const struct param *list);
const struct json *key_definition_check(const struct param *owner, bool several_attributes);

/* VALUE_NONE if `definitions`, which may be NULL, do not define the attribute. */
enum value_type attribute_definitions_find(const struct json *definitions, bytes_t name);

/* ST_INVALID if an attribute is defined twice. */
enum status attribute_definitions_distinct(struct scope *scope, const struct json *definitions);

/* With `several_attributes`, the partition key and the sort key may each have up to four. */
enum status key_definition_read(struct scope *scope, const struct json *list,
                                const struct json *definitions, bool several_attributes,
                                struct key_schema *out);

/* Whether it has more than DynamoDB's tables may. */
static inline bool key_has_several_attributes(const struct key_schema *key)
{
    return key->partition_count > 1 || key->count > 2;
}

/* Writes the member KeySchema. */
void key_definition_put(struct buffer *out, const struct key_schema *key);
