#include <unistd.h>

#include "cli/backup/transfer.h"
#include "router/backup/block.h"

enum {
    ATTEMPTS_MAX = 4
};

static const struct json *tables_of(const struct transfer *transfer)
{
    return json_get(transfer->archive->manifest, "tables");
}

static enum status read_frame(struct transfer *transfer, struct scope *scope, struct frame *out)
{
    struct archive *archive = transfer->archive;
    TRY(archive_read(scope, archive, out));
    struct row *rows;
    size_t count;
    if (block_read(scope, out->block, &rows, &count) != ST_OK)
        return fail(scope, ST_DAMAGED, "the backup in %s is damaged: %s", archive->path,
                    scope->error);
    transfer->rows += count;
    progress_update(&transfer->progress, transfer->rows,
                    (double)archive->size /
                        (double)GREATEST(number_at(archive->manifest, "size"), 1));
    return ST_OK;
}

static enum status check_frame(struct transfer *transfer, struct scope *scope, bool *done)
{
    struct frame frame;
    TRY(read_frame(transfer, scope, &frame));
    *done = frame.block.size == 0;
    return ST_OK;
}

/* Hours of work should outlast a router's restart, or a commit whose outcome was lost. */
static enum status insist(struct transfer *transfer, struct scope *scope, const char *operation,
                          const struct buffer *request)
{
    for (unsigned attempt = 1;; attempt++) {
        const struct json *reply;
        enum status status = remote_call_in(&transfer->remote, scope, operation, request, &reply);
        if (status != ST_UNAVAILABLE || attempt == ATTEMPTS_MAX)
            return status;
        sleep(1);
    }
}

static enum status send_frame(struct transfer *transfer, struct scope *scope, bool *done)
{
    struct frame frame;
    TRY(read_frame(transfer, scope, &frame));
    *done = frame.block.size == 0;
    if (*done)
        return ST_OK;
    struct buffer request = transfer_request(transfer, scope);
    json_put_unsigned(&request, "table", frame.table);
    json_write_name(&request, BYTES("rows"));
    json_write_base64(&request, frame.block);
    return insist(transfer, scope, "RestoreRows", &request);
}

static enum status send_backup(struct transfer *transfer, struct scope *scope)
{
    const struct json *reply, *tables = tables_of(transfer);
    struct buffer request = remote_object(&transfer->remote);
    json_put_unsigned(&request, "format", BACKUP_FORMAT);
    transfer_catch_signals();
    TRY(remote_call_in(&transfer->remote, scope, "BeginRestore", &request, &reply));
    transfer->id = number_at(reply, "id");
    FOR_EACH_JSON(table, tables) {
        request = transfer_request(transfer, scope);
        json_put_unsigned(&request, "table", (uint64_t)(table - tables->children));
        json_put_copy(&request, "record", table);
        TRY(insist(transfer, scope, "RestoreTable", &request));
    }
    transfer->rows = 0;
    transfer->progress = progress_start("Restoring", "rows");
    TRY(transfer_repeat(transfer, send_frame));
    request = transfer_request(transfer, scope);
    json_put_unsigned(&request, "table_count", json_count(tables));
    return insist(transfer, scope, "FinishRestore", &request);
}

static enum status restore(struct transfer *transfer, const char *path, bool dry_run)
{
    struct scope *scope = &transfer->remote.scope;
    TRY(archive_open(scope, path, &transfer->archive));
    TRY(transfer_repeat(transfer, check_frame));
    if (!dry_run)
        TRY(send_backup(transfer, scope));
    struct buffer result = remote_object(&transfer->remote);
    transfer_report(transfer, dry_run ? "The backup is intact:" : "Restored", tables_of(transfer),
                    number_at(transfer->archive->manifest, "taken_us"), &result);
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct transfer transfer = {.progress = progress_start("Checking", "rows")};
    bool dry_run = false;
    const struct command_option options[] = {
        {"dry-run", NULL, "only check the backup; no router is needed", .flag = &dry_run},
        REMOTE_OPTIONS(&transfer.remote),
        {0},
    };
    int first = command_parse(command, options, argc, argv);
    if (argc - first != 1)
        return command_misused(command, "give one directory");
    return transfer_finish(&transfer, restore(&transfer, argv[first], dry_run), "AbandonRestore");
}

const struct command restore_command = {
    .name = "restore",
    .summary = "Bring a backup into a cluster that has no tables",
    .arguments = "DIR",
    .details = "The whole backup is checked before anything changes. The cluster may have any\n"
               "number and kind of shards. The tables appear together, at the end, so a restore\n"
               "that fails leaves none and can be run again.\n\n"
               "Examples:\n"
               "  cleave restore --dry-run /var/backups/cleave-monday\n"
               "  cleave restore /var/backups/cleave-monday\n",
    .run = run,
};
