#include "shard/embedded/rocksdb/directory.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/directories.h"
#include "base/memory.h"

#define STAMP_NAME "CLEAVE"
#define NEW_STAMP_NAME "CLEAVE.new"
#define MARK_NAME "CLEAVE.mark"
#define STAMP_PREFIX "cleave data format "

enum {
    FORMAT = 1
};

/* Little-endian. */
struct stored_mark {
    uint64_t sequence;
    uint64_t oldest_log;
    uint64_t checksum;
};

static enum status cannot(struct scope *scope, const char *what, const struct directory *directory)
{
    return fail(scope, ST_UNAVAILABLE, "cannot %s data directory %s: %s", what, directory->path,
                strerror(errno));
}

static enum status lock(struct scope *scope, struct directory *directory, bool may_create)
{
    if (may_create && mkdir(directory->path, 0700) != 0 && errno != EEXIST)
        return cannot(scope, "create", directory);
    directory->descriptor = open(directory->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory->descriptor < 0)
        return cannot(scope, "open", directory);
    if (faccessat(directory->descriptor, ".", W_OK, AT_EACCESS) != 0)
        return cannot(scope, "write to", directory);
    if (flock(directory->descriptor, LOCK_EX | LOCK_NB) == 0)
        return ST_OK;
    if (errno != EWOULDBLOCK)
        return cannot(scope, "lock", directory);
    return fail(scope, ST_IN_USE, "data directory %s is locked: a server is already using it",
                directory->path);
}

static bool has_file(const struct directory *directory, const char *name)
{
    return faccessat(directory->descriptor, name, F_OK, AT_EACCESS) == 0;
}

static enum status check_stamp(struct scope *scope, const struct directory *directory)
{
    char text[64];
    int file = openat(directory->descriptor, STAMP_NAME, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return cannot(scope, "read " STAMP_NAME " in", directory);
    ssize_t size = read(file, text, sizeof text);
    close(file);

    const char *newline = size > 0 ? memchr(text, '\n', (size_t)size) : NULL;
    bytes_t line = {text, newline ? (size_t)(newline - text) : 0}, prefix = BYTES(STAMP_PREFIX);
    uint64_t format;
    if (!bytes_has_prefix(line, prefix) ||
        !bytes_to_number(bytes_skip(line, prefix.size), UINT64_MAX, &format) || format == 0)
        return fail(scope, ST_DAMAGED, "data directory %s is damaged: its file %s names no format",
                    directory->path, STAMP_NAME);
    if (format > FORMAT)
        return fail(scope, ST_UNSUPPORTED,
                    "data directory %s is from a newer Cleave: it has format %" PRIu64
                    ", and this one reads format %d",
                    directory->path, format, FORMAT);
    return ST_OK;
}

static enum status check_empty(struct scope *scope, const struct directory *directory)
{
    if (directory_is_empty(directory->path))
        return ST_OK;
    if (errno != ENOTEMPTY)
        return cannot(scope, "list", directory);
    return fail(scope, ST_INVALID,
                "%s is not a Cleave data directory: it is not empty, and has no file named %s",
                directory->path, STAMP_NAME);
}

static bool write_durably(const struct directory *directory, const char *name, const char *text)
{
    int file = openat(directory->descriptor, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (file < 0)
        return false;
    bool synced = dprintf(file, "%s", text) >= 0 && fsync(file) == 0;
    int error = errno;
    close(file);
    errno = error;
    return synced;
}

/* The stamp comes before any other file, so that a crash never leaves a stranger's directory. */
static enum status begin_new(struct scope *scope, struct directory *directory, bool may_create)
{
    if (!has_file(directory, NEW_STAMP_NAME))
        TRY(check_empty(scope, directory));
    if (!may_create)
        return fail(scope, ST_NOT_FOUND, "data directory %s holds no data", directory->path);
    directory->is_new = true;
    const char *stamp = arena_printf(&scope->arena, STAMP_PREFIX "%d\n", FORMAT);
    if (!write_durably(directory, NEW_STAMP_NAME, stamp) || fsync(directory->descriptor) != 0)
        return cannot(scope, "write to", directory);
    return ST_OK;
}

static enum status claim(struct scope *scope, struct directory *directory, bool may_create)
{
    TRY(lock(scope, directory, may_create));
    TRY(has_file(directory, STAMP_NAME) ? check_stamp(scope, directory)
                                        : begin_new(scope, directory, may_create));
    int flags = O_RDWR | O_CREAT | O_CLOEXEC | (directory->is_new ? O_TRUNC : 0);
    directory->mark_descriptor = openat(directory->descriptor, MARK_NAME, flags, 0644);
    return directory->mark_descriptor < 0 ? cannot(scope, "write to", directory) : ST_OK;
}

enum status directory_open(struct scope *scope, const char *path, bool may_create,
                           struct directory *out)
{
    *out = (struct directory){must_strdup(path), -1, -1, false};
    enum status status = claim(scope, out, may_create);
    if (status != ST_OK)
        directory_close(out);
    return status;
}

void directory_close(struct directory *directory)
{
    if (directory->mark_descriptor >= 0)
        close(directory->mark_descriptor);
    if (directory->descriptor >= 0)
        close(directory->descriptor);
    free(directory->path);
}

enum status directory_seal(struct scope *scope, struct directory *directory)
{
    int at = directory->descriptor;
    if (renameat(at, NEW_STAMP_NAME, at, STAMP_NAME) != 0 || fsync(at) != 0 ||
        !directory_sync_parent(at))
        return cannot(scope, "write to", directory);
    return ST_OK;
}

static uint64_t checksum_of(const struct stored_mark *stored)
{
    return htole64(XXH3_64bits(stored, offsetof(struct stored_mark, checksum)));
}

struct mark directory_read_mark(const struct directory *directory)
{
    struct stored_mark stored;
    if (pread(directory->mark_descriptor, &stored, sizeof stored, 0) != sizeof stored ||
        stored.checksum != checksum_of(&stored))
        return (struct mark){0};
    return (struct mark){le64toh(stored.sequence), le64toh(stored.oldest_log)};
}

void directory_write_mark(const struct directory *directory, struct mark mark)
{
    struct stored_mark stored = {htole64(mark.sequence), htole64(mark.oldest_log), 0};
    stored.checksum = checksum_of(&stored);
    /* A mark may lag, so a failure is harmless. */
    ssize_t written = pwrite(directory->mark_descriptor, &stored, sizeof stored, 0);
    (void)written;
}

struct disk directory_disk(const struct directory *directory)
{
    struct statvfs disk;
    if (fstatvfs(directory->descriptor, &disk) != 0 || disk.f_blocks == 0)
        return (struct disk){UINT64_MAX, UINT64_MAX};
    return (struct disk){disk.f_blocks * disk.f_frsize, disk.f_bavail * disk.f_frsize};
}
