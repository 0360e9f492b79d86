/* source.h - what a read names: a table, or one of its indexes. */
#pragma once

#include "api/operation.h"
#include "item/expression/path.h"
#include "router/table.h"

struct source {
    const struct table *table;
    const struct index *index;    /* or NULL */
    const struct table *rows;     /* the table again, or the one that holds the index */
    const struct key_schema *key; /* that conditions are on: the table's or the index's */
};

static inline bool source_is_global(const struct source *source)
{
    return source->index && !source->index->local;
}

/* Makes the table itself the source. */
enum status source_open(struct api_call *call, bytes_t table_name, struct source *out);

/* Does nothing if `name` is empty. ST_INVALID if no such index can be read. */
enum status source_use_index(struct api_call *call, bytes_t name, struct source *source);

/* The attributes at the start of `paths` that the index lacks, as "[a, b]"; NULL if there are none.
 */
const char *source_lacks(struct arena *arena, const struct source *source,
                         const struct branch *paths);

/* Whether `paths` must be read from the table. ST_INVALID if they must, and the index is global. */
enum status source_needs_table(struct scope *scope, const struct source *source,
                               const struct branch *paths, bool *out);

/* The stored key for an ExclusiveStartKey's attributes. */
enum status source_start_key(struct scope *scope, const struct source *source, bytes_t attributes,
                             bytes_t *out);

/* Writes the member LastEvaluatedKey, for an item that was read from the source. */
void source_put_last_key(struct buffer *out, const struct source *source, bytes_t attributes);
