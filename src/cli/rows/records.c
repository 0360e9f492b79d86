#include "cli/rows/records.h"

#include <inttypes.h>

#include "cli/text.h"

#define STRAY_QUOTE "has a stray or unclosed quote; inside a quoted field, write a quote as \"\""

static void release(void *parser)
{
    csv_free(parser);
}

struct records *records_open(struct scope *scope, struct lines *lines)
{
    struct records *records = ARENA_NEW(&scope->arena, struct records, 1);
    records->scope = scope;
    records->lines = lines;
    records->fields = arena_alloc(&scope->arena, RECORD_FIELDS_MAX * sizeof(bytes_t));
    records->unquoted.arena = &scope->arena;
    csv_init(&records->parser, CSV_STRICT);
    csv_set_blk_size(&records->parser, 64 << 10);
    arena_on_free(&scope->arena, release, &records->parser);
    return records;
}

static inline void add_field(struct records *records, bytes_t field)
{
    if (records->count < RECORD_FIELDS_MAX)
        records->fields[records->count] = field;
    records->count++;
    records->filled += field.size > 0;
    records->size += field.size;
}

/* Cuts a line at its delimiters; false if a field is quoted. Most lines have none, and this is
 * several times faster than libcsv. */
static bool split_unquoted(struct records *records, bytes_t line)
{
    for (const char *at = line.data, *end = at + line.size;;) {
        const char *stop = memchr(at, records->delimiter, (size_t)(end - at));
        bytes_t field = bytes_trim((bytes_t){at, (size_t)((stop ? stop : end) - at)});
        if (field.size > 0 && field.data[0] == '"')
            return false;
        add_field(records, field);
        if (!stop)
            return true;
        at = stop + 1;
    }
}

static void on_field(void *data, size_t size, void *argument)
{
    struct records *records = argument;
    buffer_append(&records->unquoted, (bytes_t){data, size});
    add_field(records, (bytes_t){NULL, size});
}

static void on_record(int terminator, void *argument)
{
    (void)terminator;
    ((struct records *)argument)->complete = true;
}

static bool feed(struct records *records, bytes_t text)
{
    return csv_parse(&records->parser, text.data, text.size, on_field, on_record, records) ==
           text.size;
}

static enum status parse_quoted(struct records *records, struct line line)
{
    /* Forgets whatever a refused record left behind. */
    csv_fini(&records->parser, NULL, NULL, NULL);
    csv_set_delim(&records->parser, (unsigned char)records->delimiter);
    records->count = records->filled = records->size = records->unquoted.size = 0;
    for (size_t size = 0;; size += line.text.size + 1) {
        if (!line.text.data || size > LINE_SIZE_MAX)
            return fail(records->scope, ST_INVALID,
                        "line %" PRIu64 " opens a quote that is never closed", records->line);
        bool fed = feed(records, line.text);
        records->complete = false;
        if (!fed || !feed(records, line.end.size > 0 ? line.end : BYTES("\n")))
            return size == 0 ? lines_refuse(records->lines, STRAY_QUOTE)
                             : fail(records->scope, ST_INVALID, "line %" PRIu64 " " STRAY_QUOTE,
                                    records->line);
        if (records->complete)
            break;
        enum status status = lines_next(records->lines, &line);
        TRY(status == ST_MALFORMED ? ST_INVALID : status);
    }
    const char *at = buffer_bytes(&records->unquoted).data;
    for (size_t i = 0; i < records->count && i < RECORD_FIELDS_MAX; i++) {
        records->fields[i].data = at;
        at += records->fields[i].size;
    }
    return ST_OK;
}

enum status records_next(struct records *records)
{
    do {
        struct line line;
        TRY(lines_next(records->lines, &line));
        records->count = records->filled = records->size = 0;
        records->line = line.number;
        if (!line.text.data)
            return ST_OK;
        if (!split_unquoted(records, line.text))
            TRY(parse_quoted(records, line));
        if (records->count > RECORD_FIELDS_MAX)
            return fail(records->scope, ST_INVALID, "line %" PRIu64 " has more than %d fields",
                        records->line, RECORD_FIELDS_MAX);
    } while (records->filled == 0);
    return ST_OK;
}
