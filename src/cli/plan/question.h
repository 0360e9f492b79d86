/* question.h - what `cleave plan` is asked. */
#pragma once

#include "cleave/hash.h"
#include "cli/command.h"
#include "cli/rows/rows.h"

enum {
    QUESTION_PARTITIONS = 4096, /* as a table has by default */
    QUESTION_TOKENS = 16
};

struct question {
    struct rows_options input;
    struct command_list keys; /* the candidates */
    const char *sort, *requests, *size, *time;

    uint64_t shards, grow;
    uint64_t partitions, tokens, suffixes;
    const struct cleave_hash *function;
    unsigned presets; /* a bit for each of those in presets.h */
    const char *bucket;

    bool scans; /* the application reads ranges of partition keys */
    const char *table;
    uint64_t memory;
};
