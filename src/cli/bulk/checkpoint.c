#include "cli/bulk/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cleave/hash.h"
#include "cli/output.h"
#include "cli/rows/lines.h"

struct checkpoint checkpoint_of(struct arena *arena, bytes_t job)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (!state || !*state)
        state = home ? arena_printf(arena, "%s/.local/state", home) : NULL;
    return (struct checkpoint){.path = state ? arena_printf(arena, "%s/cleave/%016" PRIx64, state,
                                                            cleave_xxh3.position(job))
                                             : NULL};
}

const struct json *checkpoint_load(struct scope *scope, struct checkpoint *checkpoint)
{
    struct lines *lines;
    struct line line;
    const struct json *state;
    checkpoint->saved = checkpoint->path && lines_open(scope, checkpoint->path, &lines) == ST_OK &&
                        lines_next(lines, &line) == ST_OK &&
                        json_parse(scope, line.text, &state) == ST_OK;
    return checkpoint->saved ? state : NULL;
}

void checkpoint_save(struct checkpoint *checkpoint, bytes_t state)
{
    if (!checkpoint->path)
        return;
    struct scope scope = {0};
    if (!checkpoint->saved)
        (void)output_make_parents(&scope, checkpoint->path, 0700);
    checkpoint->saved |= output_replace_file(&scope, checkpoint->path, state) == ST_OK;
    arena_free(&scope.arena);
}

void checkpoint_remove(struct checkpoint *checkpoint)
{
    if (checkpoint->path)
        unlink(checkpoint->path);
    checkpoint->saved = false;
}

enum status checkpoint_advise(struct scope *scope, const struct checkpoint *checkpoint,
                              enum status status)
{
    if (status != ST_OK && checkpoint->saved)
        scope_explain(scope, "%s; to go on from there, run the same command with --resume",
                      scope->error);
    return status;
}
