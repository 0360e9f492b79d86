/* moving.h - what the commands that move rows share: asking, waiting and reporting. */
#pragma once

#include "cli/remote.h"

struct moving {
    struct remote remote;
    bool detach;
    bool dry_run;

    /* What is awaited: the moves of one table, or else all. */
    const char *table;
    /* Given the request's reply and the last list of moves, says whether it was carried out. NULL
     * if any end will do. */
    bool (*fulfilled)(const struct moving *moving, const struct json *reply,
                      const struct json *list);
    /* Given the cluster's status, guesses how many rows will move. May be NULL. */
    uint64_t (*estimate)(const struct moving *moving, const struct json *status);
};

#define MOVING_OPTIONS(moving)                                                                \
    REMOTE_OPTIONS(&(moving)->remote),                                                        \
        {"detach", NULL, "return at once; the router carries on", .flag = &(moving)->detach}, \
    {                                                                                         \
        "dry-run", NULL, "count the rows that would move, and change nothing",                \
            .flag = &(moving)->dry_run                                                        \
    }

/* Sends the request, waits as the options say, prints the result, and frees the remote. */
enum exit_status moving_run(struct moving *moving, const char *operation, struct buffer *request);

/* Prints, in words, the members that a list of moves and a status have in common. */
void moving_print_list(const struct json *list);
