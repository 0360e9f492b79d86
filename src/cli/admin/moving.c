#include "cli/admin/moving.h"

#include <stdio.h>
#include <unistd.h>

#include "cli/progress.h"
#include "cli/text.h"

enum {
    POLL_MIN_US = 5000,
    POLL_MAX_US = 200000,
    /* Long enough for a failover, or for the router to restart. */
    FAILED_POLLS_MAX = 100
};

void moving_print_list(const struct json *list)
{
    const struct json *moves = json_get(list, "moves");
    if (json_count(moves) == 0)
        puts("No rows are moving.");
    FOR_EACH_JSON(move, moves) {
        if (json_get(move, "shard"))
            printf("Shard %s is %s.\n", text_at(move, "shard"), text_at(move, "reason"));
        else
            printf("Table %s is moving (%s): %llu rows so far.\n", text_at(move, "table"),
                   text_at(move, "reason"), number_at(move, "rows_moved"));
    }
    if (json_true(json_get(list, "paused")))
        puts("Moves are paused; `cleave move resume` continues them.");
    if (number_at(list, "throttle"))
        printf("Moves are limited to %llu rows a second.\n", number_at(list, "throttle"));
    if (json_get(list, "trouble"))
        printf("Waiting: %s\n", text_at(list, "trouble"));
}

static bool is_awaited(const struct moving *moving, const char *table)
{
    return !moving->table || strcmp(moving->table, table) == 0;
}

static uint64_t rows_moved_since(const struct moving *moving, const struct json *first,
                                 const struct json *list)
{
    const struct json *tables = json_get(list, "tables");
    uint64_t rows = 0;
    FOR_EACH_JSON(table, tables) {
        const struct json *before = json_find(json_get(first, "tables"), table->name);
        if (!is_awaited(moving, text_at(table, "owner")))
            continue;
        rows += number_at(table, "rows_ever_moved");
        if (number_at(before, "id") == number_at(table, "id"))
            rows -= number_at(before, "rows_ever_moved");
    }
    return rows;
}

/* Balancing and cooling never end for good under load, so only a wait for one table counts them. */
static bool any_left(const struct moving *moving, const struct json *list)
{
    const struct json *moves = json_get(list, "moves");
    FOR_EACH_JSON(move, moves) {
        const char *reason = text_at(move, "reason");
        if (moving->table ? strcmp(moving->table, text_at(move, "owner")) == 0 &&
                                strcmp(reason, "balance") != 0
                          : strcmp(reason, "balance") != 0 && strcmp(reason, "salt") != 0)
            return true;
    }
    return false;
}

struct wait {
    const struct json *first; /* the list from before the request */
    const struct json *reply;
    uint64_t estimate;
    const char *notice; /* the last that was printed */
    struct progress progress;
    uint64_t rows_moved;
    bool ended;
    bool fulfilled;
};

static enum status poll_once(struct moving *moving, struct scope *scope, struct wait *wait)
{
    const struct json *list;
    TRY(remote_call_in(&moving->remote, scope, "ListMoves", NULL, &list));
    wait->rows_moved = rows_moved_since(moving, wait->first, list);
    wait->ended = !any_left(moving, list);
    wait->fulfilled = !moving->fulfilled || moving->fulfilled(moving, wait->reply, list);
    const char *notice = json_true(json_get(list, "paused"))
                             ? "moves are paused; `cleave move resume` continues them"
                             : text_at(list, "trouble");
    if (!wait->ended && *notice && strcmp(notice, wait->notice) != 0) {
        progress_clear(&wait->progress);
        fprintf(stderr, "waiting: %s\n", notice);
        wait->notice = arena_copy(&moving->remote.scope.arena, bytes_of(notice)).data;
    }
    progress_update(&wait->progress, wait->rows_moved,
                    wait->estimate ? LEAST((double)wait->rows_moved / (double)wait->estimate, 0.99)
                                   : 0);
    return ST_OK;
}

static enum status await(struct moving *moving, struct wait *wait)
{
    enum status status = ST_OK;
    for (unsigned pause_us = POLL_MIN_US, failures = 0; !wait->ended && status == ST_OK;
         pause_us = LEAST(pause_us + pause_us / 64, POLL_MAX_US)) {
        usleep(failures ? POLL_MAX_US : pause_us);
        struct scope scope = {0};
        failures = poll_once(moving, &scope, wait) == ST_OK ? 0 : failures + 1;
        if (failures == FAILED_POLLS_MAX)
            status = fail(&moving->remote.scope, ST_UNAVAILABLE,
                          "%s. The move was accepted; `cleave move list` shows it", scope.error);
        arena_free(&scope.arena);
    }
    progress_clear(&wait->progress);
    if (status == ST_OK && !wait->fulfilled)
        return fail(&moving->remote.scope, ST_CONFLICT, "another request undid the change");
    return status;
}

static void print_dry_run(struct remote *remote, const struct json *reply)
{
    if (remote->json) {
        remote_print_tree(remote, reply);
        return;
    }
    const struct json *tables = json_get(reply, "tables");
    FOR_EACH_JSON(table, tables)
        printf("%12llu  %s\n", number_at(table, "rows_moved"), table->name.data);
    printf("%s would move. Nothing was changed.\n",
           text_counted(&remote->scope.arena, number_at(reply, "rows_moved"), "row"));
}

static enum status ask_and_wait(struct moving *moving, const char *operation,
                                struct buffer *request)
{
    struct remote *remote = &moving->remote;
    struct wait wait = {.notice = "", .progress = progress_start("Moving", "rows")};
    const struct json *status;
    json_put_boolean(request, "dry_run", moving->dry_run);
    TRY(remote_call(remote, "ListMoves", NULL, &wait.first));
    if (moving->estimate && wait.progress.wanted &&
        remote_call(remote, "Status", NULL, &status) == ST_OK)
        wait.estimate = moving->estimate(moving, status);
    TRY(remote_call(remote, operation, request, &wait.reply));
    if (moving->dry_run) {
        print_dry_run(remote, wait.reply);
        return ST_OK;
    }
    if (!moving->detach)
        TRY(await(moving, &wait));
    struct buffer result = remote_object(remote);
    json_put_boolean(&result, "done", wait.ended);
    json_put_unsigned(&result, "rows_moved", wait.rows_moved);
    if (remote->json)
        remote_print_object(&result);
    else if (wait.ended)
        printf("Done: %s moved.\n", text_counted(&remote->scope.arena, wait.rows_moved, "row"));
    else
        puts("Started. `cleave move list` shows how it goes.");
    return ST_OK;
}

enum exit_status moving_run(struct moving *moving, const char *operation, struct buffer *request)
{
    return remote_finish(&moving->remote, ask_and_wait(moving, operation, request));
}
