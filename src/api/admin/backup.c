#include "router/backup/backup.h"

#include <inttypes.h>

#include "api/admin/arguments.h"
#include "api/admin/backup.h"
#include "base/base64.h"
#include "router/backup/block.h"
#include "router/backup/restore.h"

static uint64_t number_of(const struct api_call *call, const char *name)
{
    return json_unsigned(json_get(call->request, name));
}

enum status admin_begin_backup(struct api_call *call)
{
    struct backup_start start;
    TRY(backup_begin(call->work, &start));
    struct buffer *out = call->reply;
    json_put_unsigned(out, "id", start.id);
    json_put_unsigned(out, "format", BACKUP_FORMAT);
    json_put_unsigned(out, "taken_us", start.taken_us);
    json_put_unsigned(out, "pause_us", start.pause_us);
    json_put_open(out, "tables", '[');
    for (size_t i = 0; i < start.table_count; i++) {
        json_open(out, '{');
        json_put_string(out, "name", start.tables[i].name);
        json_put_string(out, "record", start.tables[i].record);
        json_close(out, '}');
    }
    json_close(out, ']');
    return ST_OK;
}

enum status admin_read_backup(struct api_call *call)
{
    call->reply->size = 0;
    TRY(backup_read(call->work, number_of(call, "id"), number_of(call, "block"), call->reply));
    call->binary = true;
    return ST_OK;
}

enum status admin_end_backup(struct api_call *call)
{
    backup_end(call->work->router, number_of(call, "id"));
    return ST_OK;
}

enum status admin_begin_restore(struct api_call *call)
{
    uint64_t format = number_of(call, "format"), id;
    if (format != BACKUP_FORMAT)
        return fail(call->work->scope, ST_UNSUPPORTED,
                    "The backup has format %" PRIu64 ", and this router reads format %d", format,
                    BACKUP_FORMAT);
    TRY(restore_begin(call->work, &id));
    json_put_unsigned(call->reply, "id", id);
    return ST_OK;
}

enum status admin_restore_table(struct api_call *call)
{
    bytes_t record;
    TRY(argument_text(call, "record", &record));
    return restore_table(call->work, number_of(call, "id"), number_of(call, "table"), record);
}

enum status admin_restore_rows(struct api_call *call)
{
    bytes_t text;
    struct buffer block = {.arena = &call->work->scope->arena};
    TRY(argument_text(call, "rows", &text));
    if (!base64_decode(&block, text))
        return fail(call->work->scope, ST_INVALID, "rows must be base64");
    return restore_rows(call->work, number_of(call, "id"), number_of(call, "table"),
                        buffer_bytes(&block));
}

enum status admin_finish_restore(struct api_call *call)
{
    return restore_finish(call->work, number_of(call, "id"), number_of(call, "table_count"));
}

enum status admin_abandon_restore(struct api_call *call)
{
    return restore_abandon(call->work, number_of(call, "id"));
}
