#include "cli/backup/archive.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/directories.h"
#include "base/json_write.h"
#include "base/size.h"
#include "base/text.h"
#include "router/backup/block.h"

#define ROWS_NAME "rows"
#define MANIFEST_NAME "manifest"
#define NEW_MANIFEST_NAME "manifest.new"
#define FORMAT_PREFIX "cleave backup format "
#define MANIFEST_SIZE_MAX (256 * MIB)

struct frame_header {
    uint64_t checksum;
    uint32_t table;
    uint32_t size;
};

static enum status cannot(struct scope *scope, const char *what, const struct archive *archive)
{
    return fail(scope, ST_UNAVAILABLE, "cannot %s %s: %s", what, archive->path, strerror(errno));
}

static enum status damaged(struct scope *scope, const struct archive *archive, const char *why)
{
    return fail(scope, ST_DAMAGED, "the backup in %s is damaged: %s", archive->path, why);
}

static uint64_t checksum_of(const struct archive *archive, const struct frame_header *header,
                            bytes_t block)
{
    size_t covered = sizeof *header - offsetof(struct frame_header, table);
    uint64_t seed = XXH3_64bits_withSeed(&header->table, covered, archive->checksum);
    return XXH3_64bits_withSeed(block.data, block.size, seed);
}

static bytes_t checksum_line(struct arena *arena, bytes_t text)
{
    return bytes_of(arena_printf(arena, "%016" PRIx64 "\n", XXH3_64bits(text.data, text.size)));
}

static void close_archive(void *argument)
{
    struct archive *archive = argument;
    if (archive->rows)
        fclose(archive->rows);
    const char *names[] = {MANIFEST_NAME, NEW_MANIFEST_NAME, ROWS_NAME};
    for (size_t i = 0; archive->unfinished && i < COUNT_OF(names); i++)
        unlinkat(archive->directory, names[i], 0);
    if (archive->unfinished && archive->made_directory)
        rmdir(archive->path);
    close(archive->directory);
}

static enum status open_directory(struct scope *scope, struct archive *archive)
{
    archive->directory = open(archive->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (archive->directory < 0)
        return cannot(scope, "open", archive);
    arena_on_free(&scope->arena, close_archive, archive);
    return ST_OK;
}

/* A backup holds all the data, so only its owner may read it. */
static FILE *open_file(const struct archive *archive, const char *name, bool creates)
{
    int flags = creates ? O_WRONLY | O_CREAT | O_EXCL : O_RDONLY;
    int file = openat(archive->directory, name, flags | O_CLOEXEC, 0600);
    return file < 0 ? NULL : fdopen(file, creates ? "w" : "r");
}

static bool sync_file(FILE *file)
{
    return fflush(file) == 0 && fsync(fileno(file)) == 0;
}

enum status archive_create(struct scope *scope, const char *path, struct archive **out)
{
    struct archive *archive = *out = ARENA_NEW(&scope->arena, struct archive, 1);
    *archive = (struct archive){path, .made_directory = mkdir(path, 0700) == 0};
    if (!archive->made_directory && errno != EEXIST)
        return cannot(scope, "create", archive);
    TRY(open_directory(scope, archive));
    if (!directory_is_empty(path))
        return errno == ENOTEMPTY
                   ? fail(scope, ST_IN_USE, "%s is not empty; give a new directory", path)
                   : cannot(scope, "list", archive);
    archive->rows = open_file(archive, ROWS_NAME, true);
    archive->unfinished = archive->rows != NULL;
    return archive->rows ? ST_OK : cannot(scope, "write to", archive);
}

enum status archive_append(struct scope *scope, struct archive *archive, struct frame frame)
{
    struct frame_header header = {.table = htole32(frame.table),
                                  .size = htole32((uint32_t)frame.block.size)};
    archive->checksum = checksum_of(archive, &header, frame.block);
    header.checksum = htole64(archive->checksum);
    if (fwrite(&header, sizeof header, 1, archive->rows) != 1 ||
        fwrite(frame.block.data, frame.block.size, 1, archive->rows) != 1)
        return cannot(scope, "write to", archive);
    /* The disk then works while the next block comes, and the last sync is short. */
    sync_file_range(fileno(archive->rows), (off_t)archive->size, 0, SYNC_FILE_RANGE_WRITE);
    archive->size += sizeof header + frame.block.size;
    return ST_OK;
}

static bool write_manifest(const struct archive *archive, bytes_t text)
{
    FILE *file = open_file(archive, NEW_MANIFEST_NAME, true);
    if (!file)
        return false;
    bool written = fwrite(text.data, text.size, 1, file) == 1 && sync_file(file);
    int at = archive->directory;
    return fclose(file) == 0 && written &&
           renameat(at, NEW_MANIFEST_NAME, at, MANIFEST_NAME) == 0 && fsync(at) == 0;
}

enum status archive_finish(struct scope *scope, struct archive *archive, uint64_t taken_us,
                           bytes_t tables)
{
    struct buffer json = {.arena = &scope->arena}, text = json;
    json_open(&json, '{');
    json_put_unsigned(&json, "taken_us", taken_us);
    json_put_unsigned(&json, "size", archive->size);
    json_put_unsigned(&json, "checksum", archive->checksum);
    json_write_name(&json, BYTES("tables"));
    json_write_raw(&json, tables);
    json_close(&json, '}');
    buffer_printf(&text, FORMAT_PREFIX "%d\n%s\n", BACKUP_FORMAT, buffer_text(&json));
    buffer_append(&text, checksum_line(&scope->arena, buffer_bytes(&text)));
    if (!sync_file(archive->rows) || !write_manifest(archive, buffer_bytes(&text)) ||
        !directory_sync_parent(archive->directory))
        return cannot(scope, "write to", archive);
    archive->unfinished = false;
    return ST_OK;
}

static enum status read_manifest(struct scope *scope, const struct archive *archive, bytes_t *out)
{
    FILE *file = open_file(archive, MANIFEST_NAME, false);
    if (!file && errno == ENOENT)
        return fail(scope, ST_NOT_FOUND, "%s holds no backup, or an unfinished one: it has no %s",
                    archive->path, MANIFEST_NAME);
    if (!file)
        return cannot(scope, "read", archive);
    struct buffer text = {.arena = &scope->arena};
    for (size_t size = 1; size > 0 && text.size <= MANIFEST_SIZE_MAX; text.size += size)
        size = fread(buffer_reserve(&text, BUFSIZ), 1, BUFSIZ, file);
    enum status status = ferror(file) ? cannot(scope, "read", archive) : ST_OK;
    fclose(file);
    *out = buffer_bytes(&text);
    return status;
}

static enum status parse_manifest(struct scope *scope, struct archive *archive, bytes_t text)
{
    bytes_t rest = text, heading, json = BYTES(""), prefix = BYTES(FORMAT_PREFIX);
    uint64_t format;
    if (!bytes_cut(&rest, '\n', &heading) || !bytes_has_prefix(heading, prefix) ||
        !bytes_to_number(bytes_skip(heading, prefix.size), UINT64_MAX, &format))
        return damaged(scope, archive, "its manifest names no format");
    if (format > BACKUP_FORMAT)
        return fail(scope, ST_UNSUPPORTED,
                    "the backup in %s is from a newer Cleave: it has format %" PRIu64
                    ", and this one reads format %d",
                    archive->path, format, BACKUP_FORMAT);
    bytes_cut(&rest, '\n', &json);
    bytes_t covered = {text.data, text.size - rest.size};
    if (!bytes_equal(rest, checksum_line(&scope->arena, covered)) ||
        json_parse(scope, json, &archive->manifest) != ST_OK)
        return damaged(scope, archive, "its manifest fails its checksum");
    return ST_OK;
}

enum status archive_open(struct scope *scope, const char *path, struct archive **out)
{
    struct archive *archive = *out = ARENA_NEW(&scope->arena, struct archive, 1);
    bytes_t text;
    archive->path = path;
    TRY(open_directory(scope, archive));
    TRY(read_manifest(scope, archive, &text));
    TRY(parse_manifest(scope, archive, text));
    struct stat status;
    archive->rows = open_file(archive, ROWS_NAME, false);
    if (!archive->rows && errno == ENOENT)
        return damaged(scope, archive, "its file `" ROWS_NAME "` is missing");
    if (!archive->rows || fstat(fileno(archive->rows), &status) != 0)
        return cannot(scope, "read", archive);
    uint64_t size = json_unsigned(json_get(archive->manifest, "size"));
    if ((uint64_t)status.st_size != size)
        return damaged(scope, archive,
                       arena_printf(&scope->arena,
                                    "its file `" ROWS_NAME "` has %jd bytes, not %" PRIu64,
                                    (intmax_t)status.st_size, size));
    return ST_OK;
}

static enum status end_reading(struct scope *scope, struct archive *archive)
{
    if (archive->checksum != json_unsigned(json_get(archive->manifest, "checksum")))
        return damaged(scope, archive, "its rows and its manifest are from different backups");
    rewind(archive->rows);
    archive->size = archive->checksum = 0;
    return ST_OK;
}

enum status archive_read(struct scope *scope, struct archive *archive, struct frame *out)
{
    *out = (struct frame){0};
    if (archive->size == json_unsigned(json_get(archive->manifest, "size")))
        return end_reading(scope, archive);
    struct frame_header header = {0};
    bool whole = fread(&header, sizeof header, 1, archive->rows) == 1 &&
                 le32toh(header.size) <= BLOCK_SIZE_MAX;
    size_t size = whole ? le32toh(header.size) : 0;
    char *block = arena_alloc(&scope->arena, size);
    whole = whole && fread(block, size, 1, archive->rows) == 1;
    if (ferror(archive->rows))
        return cannot(scope, "read", archive);
    *out = (struct frame){le32toh(header.table), {block, size}};
    if (!whole || checksum_of(archive, &header, out->block) != le64toh(header.checksum) ||
        out->table >= json_count(json_get(archive->manifest, "tables")))
        return damaged(scope, archive,
                       arena_printf(&scope->arena,
                                    "its rows fail their checksum after byte %" PRIu64,
                                    archive->size));
    archive->checksum = le64toh(header.checksum);
    archive->size += sizeof header + size;
    return ST_OK;
}
