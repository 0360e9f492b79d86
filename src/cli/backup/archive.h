/* archive.h - a backup's directory. This is storage format.
 *
 *   rows       frames: checksum (8 bytes) | table (4) | size (4) | a block       all little-endian
 *   manifest   three lines: "cleave backup format 1", JSON, and the checksum of those two in hex
 *
 * Checksums are XXH3. A frame's covers the rest of the frame and is seeded with the one before, and
 * the manifest holds the last. The manifest comes last, so a backup without one is unfinished.
 */
#pragma once

#include <stdio.h>

#include "base/json.h"

struct archive {
    const char *path;
    int directory;
    FILE *rows;
    uint64_t size;     /* of the frames so far */
    uint64_t checksum; /* of the latest */
    /* An object with "taken_us", "size", "checksum" and "tables", each of which has a "name", a
     * count of "rows" and a "record". */
    const struct json *manifest;
    bool made_directory, unfinished;
};

struct frame {
    uint32_t table; /* its place in the manifest */
    bytes_t block;
};

/* Makes the directory, or takes an empty one. The archive goes with the scope, and unless it was
 * finished, so do its files. */
enum status archive_create(struct scope *scope, const char *path, struct archive **out);
enum status archive_append(struct scope *scope, struct archive *archive, struct frame frame);

/* Makes it durable and whole. `tables` is the manifest's array. */
enum status archive_finish(struct scope *scope, struct archive *archive, uint64_t taken_us,
                           bytes_t tables);

/* Checks the manifest. The archive goes with the scope. */
enum status archive_open(struct scope *scope, const char *path, struct archive **out);

/* Checks and gives the next frame. Its block is empty at the end, and the next call starts over. */
enum status archive_read(struct scope *scope, struct archive *archive, struct frame *out);
