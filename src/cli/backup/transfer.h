/* transfer.h - what `cleave backup` and `cleave restore` share. */
#pragma once

#include "cli/backup/archive.h"
#include "cli/progress.h"
#include "cli/remote.h"

struct transfer {
    struct remote remote;
    struct archive *archive;
    struct progress progress;
    uint64_t id; /* the router's name for it, once it has begun */
    uint64_t rows;
};

/* From now on, the first SIGINT or SIGTERM only makes transfer_repeat fail. */
void transfer_catch_signals(void);

/* An open request that holds the id. */
struct buffer transfer_request(const struct transfer *transfer, struct scope *scope);

/* Runs `step`, with a fresh scope each time, until it fails or is done. */
typedef enum status transfer_step(struct transfer *transfer, struct scope *scope, bool *done);
enum status transfer_repeat(struct transfer *transfer, transfer_step *step);

/* After a failure, has the router undo its part with `operation`. Frees the transfer. */
enum exit_status transfer_finish(struct transfer *transfer, enum status status,
                                 const char *operation);

/* Prints what the manifest's `tables` hold, after `verb`. `result` is the open JSON object. */
void transfer_report(struct transfer *transfer, const char *verb, const struct json *tables,
                     uint64_t taken_us, struct buffer *result);
