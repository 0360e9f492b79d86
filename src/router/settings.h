/* settings.h - what a table's `cleave:` tags ask for. */
#pragma once

#include "cleave/hash.h"
#include "router/schema.h"

#define TAG_PARTITIONING "cleave:partitioning"
#define TAG_HASH "cleave:hash"
#define TAG_PLACEMENT "cleave:placement"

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

bool scheme_equal(struct scheme a, struct scheme b);

/* As `cleave:placement` takes it, or "range". */
const char *scheme_placement_text(struct arena *arena, struct scheme scheme);

/* Reads what scheme_placement_text wrote. Leaves the function alone. */
bool scheme_placement_read(bytes_t text, struct scheme *out);

struct settings {
    bool extended; /* it has a `cleave:` tag, so it accepts Cleave's extensions */
    struct scheme scheme;
    const bytes_t *split_at; /* encoded keys, ascending */
    size_t split_count;
    uint64_t max_fanout; /* or 0 for no limit */
    uint64_t hot_cache_ms;
    uint64_t split_bytes; /* or 0, to follow the table's size */
};

/* The index that a tag `cleave:index:NAME:partitioning` is about. Empty for any other tag. */
bytes_t settings_tagged_index(bytes_t tag_key);

/* ST_INVALID, naming the valid ones, for a misspelt `cleave:` tag or value. */
enum status settings_read(struct scope *scope, const struct tag *tags, size_t count,
                          const struct key_schema *key, struct settings *out);
