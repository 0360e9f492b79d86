/* stream_setting.h - a table's StreamSpecification. */
#pragma once

#include "api/dynamodb/tables/indexes.h"

/* Checks the constraints of the request's StreamSpecification, and gives it. */
const struct json *stream_setting_check(const struct param *request);

/* Takes a specification that passed, or NULL. Only a new table may disable a stream that it lacks.
 */
enum status stream_setting_apply(struct draft *draft, const struct json *specification,
                                 bool is_new);

/* As members of the table's description. */
void stream_setting_describe(struct buffer *out, const struct table_definition *definition,
                             const struct table_options *options);
