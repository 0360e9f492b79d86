/* files.h - the files behind one path: a file, a pipe, or the folder of a DynamoDB export.
 *
 *   files_open, then for each file: files_next, and the calls of rows.h
 */
#pragma once

#include "cli/rows/rows.h"

struct input_file {
    const char *path;
    uint64_t size, inode;
    int64_t modified_ns;
    int64_t listed_rows; /* as an export's manifest has it, or -1 */
};

struct files {
    struct input_file *list;
    size_t count;
    size_t opened; /* how many; the last of them is being read */
    uint64_t size;
    bool repeatable; /* opening it again would give the same rows */

    struct rows *rows;   /* NULL after the last file */
    struct scope *scope; /* of `rows`: it takes their errors, and goes with them */
    struct rows_options options;
};

enum status files_open(struct scope *scope, const struct rows_options *options, struct files *out);

/* Opens the next file. An export's empty files are passed over. */
enum status files_next(struct files *files);

/* Whether `path` is one of the files. */
bool files_include(const struct files *files, const char *path);

/* The name, for messages, of the file that is being read. */
const char *files_name(const struct files *files);

/* Unless `status` is ST_OK, hands the file's error to `scope`, after the file's name. */
enum status files_blame(struct scope *scope, const struct files *files, enum status status);

/* The fraction that has been read; 0 for a pipe. */
double files_progress(const struct files *files);

/* The help for the options of rows_options, and for the path. */
#define FILES_OPTIONS(options)                                                                     \
    {"dates", "ORDER", "dmy or mdy, for dates such as 01/02/2024", .text = &(options).dates},      \
    {                                                                                              \
        "decimal", "MARK", "point or comma, for numbers such as 1,234", .text = &(options).decimal \
    }
