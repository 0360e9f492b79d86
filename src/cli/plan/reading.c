#include "cli/plan/reading.h"

#include <inttypes.h>
#include <math.h>

#include "cli/progress.h"
#include "cli/rows/key_columns.h"
#include "cli/text.h"

enum {
    CANDIDATES_MAX = COUNT_OF(((struct command_list *)0)->values),
    PARTITION_KEY_MAX = 2048,
    SORT_KEY_MAX = 1024,
    PROGRESS_ROWS = 1 << 14
};

struct pass {
    const struct question *question;
    struct arena *arena; /* of the result */
    struct reading *reading;
    struct files files;
    struct progress progress;
    bool opened;
    /* Key columns whose first rows looked like numbers, but that an earlier pass found are not. */
    bool is_text[CANDIDATES_MAX][KEY_ATTRIBUTES_MAX];

    struct column *keys[CANDIDATES_MAX][KEY_ATTRIBUTES_MAX];
    struct column *requests, *size, *time;
};

static enum status find_column(struct rows *rows, const char *name, struct column **out)
{
    *out = NULL;
    return name ? rows_column(rows, bytes_of(name), out) : ST_OK;
}

/* Without --time: a sort key that holds dates, or else any column that does. */
static enum status choose_time(struct pass *pass)
{
    const struct key_schema *key = &pass->reading->studies->key;
    struct column *time = NULL;
    TRY(find_column(pass->files.rows, pass->question->time, &time));
    for (size_t i = key->partition_count; !time && i < key->count; i++)
        time = pass->keys[0][i]->has_dates ? pass->keys[0][i] : NULL;
    pass->reading->timed = time != NULL;
    if (!time)
        TRY(rows_date_column(pass->files.rows, &time));
    /* A column that nobody asked for is not worth refusing the file over. */
    if (time && (pass->reading->timed || !time->date_doubt))
        pass->reading->time_column = arena_copy(pass->arena, time->name);
    return ST_OK;
}

static enum status bind_columns(struct pass *pass)
{
    const struct question *question = pass->question;
    struct reading *reading = pass->reading;
    struct rows *rows = pass->files.rows;
    for (size_t i = 0; i < reading->study_count && !pass->opened; i++) {
        struct key_schema *key = &reading->studies[i].key;
        TRY(key_columns_schema(pass->files.scope, pass->arena, rows, question->keys.values[i],
                               question->sort, key));
        for (size_t part = 0; part < key->count; part++)
            key->attributes[part].type =
                pass->is_text[i][part] ? VALUE_S : key->attributes[part].type;
        study_open(&reading->studies[i], pass->arena, question);
    }
    for (size_t i = 0; i < reading->study_count; i++) {
        TRY(key_columns_bind(rows, &reading->studies[i].key, pass->keys[i]));
        reading->studies[i].key_has_dates |= pass->keys[i][0]->has_dates;
    }
    if (!pass->opened)
        TRY(choose_time(pass));
    pass->opened = true;
    TRY(find_column(rows, reading->time_column.data, &pass->time));
    TRY(find_column(rows, question->requests, &pass->requests));
    return find_column(rows, question->size, &pass->size);
}

static enum status read_weight(struct pass *pass, const struct column *column, struct row row,
                               double *out)
{
    if (!column)
        return ST_OK;
    TRY(rows_number(pass->files.rows, column, out));
    if (*out < 0)
        return fail(pass->files.scope, ST_INVALID, "line %" PRIu64 ": \"%s\" is negative", row.line,
                    text_printable(pass->arena, column->name));
    *out = isnan(*out) ? 0 : *out;
    return ST_OK;
}

static enum status read_facts(struct pass *pass, struct row row, struct row_facts *out)
{
    *out = (struct row_facts){NAN, (double)row.size, 1};
    enum status status =
        pass->time ? rows_time(pass->files.rows, pass->time, pass->question->time, &out->time)
                   : ST_OK;
    if (pass->reading->timed)
        TRY(status);
    TRY(read_weight(pass, pass->size, row, &out->bytes));
    return read_weight(pass, pass->requests, row, &out->requests);
}

static void skip(struct pass *pass, struct study *study, struct row row, bytes_t column,
                 const char *problem)
{
    if (study->skipped++ > 0)
        return;
    const char *file =
        pass->files.count > 1
            ? arena_printf(
                  pass->arena, "%s, ",
                  text_printable(pass->arena, bytes_of(basename(files_name(&pass->files)))))
            : "";
    study->first_skipped = arena_printf(pass->arena, "%sline %" PRIu64 ": \"%s\" %s", file,
                                        row.line, text_printable(pass->arena, column), problem);
}

static enum status read_key(struct pass *pass, size_t candidate, struct row row,
                            struct row_facts facts)
{
    struct study *study = &pass->reading->studies[candidate];
    struct value values[KEY_ATTRIBUTES_MAX];
    size_t room = PARTITION_KEY_MAX;
    for (size_t i = 0; i < study->key.count; i++) {
        const struct column *column = pass->keys[candidate][i];
        enum status status = rows_value(pass->files.rows, column, &values[i]);
        pass->is_text[candidate][i] |= status == ST_CONFLICT;
        TRY(status);
        room = i == study->key.partition_count ? SORT_KEY_MAX : room;
        if (values[i].type == VALUE_NONE || values[i].payload.size > room) {
            skip(pass, study, row, column->name,
                 values[i].type == VALUE_NONE ? "is empty" : "is too long for a key");
            return ST_OK;
        }
        room -= values[i].payload.size;
    }
    study_add(study, values, facts);
    return ST_OK;
}

static enum status read_file(struct pass *pass)
{
    struct reading *reading = pass->reading;
    TRY(bind_columns(pass));
    TRY(rows_start(pass->files.rows));
    for (struct row row;;) {
        TRY(rows_next(pass->files.rows, &row));
        if (row.line == 0)
            return ST_OK;
        struct row_facts facts;
        TRY(read_facts(pass, row, &facts));
        for (size_t i = 0; i < reading->study_count; i++)
            TRY(read_key(pass, i, row, facts));
        if (++reading->rows % PROGRESS_ROWS == 0)
            progress_update(&pass->progress, reading->rows, files_progress(&pass->files));
    }
}

static enum status read_files(struct pass *pass)
{
    size_t count = pass->question->keys.count;
    arena_free(pass->arena);
    *pass->reading =
        (struct reading){ARENA_NEW(pass->arena, struct study, count), .study_count = count};
    pass->opened = false;
    pass->files.opened = 0;
    pass->progress = progress_start("Reading", "rows");
    for (;;) {
        TRY(files_next(&pass->files));
        if (!pass->files.rows)
            return ST_OK;
        TRY(read_file(pass));
    }
}

enum status reading_take(struct scope *scope, const struct question *question, struct files files,
                         struct reading *out)
{
    struct pass pass = {question, arena_child(&scope->arena), out, .files = files};
    enum status status;
    do
        status = read_files(&pass);
    while (status == ST_CONFLICT && pass.files.repeatable);
    progress_clear(&pass.progress);
    if (status == ST_CONFLICT)
        scope_explain(pass.files.scope, "%s; put :S after its name to read it as text",
                      pass.files.scope->error);
    TRY(files_blame(scope, &pass.files, status));
    if (out->rows == 0)
        return fail(scope, ST_INVALID, "%s: there are no rows", files_name(&pass.files));
    for (struct study *study = out->studies; study < out->studies + out->study_count; study++) {
        if (study->skipped == out->rows)
            return fail(scope, ST_INVALID, "%s: no row has a usable key; %s",
                        files_name(&pass.files), study->first_skipped);
        study_finish(study, pass.arena, out->timed);
    }
    return ST_OK;
}
