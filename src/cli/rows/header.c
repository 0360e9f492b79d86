/* header.c - finds a file's delimiter and its header by trying each delimiter on the first records.
 */
#include "cli/rows/records.h"

#include "cli/rows/spelling.h"
#include "cli/text.h"

enum {
    TRIAL_RECORDS = 64,
    TRIAL_SIZE_MAX = 4 << 20
};

struct shape {
    uint64_t line;
    size_t count, filled;
    bool names_wanted;
    bool like_data; /* a field starts with a digit */
};

struct trial {
    char delimiter;
    struct shape shapes[TRIAL_RECORDS];
    size_t count;
    size_t header;
    size_t votes; /* records that are as wide as the header */
};

static struct shape shape_of(const struct records *records, bytes_t wanted)
{
    struct shape shape = {records->line, records->count, records->filled, false, false};
    for (size_t i = 0; i < records->count; i++) {
        bytes_t field = text_unguarded(records->fields[i]);
        spelling_take(&field);
        shape.names_wanted |= text_names_match(field, wanted);
        shape.like_data |= field.size > 0 && text_is_digit(field.data[0]);
    }
    return shape;
}

static size_t count_as_wide(const struct trial *trial, size_t width)
{
    size_t votes = 0;
    for (size_t i = 0; i < trial->count; i++)
        votes += trial->shapes[i].count == width;
    return votes;
}

static size_t usual_width(const struct trial *trial)
{
    size_t width = 0, most = 0;
    for (size_t i = 0; i < trial->count; i++) {
        size_t votes = count_as_wide(trial, trial->shapes[i].count);
        if (votes > most || (votes == most && trial->shapes[i].count > width)) {
            most = votes;
            width = trial->shapes[i].count;
        }
    }
    return width;
}

/* A title is narrower than the table, or is padded with empty fields. So the header is the first
 * record that is neither, unless an earlier one has the wanted name. */
static size_t pick_header(const struct trial *trial)
{
    size_t width = usual_width(trial), full = 0;
    while (full < trial->count &&
           (trial->shapes[full].count < width || 2 * trial->shapes[full].filled <= width))
        full++;
    /* Above a table of one or two columns, a title can be as wide as the header. */
    size_t end = full + (width <= 2 ? 4 : 1), header = full < trial->count ? full : 0;
    for (size_t i = 0; i < end && i < trial->count; i++) {
        const struct shape *shape = &trial->shapes[i], *best = &trial->shapes[header];
        if (shape->names_wanted && (i <= full || !shape->like_data) &&
            (!best->names_wanted || shape->filled > best->filled))
            header = i;
    }
    return header;
}

static void run_trial(struct records *records, bytes_t wanted, struct trial *trial)
{
    lines_rewind(records->lines);
    records->delimiter = trial->delimiter;
    /* The wrong delimiter can make quotes look broken. A real fault is met again later. */
    while (trial->count < TRIAL_RECORDS && lines_kept(records->lines) < TRIAL_SIZE_MAX &&
           records_next(records) == ST_OK && records->count > 0)
        trial->shapes[trial->count++] = shape_of(records, wanted);
    trial->header = pick_header(trial);
    trial->votes = count_as_wide(trial, trial->shapes[trial->header].count);
}

static bool better(const struct trial *a, const struct trial *b)
{
    const struct shape *x = &a->shapes[a->header], *y = &b->shapes[b->header];
    if (x->names_wanted != y->names_wanted)
        return x->names_wanted;
    if ((x->count > 1) != (y->count > 1))
        return x->count > 1;
    return x->count > 1 && (a->votes != b->votes ? a->votes > b->votes : x->count > y->count);
}

enum status records_find_header(struct records *records, bytes_t wanted)
{
    const char given[] = {records->delimiter, 0};
    const char *delimiters = *given ? given : ",\t;|";
    struct trial best = {.delimiter = *delimiters};
    run_trial(records, wanted, &best);
    while (*++delimiters) {
        struct trial trial = {.delimiter = *delimiters};
        run_trial(records, wanted, &trial);
        if (better(&trial, &best))
            best = trial;
    }
    lines_rewind(records->lines);
    records->delimiter = best.delimiter;
    do
        TRY(records_next(records));
    while (records->count > 0 && records->line < best.shapes[best.header].line);
    return records->count > 0 ? ST_OK : fail(records->scope, ST_MALFORMED, "there are no rows");
}
