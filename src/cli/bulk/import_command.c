/* import_command.c - `cleave import`: loads a file, a pipe or a DynamoDB export into a table. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/bulk/loader.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/rows/key_columns.h"
#include "cli/text.h"

enum {
    HOPELESS_ROWS = 1000, /* if the first so many are all rejected, this is the wrong file */
    PROGRESS_ROWS = 1024
};

struct import {
    struct remote remote;
    struct rows_options input;
    const char *key, *sort, *log;
    struct command_list types;
    bool text, dry_run, resume;

    struct target target;
    struct files files;
    struct problems problems;
    struct checkpoint checkpoint;
    struct loader loader;
    struct progress progress;
    uint64_t rows;
};

static enum status declare_types(struct import *import)
{
    struct rows *rows = import->files.rows;
    struct scope *scope = import->files.scope;
    struct column *columns;
    size_t count;
    TRY(rows_columns(rows, &columns, &count));
    for (size_t i = 0; i < import->types.count; i++)
        TRY(key_columns_declare(scope, rows, import->types.values[i]));
    for (size_t i = 0; import->text && i < count; i++) {
        if (!columns[i].declared)
            rows_declare(&columns[i], SPELLING_S);
    }
    return ST_OK;
}

/* Delimited text has no types of its own. Those of the table's keys come first. */
static enum status prepare_columns(struct import *import)
{
    struct rows *rows = import->files.rows;
    const struct target *target = &import->target;
    if (rows_format(rows) != ROWS_DELIMITED) {
        if (import->text || import->types.count > 0)
            return fail(import->files.scope, ST_INVALID,
                        "JSON has its own types; leave out --text and --types");
        return ST_OK;
    }
    struct column *column, *keys[KEY_ATTRIBUTES_MAX];
    TRY(declare_types(import));
    TRY(key_columns_bind(rows, &target->key, keys));
    for (size_t i = 0; i < target->typed_count; i++) {
        const struct key_attribute *attribute = &target->typed[i];
        if (rows_column(rows, attribute->name, &column) != ST_OK)
            continue;
        column->declared |= attribute->type != VALUE_S || column->type != VALUE_S;
        column->type = attribute->type;
        column->unseen = false;
        column->attribute = attribute->name;
    }
    return ST_OK;
}

static enum status check_key(struct scope *scope, const struct target *target,
                             const struct key_schema *key)
{
    bool same =
        key->count == target->key.count && key->partition_count == target->key.partition_count;
    for (size_t i = 0; same && i < key->count; i++)
        same = text_names_match(key->attributes[i].name, target->key.attributes[i].name);
    return same ? ST_OK
                : fail(scope, ST_INVALID,
                       "the table \"%s\" exists with another key; leave out --key and --sort",
                       target->name);
}

/* Opens the first file, and finds the table, or makes it if the file can be read. */
static enum status open_target(struct import *import)
{
    struct remote *remote = &import->remote;
    struct scope *scope = &remote->scope;
    struct target *target = &import->target;
    struct files *files = &import->files;
    enum status found = target_describe(remote, target);
    if (found == ST_NOT_FOUND && !import->key)
        return fail(scope, found, "%s; create it, or give --key to have it made", scope->error);
    if (found != ST_NOT_FOUND)
        TRY(found);
    import->input.wanted =
        import->key ? key_columns_first(import->key) : target->key.attributes->name;
    TRY(files_open(scope, &import->input, files));
    TRY(files_blame(scope, files, files_next(files)));
    if (!import->key)
        return ST_OK;
    if (!files->rows)
        return fail(scope, ST_INVALID, "%s: there are no rows", files_name(files));

    struct key_schema key;
    if (rows_format(files->rows) == ROWS_DELIMITED)
        TRY(files_blame(scope, files, declare_types(import)));
    TRY(files_blame(scope, files,
                    key_columns_schema(files->scope, &scope->arena, files->rows, import->key,
                                       import->sort, &key)));
    if (found == ST_OK)
        return check_key(scope, target, &key);
    TRY(files_blame(scope, files, rows_check_items(files->rows)));
    if (!import->dry_run)
        return target_create(remote, target, &key);
    target->key = key;
    target->typed = target->key.attributes;
    target->typed_count = key.count;
    return ST_OK;
}

/* A job is the same if the table, the files and the way of reading them are. */
static enum status find_checkpoint(struct import *import)
{
    struct scope *scope = &import->remote.scope;
    import->loader.written_before = import->dry_run ? UINT64_MAX : 0;
    if (import->resume && !import->files.repeatable)
        return fail(scope, ST_INVALID,
                    "only an import from files can be resumed, not one from a pipe");
    if (import->dry_run || !import->files.repeatable)
        return ST_OK;
    struct buffer job = {.arena = &scope->arena};
    buffer_printf(&job, "import %s %d %s %s", import->target.id, import->text,
                  import->input.dates ? import->input.dates : "",
                  import->input.decimal ? import->input.decimal : "");
    for (size_t i = 0; i < import->types.count; i++)
        buffer_printf(&job, " %s", import->types.values[i]);
    for (const struct input_file *file = import->files.list;
         file < import->files.list + import->files.count; file++)
        buffer_printf(&job, " %" PRIu64 " %" PRIu64 " %" PRId64, file->inode, file->size,
                      file->modified_ns);
    import->checkpoint = checkpoint_of(&scope->arena, buffer_bytes(&job));
    if (!import->resume) {
        checkpoint_remove(&import->checkpoint);
        return ST_OK;
    }
    import->loader.written_before = json_unsigned(checkpoint_load(scope, &import->checkpoint));
    if (import->loader.written_before == 0)
        fputs("There is nothing to resume for this table and these files; starting afresh.\n",
              stderr);
    return ST_OK;
}

static enum status load_rows(struct import *import)
{
    struct scope *scope = &import->remote.scope;
    struct files *files = &import->files;
    for (struct row row;;) {
        struct item item;
        enum status status = rows_next(files->rows, &row);
        if (status != ST_MALFORMED)
            TRY(files_blame(scope, files, status));
        if (status == ST_OK && row.line == 0)
            return ST_OK;
        if (status == ST_OK && rows_item(files->rows, &item) == ST_OK)
            TRY(loader_add(&import->loader, item, place_of(files, row.line)));
        else
            problems_reject(&import->problems, place_of(files, row.line), files->scope->error);
        if (++import->rows == HOPELESS_ROWS && import->problems.rejected.count == HOPELESS_ROWS)
            return fail(scope, ST_INVALID, "stopped, since the first %d rows were all rejected",
                        HOPELESS_ROWS);
        if (import->rows % PROGRESS_ROWS == 0)
            progress_update(&import->progress, import->rows, files_progress(files));
    }
}

/* Says where a column may not have been stored as was wanted. */
static enum status warn_of_columns(struct import *import)
{
    struct files *files = &import->files;
    progress_clear(&import->progress);
    if (rows_nameless_line(files->rows))
        fprintf(stderr,
                "%s: line %" PRIu64 " has a value in a column with no name; such columns are "
                "left out.\n",
                files_name(files), rows_nameless_line(files->rows));
    struct column *columns;
    size_t count;
    TRY(rows_columns(files->rows, &columns, &count));
    for (const struct column *column = columns; count-- > 0; column++) {
        const char *name = text_printable(&files->scope->arena, column->name);
        if (column->dates_respelled)
            fprintf(stderr,
                    "%s: the dates in \"%s\" are put into ISO 8601; with the type S (--types) they "
                    "stay as written.\n",
                    files_name(files), name);
        if (column->why_text && !column->declared)
            fprintf(stderr,
                    "%s: %s, so the whole column is stored as strings; --types sets its type.\n",
                    files_name(files), column->why_text);
        if (column->stray_count > 0)
            fprintf(stderr,
                    "%s: \"%s\" holds numbers, but %" PRIu64 " of its cells, from line %" PRIu64
                    " on, are stored as strings; --types sets its type.\n",
                    files_name(files), name, column->stray_count, column->stray_line);
    }
    return ST_OK;
}

static enum status load_files(struct import *import)
{
    struct scope *scope = &import->remote.scope;
    struct files *files = &import->files;
    while (files->rows) {
        uint64_t before = import->rows;
        TRY(files_blame(scope, files, prepare_columns(import)));
        TRY(files_blame(scope, files, rows_check_items(files->rows)));
        TRY(files_blame(scope, files, rows_start(files->rows)));
        TRY(load_rows(import));
        TRY(files_blame(scope, files, warn_of_columns(import)));
        int64_t listed = files->list[files->opened - 1].listed_rows;
        if (listed >= 0 && import->rows - before != (uint64_t)listed)
            return fail(scope, ST_DAMAGED,
                        "%s has %" PRIu64 " items, but the manifest lists %" PRId64,
                        files_name(files), import->rows - before, listed);
        TRY(files_blame(scope, files, files_next(files)));
    }
    return ST_OK;
}

static void report(struct import *import)
{
    struct arena *arena = &import->remote.scope.arena;
    const struct problems *problems = &import->problems;
    uint64_t items = import->loader.accepted - problems->overwriting.count;
    if (import->remote.json) {
        struct buffer out = remote_object(&import->remote);
        json_put_text(&out, "table", import->target.name);
        json_put_boolean(&out, "dry_run", import->dry_run);
        json_put_unsigned(&out, "rows", import->rows);
        json_put_unsigned(&out, "items", items);
        problems_put(&problems->rejected, "rejected", &out);
        problems_put(&problems->overwriting, "duplicates", &out);
        remote_print_object(&out);
        return;
    }
    printf("%s %s into %s, from %s.\n", import->dry_run ? "Would import" : "Imported",
           text_counted(arena, items, "item"), import->target.name,
           text_counted(arena, import->rows, "row"));
    problems_print(problems, &problems->overwriting,
                   import->dry_run ? "would overwrite an earlier one" : "overwrote an earlier one");
    problems_print(problems, &problems->rejected,
                   import->dry_run ? "would be rejected" : "rejected");
}

static void close_log(void *log)
{
    fclose(log);
}

static enum status open_log(struct import *import)
{
    struct scope *scope = &import->remote.scope;
    if (files_include(&import->files, import->log))
        return fail(scope, ST_INVALID, "--problems would overwrite a file that is being read");
    if (!(import->problems.log = fopen(import->log, "we")))
        return output_failed(scope, import->log);
    arena_on_free(&scope->arena, close_log, import->problems.log);
    return ST_OK;
}

static enum status import_all(struct import *import)
{
    struct scope *scope = &import->remote.scope;
    struct problems *problems = &import->problems;
    *problems = (struct problems){&scope->arena, .files = &import->files};
    import->loader =
        (struct loader){scope, &import->target, problems, .checkpoint = &import->checkpoint};
    TRY(open_target(import));
    TRY(find_checkpoint(import));
    if (import->log)
        TRY(open_log(import));
    loader_open(&import->loader, import->remote.endpoint);

    import->progress = progress_start(import->dry_run ? "Checking" : "Importing", "rows");
    enum status status = load_files(import);
    /* After a fault in a file, the rows before it are still written and accounted for. */
    const char *fault = scope->error;
    enum status flushed = import->loader.failed ? status : loader_flush(&import->loader);
    progress_clear(&import->progress);
    TRY(checkpoint_advise(scope, &import->checkpoint, flushed));
    checkpoint_remove(&import->checkpoint);
    TRY(repeats_visit(import->loader.repeats, problems_overwrite, problems));
    if (status == ST_OK || import->rows > 0)
        report(import);
    fflush(stdout);
    if (status != ST_OK)
        return fail(scope, status, "%s", fault);
    if (problems->log && (fflush(problems->log) != 0 || ferror(problems->log)))
        return output_failed(scope, import->log);
    if (problems->rejected.count > 0)
        return fail(scope, ST_INVALID, "some rows %s rejected",
                    import->dry_run ? "would be" : "were");
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct import import = {0};
    const struct command_option options[] = {
        {"key", "COLUMN[,...]", "make the table, if there is none, with this partition key",
         .text = &import.key},
        {"sort", "COLUMN[,...]", "and with this sort key", .text = &import.sort},
        {"types", "COLUMN:TYPE,...", "S, N, B, JSON or DYNAMODB, for CSV columns",
         .list = &import.types},
        {"text", NULL, "keep other CSV columns as strings, just as they are written",
         .flag = &import.text},
        FILES_OPTIONS(import.input),
        {"dry-run", NULL, "check every row, and write nothing", .flag = &import.dry_run},
        {"resume", NULL, "go on from where the same import stopped", .flag = &import.resume},
        {"problems", "FILE", "list there each row that is rejected or shares a key",
         .text = &import.log},
        REMOTE_OPTIONS(&import.remote),
        {0},
    };
    int first = command_parse(command, options, argc, argv);
    const char *fault = argc - first != 2            ? "name a table, and a file, a folder or -"
                        : import.sort && !import.key ? "--sort goes with --key"
                                                     : rows_options_fault(&import.input);
    if (fault)
        return command_misused(command, "%s", fault);
    import.target.name = argv[first];
    import.input.path = argv[first + 1];
    return remote_finish(&import.remote, import_all(&import));
}

const struct command import_command = {
    "import",
    "Load a file or a DynamoDB export into a table",
    "TABLE PATH",
    "PATH is CSV, TSV or JSON Lines, plain or gzipped; the folder of a DynamoDB export; or - for\n"
    "standard input. An item replaces any that has its key, so of rows that share one, the last "
    "wins.\n"
    "Rows that cannot be items are named and left out, and the exit status is then 1.\n"
    "\n"
    "In CSV, empty cells are left out. A heading may give a type, as zip:S does. Where it gives\n"
    "none, a column of plain numbers becomes N, and a column of dates becomes ISO 8601.\n"
    "\n"
    "Examples:\n"
    "  cleave import orders orders.csv --key customer --sort order_id\n"
    "  cleave import orders ./AWSDynamoDB/01693685827463-2d8752fd\n",
    run,
};
