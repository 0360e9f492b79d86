/* checkpoint.h - how far a job has come, kept in $XDG_STATE_HOME/cleave so that it can resume.
 *
 * A checkpoint may lag, or be lost: the job then repeats some of its work.
 */
#pragma once

#include "base/json.h"

struct checkpoint {
    const char *path; /* NULL if there is nowhere to keep it */
    bool saved;
};

/* `job` is whatever must be the same for the job to be. */
struct checkpoint checkpoint_of(struct arena *arena, bytes_t job);

/* NULL if there is none. */
const struct json *checkpoint_load(struct scope *scope, struct checkpoint *checkpoint);

/* `state` is JSON, on one line. */
void checkpoint_save(struct checkpoint *checkpoint, bytes_t state);

void checkpoint_remove(struct checkpoint *checkpoint);

/* Adds to the scope's error that the job can be resumed, if it can. Gives `status`. */
enum status checkpoint_advise(struct scope *scope, const struct checkpoint *checkpoint,
                              enum status status);
