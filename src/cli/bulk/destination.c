#include "cli/bulk/destination.h"

#include <fcntl.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cleave/hash.h"
#include "cli/output.h"

enum {
    MD5_SIZE = 16,
    TAIL_SIZE = 4096
};

static const char *key_of(struct arena *arena, const struct destination *destination,
                          const char *name)
{
    return arena_printf(arena, "AWSDynamoDB/%s/%s", destination->export_id, name);
}

static const char *path_of(struct arena *arena, const struct destination *destination,
                           const char *name)
{
    return arena_printf(arena, "%s/%s", destination->path, key_of(arena, destination, name));
}

/* An export's id starts with the time at which it did, in milliseconds. */
static enum status open_folder(struct scope *scope, struct destination *destination)
{
    struct arena *arena = &scope->arena;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (!destination->export_id)
        destination->export_id =
            arena_printf(arena, "%014" PRId64 "-%08" PRIx32,
                         (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000, arc4random());
    destination->final = path_of(arena, destination, "manifest-files.json");
    TRY(output_make_parents(scope, path_of(arena, destination, "data/"), 0777));
    return output_write_file(scope, path_of(arena, destination, "_started"), BYTES(""));
}

static void release(void *destination)
{
    close(((struct destination *)destination)->descriptor);
}

/* Of the bytes just before `size`. */
static uint64_t tail_checksum(const struct destination *destination)
{
    char tail[TAIL_SIZE];
    size_t wanted = LEAST(destination->size, sizeof tail);
    ssize_t size =
        pread(destination->descriptor, tail, wanted, (off_t)(destination->size - wanted));
    return cleave_xxh3.position((bytes_t){tail, size > 0 ? (size_t)size : 0});
}

enum status destination_open(struct scope *scope, struct destination *destination, bool replace)
{
    struct stat about;
    if (strcmp(destination->path, "-") == 0) {
        destination->descriptor = STDOUT_FILENO;
        return ST_OK;
    }
    destination->final = destination->path;
    if (destination->folder)
        TRY(open_folder(scope, destination));
    if (stat(destination->final, &about) == 0 && !S_ISREG(about.st_mode))
        return fail(scope, ST_IN_USE, "%s is not a regular file; export to - and redirect it",
                    destination->final);
    if (!replace && access(destination->final, F_OK) == 0)
        return fail(scope, ST_IN_USE, "%s exists; give --force to replace it", destination->final);

    const char *partial = destination->partial =
        arena_printf(&scope->arena, "%s.partial", destination->final);
    int descriptor = destination->descriptor =
        open(partial, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return output_failed(scope, partial);
    arena_on_free(&scope->arena, release, destination);
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0)
        return fail(scope, ST_IN_USE, "another export is writing %s", partial);
    output_copy_mode(descriptor, destination->final);
    if (destination->size > 0 && tail_checksum(destination) != destination->tail)
        return fail(scope, ST_DAMAGED, "%s is not as the export left it; leave out --resume",
                    partial);
    return ftruncate(descriptor, (off_t)destination->size) == 0 ? ST_OK
                                                                : output_failed(scope, partial);
}

/* Writes a data file, and replaces `text` with its line of the manifest. */
static enum status write_data_file(struct scope *scope, const struct destination *destination,
                                   uint64_t items, bytes_t *text)
{
    struct arena *arena = &scope->arena;
    const char *name = arena_printf(arena, "data/%08" PRIu64 ".json.gz", destination->writes + 1);
    bytes_t packed = output_gzip(arena, *text);
    TRY(output_write_file(scope, path_of(arena, destination, name), packed));
    unsigned char md5[MD5_SIZE];
    EVP_Digest(packed.data, packed.size, md5, NULL, EVP_md5(), NULL);
    struct buffer line = {.arena = arena};
    json_open(&line, '{');
    json_put_unsigned(&line, "itemCount", items);
    json_write_name(&line, BYTES("md5Checksum"));
    json_write_base64(&line, (bytes_t){(const char *)md5, sizeof md5});
    json_put_text(&line, "dataFileS3Key", key_of(arena, destination, name));
    buffer_append(&line, BYTES("}\n"));
    *text = buffer_bytes(&line);
    return ST_OK;
}

enum status destination_write(struct scope *scope, struct destination *destination, bytes_t text,
                              uint64_t items)
{
    const char *name = destination->partial ? destination->partial : "to standard output";
    if (destination->folder)
        TRY(write_data_file(scope, destination, items, &text));
    else if (destination->gzip)
        text = output_gzip(&scope->arena, text);
    TRY(output_write(scope, destination->descriptor, name, text));
    if (destination->partial && fdatasync(destination->descriptor) != 0)
        return output_failed(scope, name);
    destination->size += text.size;
    if (destination->partial)
        destination->tail = tail_checksum(destination);
    destination->writes++;
    destination->items += items;
    return ST_OK;
}

enum status destination_restart(struct scope *scope, struct destination *destination)
{
    destination->size = destination->writes = destination->items = 0;
    return ftruncate(destination->descriptor, 0) == 0 ? ST_OK
                                                      : output_failed(scope, destination->partial);
}

static void put_time(struct buffer *out, const char *name, time_t seconds)
{
    char text[sizeof "2000-01-01T00:00:00.000Z"];
    strftime(text, sizeof text, "%FT%T.000Z", gmtime_r(&seconds, &(struct tm){0}));
    json_put_text(out, name, text);
}

static enum status write_summary(struct scope *scope, const struct destination *destination,
                                 const struct target *target)
{
    struct arena *arena = &scope->arena;
    time_t started = (time_t)(strtoll(destination->export_id, NULL, 10) / 1000);
    struct buffer out = {.arena = arena};
    json_open(&out, '{');
    json_put_text(&out, "version", "2020-06-30");
    json_put_text(&out, "exportArn",
                  arena_printf(arena, "%s/export/%s", target->arn, destination->export_id));
    put_time(&out, "startTime", started);
    put_time(&out, "endTime", time(NULL));
    put_time(&out, "exportTime", started);
    json_put_text(&out, "tableArn", target->arn);
    json_put_text(&out, "tableId", target->id);
    json_put_text(&out, "manifestFilesS3Key", key_of(arena, destination, "manifest-files.json"));
    json_put_unsigned(&out, "itemCount", destination->items);
    json_put_text(&out, "outputFormat", "DYNAMODB_JSON");
    buffer_append(&out, BYTES("}\n"));
    return output_write_file(scope, path_of(arena, destination, "manifest-summary.json"),
                             buffer_bytes(&out));
}

enum status destination_finish(struct scope *scope, struct destination *destination,
                               const struct target *target)
{
    if (!destination->partial)
        return ST_OK;
    if (destination->folder)
        TRY(write_summary(scope, destination, target));
    if (rename(destination->partial, destination->final) != 0)
        return output_failed(scope, destination->final);
    return output_sync_name(scope, destination->final);
}
