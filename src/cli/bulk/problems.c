#include "cli/bulk/problems.h"

#include <inttypes.h>

#include "base/json_write.h"
#include "cli/text.h"

static uint64_t line_of(uint64_t place)
{
    return place & ((UINT64_C(1) << PLACE_LINE_BITS) - 1);
}

/* Nothing, unless there are several files. */
static const char *file_prefix(const struct problems *problems, struct arena *arena, uint64_t place)
{
    if (problems->files->count == 1)
        return "";
    const char *name = basename(problems->files->list[place >> PLACE_LINE_BITS].path);
    return arena_printf(arena, "%s, ", text_printable(arena, bytes_of(name)));
}

/* Counts it, and says whether its text is wanted. */
static bool count(const struct problems *problems, struct problem_list *list, uint64_t place)
{
    return list->count++ < PROBLEMS_SHOWN || problems->log ||
           place < list->first[PROBLEMS_SHOWN - 1].place;
}

static void keep(struct problems *problems, struct problem_list *list, uint64_t place,
                 const char *text)
{
    if (problems->log)
        fprintf(problems->log, "%s\n", text);
    size_t at = LEAST(list->count, PROBLEMS_SHOWN) - 1;
    if (list->count > PROBLEMS_SHOWN && place > list->first[at].place)
        return;
    /* Those that are pushed out give their room to the newcomer. */
    struct problem problem = {place, list->first[at].text};
    for (; at > 0 && list->first[at - 1].place > place; at--)
        list->first[at] = list->first[at - 1];
    problem.text.arena = problems->arena;
    buffer_set(&problem.text, bytes_of(text));
    list->first[at] = problem;
}

void problems_reject(struct problems *problems, uint64_t place, const char *reason)
{
    if (!count(problems, &problems->rejected, place))
        return;
    struct arena scratch = {0};
    const char *line = strncmp(reason, "line ", 5) == 0
                           ? ""
                           : arena_printf(&scratch, "line %" PRIu64 ": ", line_of(place));
    keep(problems, &problems->rejected, place,
         arena_printf(&scratch, "%s%s%s", file_prefix(problems, &scratch, place), line,
                      text_message(&scratch, bytes_of(reason))));
    arena_free(&scratch);
}

void problems_overwrite(void *argument, uint64_t place, uint64_t earlier)
{
    struct problems *problems = argument;
    if (!count(problems, &problems->overwriting, place))
        return;
    struct arena scratch = {0};
    keep(problems, &problems->overwriting, place,
         arena_printf(&scratch, "%sline %" PRIu64 " has the key of %sline %" PRIu64,
                      file_prefix(problems, &scratch, place), line_of(place),
                      file_prefix(problems, &scratch, earlier), line_of(earlier)));
    arena_free(&scratch);
}

void problems_print(const struct problems *problems, const struct problem_list *list,
                    const char *what)
{
    if (list->count == 0)
        return;
    printf("%s %s:\n", text_counted(problems->arena, list->count, "row"), what);
    for (size_t i = 0; i < list->count && i < PROBLEMS_SHOWN; i++)
        printf("  %.*s\n", BYTES_ARG(buffer_bytes(&list->first[i].text)));
    if (list->count > PROBLEMS_SHOWN)
        printf("  and %s more%s\n", text_count(problems->arena, list->count - PROBLEMS_SHOWN),
               problems->log ? "" : " (--problems FILE lists them all)");
}

void problems_put(const struct problem_list *list, const char *name, struct buffer *out)
{
    json_put_unsigned(out, name, list->count);
    json_put_open(out, arena_printf(out->arena, "first_%s", name), '[');
    for (size_t i = 0; i < list->count && i < PROBLEMS_SHOWN; i++) {
        json_open(out, '{');
        json_put_unsigned(out, "line", line_of(list->first[i].place));
        json_put_string(out, "message", buffer_bytes(&list->first[i].text));
        json_close(out, '}');
    }
    json_close(out, ']');
}
