/* settings.h - what a table's `cleave:` tags ask for. */
#pragma once

#include "cleave/hash.h"
#include "router/schema.h"

struct tag {
    bytes_t key;
    bytes_t value;
};

enum scheme_kind {
    SCHEME_FIXED,
    SCHEME_RING,
    SCHEME_RANDOM_RING,
    SCHEME_RANGE,
};

struct scheme {
    enum scheme_kind kind;
    const struct cleave_hash *function; /* NULL for ranges */
    uint32_t count;                     /* partitions, or tokens for each shard; 0 for ranges */
};

struct settings {
    bool extended; /* it has a `cleave:` tag, so it accepts Cleave's extensions */
    struct scheme scheme;
    const bytes_t *split_at; /* encoded keys, ascending */
    size_t split_count;
    uint64_t split_bytes;
};

/* ST_INVALID, naming the valid ones, for a misspelt `cleave:` tag or value. */
enum status settings_read(struct scope *scope, const struct tag *tags, size_t count,
                          const struct key_schema *key, struct settings *out);
