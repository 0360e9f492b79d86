/* directory.h - a data directory's lock, and the files that Cleave keeps beside RocksDB's.
 *
 *   CLEAVE        one line: "cleave data format 1"; named CLEAVE.new until the store is sealed
 *   CLEAVE.mark   how far the database is known to have got: see `struct mark`
 */
#pragma once

#include "base/status.h"

struct directory {
    char *path;
    int descriptor; /* holds the lock */
    int mark_descriptor;
    bool is_new;
};

/* RocksDB cannot tell a log that was cut short by a crash from one that has lost its end since, and
 * does not miss a log that is gone. So each write is noted here, after its sync. The note itself is
 * not synced: it may lag, but is never ahead of an intact database. Without the file, whatever
 * RocksDB recovers is accepted. */
struct mark {
    uint64_t sequence;   /* of the latest write */
    uint64_t oldest_log; /* the MANIFEST has all that earlier logs held */
};

/* Locks the directory, and checks its format or makes it. Takes nothing if it fails. */
enum status directory_open(struct scope *scope, const char *path, bool may_create,
                           struct directory *out);
void directory_close(struct directory *directory);

enum status directory_seal(struct scope *scope, struct directory *directory);

/* Zeroed if there is none. */
struct mark directory_read_mark(const struct directory *directory);
void directory_write_mark(const struct directory *directory, struct mark mark);

struct disk {
    uint64_t size;
    uint64_t free_size;
};

/* A file system that does not say is taken to be endless. */
struct disk directory_disk(const struct directory *directory);
