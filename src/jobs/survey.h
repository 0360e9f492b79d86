/* survey.h - measures a table: how much each shard holds, and how that lies along the keys. */
#pragma once

#include "router/census.h"

/* Some neighbouring rows of one shard and one span. */
struct sample {
    bytes_t last_key;
    uint64_t size;
};

struct survey {
    struct sample *samples; /* ascending */
    size_t count;
    struct census census;
    bool disturbed; /* rows may have moved meanwhile, and been missed or counted twice */
};

/* Has the shards walk all the table's keys. It gives up, with ST_BUSY, once `may_continue` is
 * false. */
enum status survey_take(struct work *work, const struct table *table, const bool *may_continue,
                        struct survey *out);

/* The size of the rows in `range`. It stops counting soon after `limit`. */
enum status survey_size(struct work *work, const struct table *table, struct cleave_key_range range,
                        uint64_t limit, const bool *may_continue, uint64_t *out);
