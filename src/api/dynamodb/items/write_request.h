/* write_request.h - one put, update or delete, whether it comes alone or among others. */
#pragma once

#include "api/dynamodb/request/param.h"
#include "router/items.h"

/* ST_INVALID for a put of too large an item. */
enum status write_check_size(struct scope *scope, const struct write *write);

/* Reads the member Item of a put, or else Key, into `write->item`. Its presence is checked. */
enum status write_read_attributes(struct scope *scope, const struct json *object,
                                  struct write *write);

/* Reads the update and the condition, in either form. */
enum status write_read_expressions(struct scope *scope, const struct json *object,
                                   struct write *write);

/* Checks the write against its table, and sets its key. */
enum status write_fit(struct scope *scope, const struct table *table, struct write *write);

/* The member that holds the write's attributes. */
static inline const char *write_attributes_member(enum write_kind kind)
{
    return kind == WRITE_PUT ? "Item" : "Key";
}

/* Reads ReturnValuesOnConditionCheckFailure. */
bool write_reports_failure(const struct param *object);

/* What that adds to the error, as JSON: the item that failed the condition, if there was one. */
bytes_t write_failure_members(struct arena *arena, const struct write *write);
