/* indexes.h - secondary indexes, as CreateTable and UpdateTable define them. */
#pragma once

#include "api/dynamodb/tables/options.h"

static inline const char *indexes_member(bool local)
{
    return local ? "LocalSecondaryIndexes" : "GlobalSecondaryIndexes";
}

/* Checks the constraints of the request's list of global or of local indexes, and gives it. */
const struct json *indexes_check_list(const struct param *request, bool local);

/* The same, for GlobalSecondaryIndexUpdates. */
const struct json *indexes_check_updates(const struct param *request);

/* A table that is being defined or redefined. */
struct draft {
    struct scope *scope;
    const struct json *attributes; /* the request's AttributeDefinitions, or NULL */
    struct table_definition *definition;
    struct table_options options;
    bool lacks_index; /* what was not found is an index */
};

/* Each takes a list that passed its check, or NULL. */
enum status indexes_add(struct draft *draft, const struct json *list, bool local);
enum status indexes_update(struct draft *draft, const struct json *updates);

/* Checks the rules that span all of a table's indexes. */
enum status indexes_finish(struct draft *draft);

/* The attributes of the table's key and its indexes', each once, ascending by name. */
size_t definition_attributes(struct arena *arena, const struct table_definition *definition,
                             const struct key_attribute **out);

/* Writes the member Projection. */
void index_put_projection(struct buffer *out, const struct index *index);
