/* diagnosis.h - says what ails a table's busiest shard, and what would help. It changes nothing. */
#pragma once

#include "jobs/hot/trend.h"

enum ailment {
    AILMENT_NONE,
    AILMENT_KEY,      /* one partition key */
    AILMENT_TAIL,     /* writes that travel along a range table's keys */
    AILMENT_SPREAD,   /* many keys, which a shift can part */
    AILMENT_UNTREATED /* `why` says why not */
};

struct diagnosis {
    enum ailment ailment;
    size_t member;
    struct cleave_key_range range; /* the key's, or the span that the tail is in */
    struct trend trend;
    struct shift shift;
    const char *why;
};

struct diagnosis diagnose(const struct load *load);

/* Why the partition key that starts at `first` should not be salted, or NULL if it should. */
const char *diagnose_key(const struct load *load, const struct spot *first);
