#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum status output_failed(struct scope *scope, const char *path)
{
    return fail(scope, ST_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
}

enum status output_write(struct scope *scope, int descriptor, const char *path, bytes_t bytes)
{
    while (bytes.size > 0) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written < 0)
            return output_failed(scope, path);
        bytes = bytes_skip(bytes, (size_t)written);
    }
    return ST_OK;
}

static int create(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

enum status output_write_file(struct scope *scope, const char *path, bytes_t bytes)
{
    int descriptor = create(path);
    if (descriptor < 0)
        return output_failed(scope, path);
    enum status status = output_write(scope, descriptor, path, bytes);
    if (status == ST_OK && fdatasync(descriptor) != 0)
        status = output_failed(scope, path);
    close(descriptor);
    return status == ST_OK ? output_sync_name(scope, path) : status;
}

void output_copy_mode(int descriptor, const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0)
        fchmod(descriptor, about.st_mode & ACCESSPERMS);
}

enum status output_replace_file(struct scope *scope, const char *path, bytes_t bytes)
{
    /* A link, a pipe or a device must stay what it is. */
    struct stat about;
    bool in_place = lstat(path, &about) == 0 && !S_ISREG(about.st_mode);
    const char *partial = in_place ? path : arena_printf(&scope->arena, "%s.partial", path);
    int descriptor = create(partial);
    if (descriptor < 0)
        return output_failed(scope, path);
    if (!in_place)
        output_copy_mode(descriptor, path);
    enum status status = output_write(scope, descriptor, path, bytes);
    close(descriptor);
    if (status == ST_OK && !in_place && rename(partial, path) != 0)
        status = output_failed(scope, path);
    if (status != ST_OK && !in_place)
        unlink(partial);
    return status;
}

enum status output_make_parents(struct scope *scope, const char *path, mode_t mode)
{
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        const char *folder = arena_printf(&scope->arena, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, mode) == 0)
            TRY(output_sync_name(scope, folder));
        else if (errno != EEXIST)
            return output_failed(scope, folder);
    }
    return ST_OK;
}

enum status output_sync_name(struct scope *scope, const char *path)
{
    int folder =
        open(dirname(arena_printf(&scope->arena, "%s", path)), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return output_failed(scope, path);
    enum status status = fsync(folder) == 0 ? ST_OK : output_failed(scope, path);
    close(folder);
    return status;
}

bytes_t output_gzip(struct arena *arena, bytes_t bytes)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    if (!compressor)
        abort();
    size_t room = libdeflate_gzip_compress_bound(compressor, bytes.size);
    char *packed = arena_alloc(arena, room);
    size_t size = libdeflate_gzip_compress(compressor, bytes.data, bytes.size, packed, room);
    libdeflate_free_compressor(compressor);
    return (bytes_t){packed, size};
}
