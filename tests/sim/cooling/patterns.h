/* patterns.h - kinds of traffic that several cases use. */
#pragma once

#include <inttypes.h>
#include <stdio.h>

#include "rig.h"

#define SET(text, ...) snprintf(text, sizeof(text), __VA_ARGS__)
#define PADDED "%010" PRIu64

/* The least load at which a remedy is promised. */
enum {
    RATE = 2000
};

/* Writes to the partition key "star", with rising sort keys. */
void append_to_star(uint64_t number, struct use *use);

/* Writes whose partition keys rise, as timestamps do. */
void write_timestamps(uint64_t number, struct use *use);

/* Writes to any of a billion partition keys. */
void write_anywhere(uint64_t number, struct use *use);

/* Gets of 10,000 partition keys, of which key i has a share in proportion to 1 / (i + 1). */
void get_zipf(uint64_t number, struct use *use);
double zipf_share(size_t rank);
