#include "api/admin/admin.h"
#include "cli/backup/transfer.h"
#include "router/backup/block.h"
#include "router/packing.h"

struct backing_up {
    struct transfer transfer;
    uint64_t blocks;
    size_t table_count;
    uint64_t *rows_by_table;
};

static enum status copy_block(struct transfer *transfer, struct scope *scope, bool *done)
{
    struct backing_up *backup = CONTAINER_OF(transfer, struct backing_up, transfer);
    struct buffer request = transfer_request(transfer, scope);
    json_put_unsigned(&request, "block", backup->blocks++);
    json_close(&request, '}');
    struct unpacker reply = {0};
    TRY(client_call_raw(scope, transfer->remote.client, ADMIN_TARGET_PREFIX "ReadBackup",
                        buffer_bytes(&request), &reply.rest));
    *done = reply.rest.size == 0;
    if (*done)
        return ST_OK;
    uint64_t table = unpack_number(&reply);
    struct row *rows;
    size_t count;
    if (reply.damaged || table >= backup->table_count || reply.rest.size > BLOCK_SIZE_MAX ||
        block_read(scope, reply.rest, &rows, &count) != ST_OK)
        return fail(scope, ST_DAMAGED, "the router sent a block that cannot be read");
    backup->rows_by_table[table] += count;
    transfer->rows += count;
    progress_update(&transfer->progress, transfer->rows, 0);
    struct frame frame = {(uint32_t)table, reply.rest};
    return count ? archive_append(scope, transfer->archive, frame) : ST_OK;
}

static bytes_t list_tables(struct backing_up *backup, const struct json *tables)
{
    struct buffer out = {.arena = &backup->transfer.remote.scope.arena};
    json_open(&out, '[');
    FOR_EACH_JSON(table, tables) {
        json_open(&out, '{');
        json_put_copy(&out, "name", table);
        json_put_unsigned(&out, "rows", backup->rows_by_table[table - tables->children]);
        json_put_copy(&out, "record", table);
        json_close(&out, '}');
    }
    json_close(&out, ']');
    return buffer_bytes(&out);
}

static enum status back_up(struct backing_up *backup, const char *path)
{
    struct transfer *transfer = &backup->transfer;
    struct scope *scope = &transfer->remote.scope;
    const struct json *start, *tables;
    transfer_catch_signals();
    TRY(archive_create(scope, path, &transfer->archive));
    TRY(remote_call(&transfer->remote, "BeginBackup", NULL, &start));
    transfer->id = number_at(start, "id");
    if (number_at(start, "format") != BACKUP_FORMAT)
        return fail(scope, ST_UNSUPPORTED,
                    "the router gives backups of format %llu, and this command writes format %d",
                    number_at(start, "format"), BACKUP_FORMAT);
    backup->table_count = json_count(json_get(start, "tables"));
    backup->rows_by_table = ARENA_NEW(&scope->arena, uint64_t, backup->table_count);
    TRY(transfer_repeat(transfer, copy_block));

    bytes_t list = list_tables(backup, json_get(start, "tables"));
    TRY(json_parse(scope, list, &tables));
    TRY(archive_finish(scope, transfer->archive, number_at(start, "taken_us"), list));
    struct buffer result = remote_object(&transfer->remote);
    json_put_unsigned(&result, "bytes", transfer->archive->size);
    json_put_real(&result, "pause_ms", (double)number_at(start, "pause_us") / MILLISECOND_US);
    transfer_report(transfer, "Backed up", tables, number_at(start, "taken_us"), &result);
    return ST_OK;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct backing_up backup = {.transfer.progress = progress_start("Backing up", "rows")};
    const struct command_option options[] = {REMOTE_OPTIONS(&backup.transfer.remote), {0}};
    int first = command_parse(command, options, argc, argv);
    if (argc - first != 1)
        return command_misused(command, "give one directory");
    return transfer_finish(&backup.transfer, back_up(&backup, argv[first]), "EndBackup");
}

const struct command backup_command = {
    .name = "backup",
    .summary = "Copy the whole cluster, as it is at one moment, to a directory",
    .arguments = "DIR",
    .details = "DIR is on this machine, and is new or empty. The cluster keeps serving and moving\n"
               "rows. The backup holds every table with its indexes, stream and settings.\n"
               "`cleave restore` brings it back, onto any number and kind of shards.\n\n"
               "Example:\n"
               "  cleave backup /var/backups/cleave-$(date +%F)\n",
    .run = run,
};
