/* key_columns.h - keys as options name them: COLUMN[:S|N|B][,COLUMN…]. */
#pragma once

#include "cli/rows/rows.h"
#include "router/schema.h"

/* The first column's name. */
bytes_t key_columns_first(const char *text);

/* Appends the columns of one option to `columns`, and gives them any types that it declares. */
enum status key_columns_find(struct scope *scope, struct rows *rows, const char *text,
                             struct column *columns[KEY_ATTRIBUTES_MAX], size_t *count);

/* The key that `partition` and `sort` (or NULL) name. A sort column that is in the partition key is
 * left out. The names are copied to `arena`; errors go to `scope`. */
enum status key_columns_schema(struct scope *scope, struct arena *arena, struct rows *rows,
                               const char *partition, const char *sort, struct key_schema *out);

/* Gives columns the types in "COLUMN:TYPE,…". */
enum status key_columns_declare(struct scope *scope, struct rows *rows, const char *text);

/* Finds the columns of `schema`, and gives them its types. */
enum status key_columns_bind(struct rows *rows, const struct key_schema *schema,
                             struct column *columns[KEY_ATTRIBUTES_MAX]);

/* CreateTable's KeySchema if `roles`, and otherwise its AttributeDefinitions. */
bytes_t key_columns_json(struct arena *arena, const struct key_schema *key, bool roles);
