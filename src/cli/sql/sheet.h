/* sheet.h - items as rows and columns. No column is known until the last item has been seen, so the
 * rows wait in a temporary file. */
#pragma once

#include "base/json.h"

struct sheet;

/* The sheet goes with the scope, which also takes its errors. */
enum status sheet_open(struct scope *scope, struct sheet **out);

/* Columns are in the order in which they were named here or met in an item. */
enum status sheet_name_column(struct sheet *sheet, bytes_t name);

/* `item` is in DynamoDB's JSON. */
enum status sheet_add(struct sheet *sheet, const struct json *item);

/* For a terminal: aligned, with control characters escaped and long values cut short. */
enum status sheet_print_table(struct sheet *sheet);

/* RFC 4180. Text that a spreadsheet would run as a formula gets an apostrophe before it. */
enum status sheet_print_csv(struct sheet *sheet);
