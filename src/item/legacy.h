/* legacy.h - the parameters that came before expressions, read into the same forms.
 *
 * Each takes the parameter's JSON, or NULL if it is absent, and checks all of it: shapes
 * (ST_MALFORMED), enumerations and rules (ST_INVALID, with DynamoDB's message). The result is NULL
 * if the parameter is absent or empty. The caller refuses a mixture with expression parameters.
 */
#pragma once

#include "item/expression.h"

/* `joiner` is the request's ConditionalOperator. */
enum status legacy_expected(struct scope *scope, const struct json *expected,
                            const struct json *joiner, const struct condition **out);

/* `parameter` is "QueryFilter" or "ScanFilter". */
enum status legacy_filter(struct scope *scope, const char *parameter, const struct json *filter,
                          const struct json *joiner, const struct condition **out);

/* Gives no terms if there are no conditions. */
enum status legacy_key_conditions(struct scope *scope, const struct json *conditions,
                                  struct key_condition *out);

/* See update_creates. */
enum status legacy_attribute_updates(struct scope *scope, const struct json *updates,
                                     const struct update **out);

enum status legacy_attributes_to_get(struct scope *scope, const struct json *names,
                                     const struct projection **out);
