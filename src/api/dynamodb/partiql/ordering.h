/* ordering.h - how a SELECT gets its ORDER BY: from the order of the keys, or by sorting. */
#pragma once

#include "api/dynamodb/partiql/statement.h"

struct ordering {
    struct partiql_column *columns; /* of ORDER BY, less those that WHERE allows one value */
    size_t count;
    bool reverse; /* keys are read in descending order, which also breaks ties */
    bool sorted;  /* the order of the keys is not enough */
    /* The first column is this attribute of the key, so a bound on it is a bound on the keys. */
    bool on_key;
    size_t key_position;
};

struct ordering ordering_of(struct arena *arena, const struct statement *statement);

/* Appends an item's rank: its value for each column. */
void rank_append(struct buffer *out, const struct ordering *ordering, bytes_t attributes);

/* Takes the next column's value off a rank; VALUE_NONE if the item had none. */
struct value rank_take(bytes_t *rank);

/* Negative if `a` comes first. In either direction, an item that lacks a column comes last. */
int rank_compare(const struct ordering *ordering, bytes_t a, bytes_t b);
