#include "cli/bulk/survey.h"

#include <stdlib.h>

#include "base/hash_table.h"
#include "base/text.h"
#include "cli/bulk/pages.h"
#include "cli/progress.h"
#include "cli/rows/records.h"

struct found_column {
    struct hash_entry entry; /* its key is the name */
    size_t index;
};

struct survey {
    struct arena *arena;
    struct item_writer *writer;
    struct hash_table found;
    struct pages pages;
    struct progress progress;
};

static struct text_column *find_column(struct survey *survey, bytes_t name, bool add)
{
    struct item_writer *writer = survey->writer;
    struct hash_entry *entry = hash_table_find(&survey->found, name);
    if (entry)
        return &writer->columns[CONTAINER_OF(entry, struct found_column, entry)->index];
    if (!add || writer->column_count > RECORD_FIELDS_MAX)
        return NULL;
    struct found_column *found = ARENA_NEW(survey->arena, struct found_column, 1);
    found->index = writer->column_count;
    name = arena_copy(survey->arena, name);
    hash_table_add(&survey->found, &found->entry, name);
    struct text_column *column = ARENA_PUSH(survey->arena, writer->columns, writer->column_count);
    *column = (struct text_column){name, spellings_for_name(SPELLINGS_ALL, name)};
    return column;
}

static void note_item(struct survey *survey, bytes_t attributes)
{
    bytes_t name;
    for (struct value value; value_next_entry(&attributes, &name, &value);) {
        struct text_column *column = find_column(survey, name, !survey->writer->chosen);
        if (column)
            column->spellings = spellings_for_value(column->spellings, name, value);
    }
}

static enum status note_pages(struct scope *scope, struct survey *survey, bool whole)
{
    uint64_t count = 0;
    do {
        TRY(pages_next(scope, &survey->pages));
        for (bytes_t items = buffer_bytes(&survey->pages.items), attributes;
             leb128_take_sized(&items, &attributes); count++)
            note_item(survey, attributes);
        if (survey->writer->column_count > RECORD_FIELDS_MAX)
            return fail(scope, ST_INVALID,
                        "the items have over %d different attributes; choose some with --columns, "
                        "or export JSON",
                        RECORD_FIELDS_MAX);
        progress_update(&survey->progress, count, target_fraction(survey->pages.target, count));
    } while (whole && survey->pages.next.size > 0);
    return ST_OK;
}

enum status survey_columns(struct remote *remote, struct target *target, const char *chosen,
                           bool whole, struct item_writer *writer)
{
    struct survey survey = {&remote->scope.arena, writer,
                            .progress = progress_start("Listing columns", "items")};
    writer->column_count = 0;
    for (bytes_t rest = bytes_of(chosen ? chosen : ""), name; bytes_cut(&rest, ',', &name);)
        find_column(&survey, name, true);
    for (size_t i = 0; i < writer->key_count; i++)
        find_column(&survey, target->key.attributes[i].name, true);
    size_t fixed = writer->column_count;
    enum status status = ST_OK;
    if (!chosen || !writer->untyped) {
        pages_open(&survey.pages, remote, target, BYTES(""));
        status = note_pages(&remote->scope, &survey, whole);
    }
    progress_clear(&survey.progress);
    hash_table_clear(&survey.found, NULL);
    qsort(writer->columns + fixed, writer->column_count - fixed, sizeof *writer->columns,
          bytes_order);
    return status;
}
