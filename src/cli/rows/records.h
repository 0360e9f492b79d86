/* records.h - delimited text, a record at a time. Spaces around unquoted fields are dropped. */
#pragma once

#include <csv.h>

#include "base/buffer.h"
#include "cli/rows/lines.h"

enum {
    RECORD_FIELDS_MAX = 16384
};

struct records {
    /* The latest record, valid until the next. `count` is 0 after the last. */
    bytes_t *fields;
    size_t count;
    size_t filled; /* fields that are not empty */
    size_t size;   /* of all the fields */
    uint64_t line;

    char delimiter; /* may change between records */
    struct scope *scope;
    struct lines *lines;
    struct csv_parser parser;
    struct buffer unquoted;
    bool complete;
};

struct records *records_open(struct scope *scope, struct lines *lines);

/* Skips records that have nothing in them. After ST_MALFORMED the next call goes on; a fault inside
 * a record of several lines leaves its end unknown, and is ST_INVALID. */
enum status records_next(struct records *records);

/* Finds the delimiter, unless one is set, and reads up to the header: past any title above it.
 * `wanted` is a name that the header should have. */
enum status records_find_header(struct records *records, bytes_t wanted);
