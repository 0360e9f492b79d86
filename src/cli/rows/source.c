#include "cli/rows/source.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <sys/stat.h>

#include "base/json.h"
#include "cli/rows/lines.h"

static enum status add_file(struct scope *scope, struct source *source, const char *path,
                            int64_t listed_rows)
{
    struct stat about = {0};
    if (strcmp(path, "-") != 0 && stat(path, &about) != 0)
        return fail(scope, ST_NOT_FOUND, "%s: %s", path, strerror(errno));
    source->repeatable &= S_ISREG(about.st_mode);
    uint64_t size = S_ISREG(about.st_mode) ? (uint64_t)about.st_size : 0;
    *ARENA_PUSH(&scope->arena, source->files, source->file_count) =
        (struct source_file){path, size, about.st_mtime, listed_rows};
    source->size += size;
    return ST_OK;
}

static enum status read_manifest(struct scope *scope, struct source *source, const char *path)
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
        TRY(add_file(scope, source, arena_printf(arena, "%s/data/%s", folder, name),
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

static enum status list_folder(struct scope *scope, struct source *source, const char *folder)
{
    struct arena *arena = &scope->arena;
    const glob_t *found = find(arena, folder, "{,*/,AWSDynamoDB/*/}manifest-files.json");
    if (found->gl_pathc > 1)
        return fail(scope, ST_INVALID, "%s holds %zu exports; name one, such as %s", folder,
                    found->gl_pathc, dirname(found->gl_pathv[0]));
    if (found->gl_pathc == 1) {
        enum status status = read_manifest(scope, source, found->gl_pathv[0]);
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
        TRY(add_file(scope, source, found->gl_pathv[i], -1));
    return ST_OK;
}

enum status source_open(struct scope *scope, const struct rows_options *options, struct source *out)
{
    *out = (struct source){.repeatable = true, .scope = scope_child(scope), .options = *options};
    struct stat about;
    if (stat(options->path, &about) == 0 && S_ISDIR(about.st_mode))
        return list_folder(scope, out, options->path);
    return add_file(scope, out, options->path, -1);
}

enum status source_next(struct source *source)
{
    enum status status;
    do {
        arena_free(&source->scope->arena);
        source->rows = NULL;
        if (source->opened == source->file_count)
            return ST_OK;
        source->options.path = source->files[source->opened++].path;
        status = rows_open(source->scope, &source->options, &source->rows);
    } while (status == ST_CONDITION_FAILED && source->files[source->opened - 1].listed_rows <= 0);
    return status;
}

const char *source_name(const struct source *source)
{
    return strcmp(source->options.path, "-") == 0 ? "standard input" : source->options.path;
}

enum status source_blame(struct scope *scope, const struct source *source, enum status status)
{
    if (status == ST_OK)
        return ST_OK;
    return fail(scope, status, "%s: %s", source_name(source), source->scope->error);
}

double source_progress(const struct source *source)
{
    if (!source->rows || source->size == 0)
        return 0;
    double read = rows_progress(source->rows) * (double)source->files[source->opened - 1].size;
    for (size_t i = 0; i + 1 < source->opened; i++)
        read += (double)source->files[i].size;
    return read / (double)source->size;
}
