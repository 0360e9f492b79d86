#include "cli/rows/files.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "cli/rows/lines.h"

static enum status add_file(struct scope *scope, struct files *files, const char *path,
                            int64_t listed_rows)
{
    struct stat about = {0};
    if (strcmp(path, "-") != 0 && stat(path, &about) != 0)
        return fail(scope, ST_NOT_FOUND, "%s: %s", path, strerror(errno));
    files->repeatable &= S_ISREG(about.st_mode);
    uint64_t size = S_ISREG(about.st_mode) ? (uint64_t)about.st_size : 0;
    *ARENA_PUSH(&scope->arena, files->list, files->count) =
        (struct input_file){path, size, about.st_ino,
                            about.st_mtim.tv_sec * 1000000000 + about.st_mtim.tv_nsec, listed_rows};
    files->size += size;
    return ST_OK;
}

static enum status read_manifest(struct scope *scope, struct files *files, const char *path)
{
    struct arena *arena = &scope->arena;
    const char *folder = dirname(arena_printf(arena, "%s", path));
    struct lines *lines;
    TRY(lines_open(scope, path, &lines));
    for (struct line line;;) {
        TRY(lines_next(lines, &line));
        if (!line.text.data)
            return ST_OK;
        if (line.text.size == 0)
            continue;
        const struct json *entry;
        TRY(json_parse(scope, line.text, &entry));
        bytes_t key = json_text(json_get(entry, "dataFileS3Key"));
        if (key.size == 0)
            return fail(scope, ST_MALFORMED, "an entry has no dataFileS3Key");
        const char *name = basename(arena_printf(arena, "%s", key.data));
        if (strstr(name, ".ion"))
            return fail(scope, ST_UNSUPPORTED,
                        "this export is in Amazon Ion; export DynamoDB JSON");
        const struct json *count = json_get(entry, "itemCount");
        TRY(add_file(scope, files, arena_printf(arena, "%s/data/%s", folder, name),
                     count ? (int64_t)json_unsigned(count) : -1));
    }
}

/* Frees itself with the arena. */
static const glob_t *find(struct arena *arena, const char *folder, const char *pattern)
{
    struct buffer escaped = {.arena = arena};
    for (; *folder; folder++)
        buffer_printf(&escaped, "%s%c", strchr("\\*?[{", *folder) ? "\\" : "", *folder);
    buffer_printf(&escaped, "/%s", pattern);
    glob_t *found = ARENA_NEW(arena, glob_t, 1);
    glob(buffer_text(&escaped), GLOB_BRACE, NULL, found);
    arena_on_free(arena, (void (*)(void *))globfree, found);
    return found;
}

static enum status list_folder(struct scope *scope, struct files *files, const char *folder)
{
    struct arena *arena = &scope->arena;
    const glob_t *found = find(arena, folder, "{,*/,AWSDynamoDB/*/}manifest-files.json");
    if (found->gl_pathc > 1)
        return fail(scope, ST_INVALID, "%s holds %zu exports; name one, such as %s", folder,
                    found->gl_pathc, dirname(found->gl_pathv[0]));
    if (found->gl_pathc == 1) {
        enum status status = read_manifest(scope, files, found->gl_pathv[0]);
        return status == ST_OK ? ST_OK
                               : fail(scope, status, "%s: %s", found->gl_pathv[0], scope->error);
    }
    if (find(arena, folder, "{,*/,AWSDynamoDB/*/}_started")->gl_pathc > 0)
        return fail(scope, ST_INVALID, "%s holds an export that has not finished", folder);
    found = find(arena, folder, "{,data/}*.{json,jsonl,csv,tsv}{,.gz}");
    if (found->gl_pathc == 0)
        return fail(scope, ST_NOT_FOUND, "%s holds no export, and no CSV, TSV or JSON files",
                    folder);
    for (size_t i = 0; i < found->gl_pathc; i++)
        TRY(add_file(scope, files, found->gl_pathv[i], -1));
    return ST_OK;
}

enum status files_open(struct scope *scope, const struct rows_options *options, struct files *out)
{
    *out = (struct files){.repeatable = true, .scope = scope_child(scope), .options = *options};
    struct stat about;
    if (stat(options->path, &about) == 0 && S_ISDIR(about.st_mode))
        return list_folder(scope, out, options->path);
    return add_file(scope, out, options->path, -1);
}

enum status files_next(struct files *files)
{
    enum status status;
    do {
        arena_free(&files->scope->arena);
        files->rows = NULL;
        if (files->opened == files->count)
            return ST_OK;
        files->options.path = files->list[files->opened++].path;
        status = rows_open(files->scope, &files->options, &files->rows);
    } while (status == ST_CONDITION_FAILED && files->list[files->opened - 1].listed_rows <= 0);
    if (status == ST_CONDITION_FAILED)
        return fail(files->scope, ST_DAMAGED, "there are no rows, but the manifest lists %" PRId64,
                    files->list[files->opened - 1].listed_rows);
    return status;
}

bool files_include(const struct files *files, const char *path)
{
    struct stat wanted, about;
    if (stat(path, &wanted) != 0)
        return false;
    for (const struct input_file *file = files->list; file < files->list + files->count; file++) {
        int failed =
            strcmp(file->path, "-") == 0 ? fstat(STDIN_FILENO, &about) : stat(file->path, &about);
        if (!failed && S_ISREG(about.st_mode) && about.st_dev == wanted.st_dev &&
            about.st_ino == wanted.st_ino)
            return true;
    }
    return false;
}

const char *files_name(const struct files *files)
{
    return strcmp(files->options.path, "-") == 0 ? "standard input" : files->options.path;
}

enum status files_blame(struct scope *scope, const struct files *files, enum status status)
{
    if (status == ST_OK)
        return ST_OK;
    return fail(scope, status, "%s: %s", files_name(files), files->scope->error);
}

double files_progress(const struct files *files)
{
    if (!files->rows || files->size == 0)
        return 0;
    double read = rows_progress(files->rows) * (double)files->list[files->opened - 1].size;
    for (size_t i = 0; i + 1 < files->opened; i++)
        read += (double)files->list[i].size;
    return read / (double)files->size;
}
