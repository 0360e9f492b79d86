#include "cli/backup/transfer.h"

#include <signal.h>
#include <time.h>

#include "cli/text.h"
#include "router/catalog/table_row.h"

static volatile sig_atomic_t interrupted;

static void note_interruption(int number)
{
    (void)number;
    interrupted = true;
}

void transfer_catch_signals(void)
{
    struct sigaction action = {.sa_handler = note_interruption,
                               .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

struct buffer transfer_request(const struct transfer *transfer, struct scope *scope)
{
    struct buffer request = {.arena = &scope->arena};
    json_open(&request, '{');
    json_put_unsigned(&request, "id", transfer->id);
    return request;
}

enum status transfer_repeat(struct transfer *transfer, transfer_step *step)
{
    enum status status = ST_OK;
    for (bool done = false; status == ST_OK && !done;) {
        struct scope scope = {0};
        status = interrupted ? fail(&scope, ST_BUSY, "interrupted") : step(transfer, &scope, &done);
        if (status != ST_OK)
            scope_explain(&transfer->remote.scope, "%s", scope.error);
        arena_free(&scope.arena);
    }
    progress_clear(&transfer->progress);
    return status;
}

enum exit_status transfer_finish(struct transfer *transfer, enum status status,
                                 const char *operation)
{
    if (status != ST_OK && transfer->id) {
        struct scope *scope = scope_child(&transfer->remote.scope);
        struct buffer request = transfer_request(transfer, scope);
        const struct json *reply;
        (void)remote_call_in(&transfer->remote, scope, operation, &request, &reply);
    }
    return remote_finish(&transfer->remote, status);
}

void transfer_report(struct transfer *transfer, const char *verb, const struct json *tables,
                     uint64_t taken_us, struct buffer *result)
{
    struct arena *arena = result->arena;
    char taken[sizeof "2000-01-01T00:00:00Z"] = "";
    time_t seconds = (time_t)(taken_us / SECOND_US);
    strftime(taken, sizeof taken, "%FT%TZ", gmtime_r(&seconds, &(struct tm){0}));
    uint64_t table_count = 0, rows = 0;
    json_put_text(result, "taken", taken);
    json_put_open(result, "tables", '{');
    FOR_EACH_JSON(table, tables) {
        bytes_t name = json_text(json_get(table, "name"));
        if (bytes_has_prefix(name, BYTES(HIDDEN_NAME_PREFIX)))
            continue;
        json_write_name(result, name);
        json_write_unsigned(result, number_at(table, "rows"));
        table_count++;
        rows += number_at(table, "rows");
    }
    json_close(result, '}');
    json_put_unsigned(result, "rows", rows);
    if (transfer->remote.json)
        remote_print_object(result);
    else
        printf("%s %s in %s, as of %s.\n", verb, text_counted(arena, rows, "row"),
               text_counted(arena, table_count, "table"), taken);
}
