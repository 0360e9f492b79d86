/* export_command.c - `cleave export`: writes a table's items to a file or a folder. */
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

#include "cli/bulk/checkpoint.h"
#include "cli/bulk/destination.h"
#include "cli/bulk/pages.h"
#include "cli/bulk/survey.h"
#include "cli/progress.h"
#include "cli/text.h"

enum {
    FORMAT_S3 = FORMAT_TSV + 1
};

static const char *const format_names[] = {"dynamodb", "json", "csv", "tsv", "s3"};

struct export
{
    struct remote remote;
    const char *columns;
    bool force, resume;

    struct target target;
    struct item_writer writer;
    struct destination destination;
    struct checkpoint checkpoint;
    struct pages pages;
    struct buffer text, scratch;
};

static bool take_suffix(bytes_t *path, const char *suffix)
{
    size_t size = strlen(suffix);
    bool found =
        path->size > size && strncasecmp(path->data + path->size - size, suffix, size) == 0;
    path->size -= found ? size : 0;
    return found;
}

/* NULL, or what is wrong. */
static const char *choose_format(struct export *export, const char *name)
{
    struct destination *destination = &export->destination;
    bytes_t path = bytes_of(destination->path);
    bool piped = bytes_equal(path, BYTES("-"));
    destination->gzip = take_suffix(&path, ".gz");
    int format = name ? bytes_index(bytes_of(name), format_names, COUNT_OF(format_names))
                 : take_suffix(&path, ".csv") ? FORMAT_CSV
                 : take_suffix(&path, ".tsv") ? FORMAT_TSV
                 : piped || destination->gzip || take_suffix(&path, ".json") ||
                         take_suffix(&path, ".jsonl") || take_suffix(&path, ".ndjson")
                     ? FORMAT_DYNAMODB
                     : FORMAT_S3;
    if (format < 0)
        return "--format takes s3, dynamodb, json, csv or tsv";
    destination->folder = format == FORMAT_S3;
    export->writer.format = destination->folder ? FORMAT_DYNAMODB : (enum item_format)format;
    if (piped && (destination->folder || export->resume || export->remote.json))
        return "standard output takes neither --format s3, --resume nor --json";
    if ((export->columns || export->writer.unguarded || export->writer.untyped) &&
        !item_format_has_columns(export->writer.format))
        return "--columns, --formulas and --untyped are for CSV and TSV";
    if (export->columns && !*export->columns)
        return "--columns takes at least one name";
    return NULL;
}

static enum status choose_columns(struct export *export, const struct json *state, bool guess)
{
    struct arena *arena = &export->remote.scope.arena;
    struct item_writer *writer = &export->writer;
    const struct json *saved = json_get(state, "columns");
    writer->chosen = export->columns != NULL;
    writer->key_count = writer->chosen ? 0 : export->target.key.count;
    if (!saved)
        return survey_columns(&export->remote, &export->target, export->columns, !guess, writer);
    FOR_EACH_JSON(column, saved)
        *ARENA_PUSH(arena, writer->columns, writer->column_count) = (struct text_column){
            column->name, (unsigned)json_unsigned(column) | 1U << SPELLING_DYNAMODB};
    return ST_OK;
}

/* NULL unless an earlier export is to be resumed. */
static const struct json *find_checkpoint(struct export *export)
{
    struct scope *scope = &export->remote.scope;
    struct destination *destination = &export->destination;
    if (strcmp(destination->path, "-") == 0)
        return NULL;
    char folder[4096] = "";
    if (destination->path[0] != '/' && !getcwd(folder, sizeof folder))
        return NULL;
    export->checkpoint = checkpoint_of(
        &scope->arena,
        bytes_of(arena_printf(&scope->arena, "export %s %s/%s %d %d %d %d %s", export->target.id,
                              folder, destination->path, destination->folder, export->writer.format,
                              export->writer.unguarded, export->writer.untyped,
                              export->columns ? export->columns : "")));
    const struct json *state = export->resume ? checkpoint_load(scope, &export->checkpoint) : NULL;
    if (export->resume && !state)
        fputs("There is nothing to resume for this table and path; starting afresh.\n", stderr);
    destination->export_id = state && destination->folder ? text_at(state, "export_id") : NULL;
    destination->size = number_at(state, "size");
    destination->tail = number_at(state, "tail");
    destination->writes = number_at(state, "writes");
    destination->items = number_at(state, "items");
    return state;
}

static void save_checkpoint(struct export *export, struct arena *arena)
{
    const struct destination *destination = &export->destination;
    struct buffer state = {.arena = arena};
    json_open(&state, '{');
    json_put_string(&state, "start", buffer_bytes(&export->pages.next));
    json_put_text(&state, "export_id", destination->export_id ? destination->export_id : "");
    json_put_unsigned(&state, "size", destination->size);
    json_put_unsigned(&state, "tail", destination->tail);
    json_put_unsigned(&state, "writes", destination->writes);
    json_put_unsigned(&state, "items", destination->items);
    json_put_open(&state, "columns", '{');
    for (size_t i = 0; i < export->writer.column_count; i++) {
        json_write_name(&state, export->writer.columns[i].name);
        json_write_unsigned(&state, export->writer.columns[i].spellings);
    }
    buffer_append(&state, BYTES("}}"));
    checkpoint_save(&export->checkpoint, buffer_bytes(&state));
}

static enum status write_page(struct export *export, struct scope *scope)
{
    TRY(pages_next(scope, &export->pages));
    export->text.size = 0;
    if (export->destination.writes == 0)
        item_write_header(&export->writer, &export->text);
    uint64_t count = 0;
    for (bytes_t items = buffer_bytes(&export->pages.items), attributes;
         leb128_take_sized(&items, &attributes); count++) {
        if (!item_write_line(&export->writer, attributes, &export->scratch, &export->text)) {
            checkpoint_remove(&export->checkpoint);
            return fail(scope, ST_CONFLICT,
                        "an item has changed, and no longer suits the header; export again, or "
                        "give --columns and --untyped");
        }
    }
    TRY(destination_write(scope, &export->destination, buffer_bytes(&export->text), count));
    if (export->pages.next.size > 0)
        save_checkpoint(export, &scope->arena);
    return ST_OK;
}

static enum status write_pages(struct export *export, const struct json *state, bool guess)
{
    if (item_format_has_columns(export->writer.format))
        TRY(choose_columns(export, state, guess));
    pages_open(&export->pages, &export->remote, &export->target,
               json_text(json_get(state, "start")));
    struct progress progress = progress_start("Exporting", "items");
    enum status status;
    do {
        struct scope scope = {0};
        status = write_page(export, &scope);
        if (status != ST_OK)
            scope_explain(&export->remote.scope, "%s", scope.error);
        arena_free(&scope.arena);
        progress_update(&progress, export->destination.items,
                        target_fraction(&export->target, export->destination.items));
    } while (status == ST_OK && export->pages.next.size > 0);
    progress_clear(&progress);
    return status;
}

static void report(struct export *export)
{
    const struct destination *destination = &export->destination;
    struct arena *arena = &export->remote.scope.arena;
    const char *path = destination->folder ? arena_printf(arena, "%s/AWSDynamoDB/%s",
                                                          destination->path, destination->export_id)
                                           : destination->path;
    if (export->remote.json) {
        struct buffer out = remote_object(&export->remote);
        json_put_text(&out, "table", export->target.name);
        json_put_text(&out, "path", path);
        json_put_unsigned(&out, "items", destination->items);
        remote_print_object(&out);
    } else if (destination->partial) {
        printf("Exported %s from %s to %s.\n", text_counted(arena, destination->items, "item"),
               export->target.name, path);
    }
}

static enum status export_all(struct export *export)
{
    struct scope *scope = &export->remote.scope;
    export->text.arena = export->scratch.arena = &scope->arena;
    TRY(target_describe(&export->remote, &export->target));
    const struct json *state = find_checkpoint(export);
    TRY(destination_open(scope, &export->destination, export->force));
    if (!state)
        checkpoint_remove(&export->checkpoint);
    /* As a rule the first page shows the whole header. If not, a file can be begun again. */
    bool guess = export->destination.partial != NULL;
    enum status status = write_pages(export, state, guess);
    if (status == ST_CONFLICT && guess) {
        TRY(destination_restart(scope, &export->destination));
        status = write_pages(export, NULL, false);
    }
    TRY(checkpoint_advise(scope, &export->checkpoint, status));
    TRY(destination_finish(scope, &export->destination, &export->target));
    checkpoint_remove(&export->checkpoint);
    report(export);
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct export export = {0};
    const char *format = NULL;
    const struct command_option options[] = {
        {"format", "FORMAT", "s3, dynamodb, json, csv or tsv (default: by PATH's ending)",
         .text = &format},
        {"columns", "NAME,...", "the columns of CSV (default: every attribute)",
         .text = &export.columns},
        {"formulas", NULL, "put no ' before CSV cells that a spreadsheet would run",
         .flag = &export.writer.unguarded},
        {"untyped", NULL, "put no types in CSV's header; an import may then change values",
         .flag = &export.writer.untyped},
        {"force", NULL, "replace the file if it exists", .flag = &export.force},
        {"resume", NULL, "go on from where the same export stopped", .flag = &export.resume},
        REMOTE_OPTIONS(&export.remote),
        {0},
    };
    int first = command_parse(command, options, argc, argv);
    if (argc - first != 2 || !*argv[first + 1])
        return command_misused(command, "name a table, and a file, a folder or -");
    export.target.name = argv[first];
    export.destination.path = argv[first + 1];
    const char *fault = choose_format(&export, format);
    if (fault)
        return command_misused(command, "%s", fault);
    return remote_finish(&export.remote, export_all(&export));
}

const struct command export_command = {
    "export",
    "Write a table's items to a file or a folder",
    "TABLE PATH",
    "  NAME.jsonl, or -   one {\"Item\": ...} a line, in DynamoDB's JSON; --format json is plain "
    "JSON\n"
    "  NAME.csv, NAME.tsv a column for each attribute, typed (zip:S) where a guess could go wrong\n"
    "  any other PATH     a folder, laid out as DynamoDB's exports to S3 are\n"
    "\n"
    "A name that ends in .gz is gzipped. The table keeps serving, so the export is not of one "
    "moment;\n"
    "`cleave backup` is.\n"
    "\n"
    "Examples:\n"
    "  cleave export orders orders.jsonl.gz\n"
    "  cleave export orders - --format csv --columns customer,cents\n",
    run,
};
