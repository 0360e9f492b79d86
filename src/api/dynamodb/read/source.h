/* source.h - what a read names: a table, or one of its indexes. */
#pragma once

#include "api/operation.h"
#include "item/item.h"
#include "router/table.h"

struct source {
    const struct table *table;
    const struct table *rows;     /* the table again, or the one that holds the index */
    const struct key_schema *key; /* that conditions are on: the table's or the index's */
    bytes_t index_name;           /* empty for the table itself */
    bool local;
};

static inline bool source_is_index(const struct source *source)
{
    return source->index_name.size > 0;
}

/* Makes the table itself the source. */
enum status source_open(struct api_call *call, bytes_t table_name, struct source *out);

bool source_has_index(const struct source *source, bytes_t name);

/* Does nothing if `name` is empty. ST_INVALID if there is no such index, or it cannot be read yet.
 */
enum status source_use_index(struct api_call *call, bytes_t name, struct source *source);

/* The stored key for an ExclusiveStartKey's attributes. */
enum status source_start_key(struct scope *scope, const struct source *source, bytes_t attributes,
                             bytes_t *out);

/* Writes the member LastEvaluatedKey, for an item that was read from the source. */
void source_put_last_key(struct buffer *out, const struct source *source, bytes_t attributes);
