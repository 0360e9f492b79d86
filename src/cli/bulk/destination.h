/* destination.h - where an export goes: standard output, a file, or a folder laid out as DynamoDB
 * lays out its exports to S3.
 *
 * D1. A file, or a folder's manifest, gets its name only when it is whole. Until then the name ends
 *     in ".partial".
 * D2. When destination_write returns, all that was written is durable. So an export resumes by
 *     cutting the partial file back to an earlier `size`.
 */
#pragma once

#include "cli/bulk/target.h"

struct destination {
    const char *path; /* "-" is standard output */
    bool folder, gzip;
    /* Zeroed for a new export, or as they were after some write of the one to resume. */
    const char *export_id;
    uint64_t size, writes, items;
    uint64_t tail; /* a checksum of the file's end, since another export may have taken it over */

    const char *final, *partial; /* the file, or the folder's list of data files */
    int descriptor;
};

/* Unless `replace`, refuses a file that exists. It closes with the scope. */
enum status destination_open(struct scope *scope, struct destination *destination, bool replace);

/* `text` is whole lines, among them `items` items. */
enum status destination_write(struct scope *scope, struct destination *destination, bytes_t text,
                              uint64_t items);

/* Empties a file that is not finished. */
enum status destination_restart(struct scope *scope, struct destination *destination);

enum status destination_finish(struct scope *scope, struct destination *destination,
                               const struct target *target);
