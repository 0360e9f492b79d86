/* lines.h - the lines of a UTF-8 file or pipe, plain or gzipped. */
#pragma once

#include "base/status.h"

enum {
    LINE_SIZE_MAX = 16 << 20
};

struct lines;

struct line {
    bytes_t text; /* without its end; valid until the next call. `data` is NULL after the last. */
    uint64_t number;
    bytes_t end; /* as the file has it; empty if the last line has none */
};

/* "-" is standard input. The file closes with the scope, which also takes every error. */
enum status lines_open(struct scope *scope, const char *path, struct lines **out);

/* After ST_MALFORMED, which is about one line, the next call goes on. */
enum status lines_next(struct lines *lines, struct line *out);

/* ST_MALFORMED, for the latest line. The error takes no new memory, since there may be millions. */
enum status lines_refuse(struct lines *lines, const char *problem);

/* Of the latest line. */
uint64_t lines_number(const struct lines *lines);

/* Every line is kept, so that even a pipe can be rewound, until lines_stream is called. */
void lines_rewind(struct lines *lines);
void lines_stream(struct lines *lines);

/* How many bytes come before the next line, while lines are kept. */
size_t lines_kept(const struct lines *lines);

/* The fraction of a file that has been read; 0 for a pipe. */
double lines_progress(const struct lines *lines);
