#include "cli/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/text.h"

#define REDRAW_S 0.2

enum {
    BAR_WIDTH = 20
};

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

struct progress progress_start(const char *verb, const char *unit)
{
    return (struct progress){verb, unit, now_s(), .wanted = isatty(STDERR_FILENO)};
}

double progress_elapsed_s(const struct progress *progress)
{
    return now_s() - progress->started_s;
}

void progress_update(struct progress *progress, uint64_t count, double fraction)
{
    double elapsed_s = progress->wanted ? progress_elapsed_s(progress) : 0;
    if (elapsed_s < progress->drawn_s + REDRAW_S)
        return;
    progress->drawn_s = elapsed_s;
    progress->visible = true;
    struct arena arena = {0};
    struct buffer line = {.arena = &arena};
    fraction = LEAST(fraction, 1);
    for (int i = 0; fraction > 0 && i < BAR_WIDTH; i++)
        buffer_append(&line, i < fraction * BAR_WIDTH ? BYTES("█") : BYTES("░"));
    if (fraction > 0)
        buffer_printf(&line, " %2.0f%%, %.0f s left, ", 100 * fraction,
                      elapsed_s * (1 - fraction) / fraction);
    fprintf(stderr, "\r%s %s%s %s, %s/s\033[K", progress->verb, buffer_text(&line),
            text_count(&arena, count), progress->unit,
            text_count(&arena, (uint64_t)((double)count / elapsed_s)));
    arena_free(&arena);
}

void progress_clear(struct progress *progress)
{
    if (progress->visible)
        fputs("\r\033[K", stderr);
    progress->visible = false;
}
