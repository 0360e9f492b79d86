#include "cli/rows/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "item/utf8.h"

enum {
    READ_SIZE = 256 << 10,
    FAULT_SIZE_MAX = 256
};

struct lines {
    struct scope *scope;
    gzFile file;
    off_t file_size; /* 0 unless it is a regular file */
    char *data;
    size_t capacity, size, at;
    size_t start;     /* after any byte-order mark */
    size_t ascii_end; /* the bytes from `at` to here need no check */
    uint64_t number;
    char terminator;
    bool ended, streaming;
    char fault[FAULT_SIZE_MAX];
};

static void release(void *argument)
{
    struct lines *lines = argument;
    gzclose(lines->file);
    free(lines->data);
}

static enum status fill(struct lines *lines)
{
    if (lines->streaming) {
        memmove(lines->data, lines->data + lines->at, lines->size - lines->at);
        lines->size -= lines->at;
        lines->at = lines->ascii_end = 0;
    }
    if (lines->capacity - lines->size < READ_SIZE) {
        lines->capacity = 2 * lines->size + READ_SIZE;
        lines->data = must_realloc(lines->data, lines->capacity);
    }
    int size = gzread(lines->file, lines->data + lines->size, READ_SIZE), error;
    gzerror(lines->file, &error);
    if (error == Z_ERRNO)
        return fail(lines->scope, ST_INVALID, "%s", strerror(errno));
    if (error != Z_OK)
        return fail(lines->scope, ST_DAMAGED, "the gzip data is %s",
                    error == Z_BUF_ERROR ? "cut short" : "damaged");
    lines->size += (size_t)size;
    lines->ended = size < READ_SIZE;
    return ST_OK;
}

/* Old Macs end lines with a carriage return alone. A quoted heading may hold either end. */
static char find_terminator(bytes_t head)
{
    size_t at = 0;
    for (bool quoted = false;
         at < head.size && (quoted || (head.data[at] != '\r' && head.data[at] != '\n')); at++)
        quoted ^= head.data[at] == '"';
    while (at < head.size && head.data[at] == '\r')
        at++;
    return at < head.size && head.data[at] != '\n' ? '\r' : '\n';
}

enum status lines_open(struct scope *scope, const char *path, struct lines **out)
{
    bool piped = strcmp(path, "-") == 0;
    int descriptor = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    if (descriptor < 0 || fstat(descriptor, &about) != 0)
        return fail(scope, ST_NOT_FOUND, "%s", strerror(errno));
    struct lines *lines = *out = ARENA_NEW(&scope->arena, struct lines, 1);
    lines->scope = scope;
    lines->file = gzdopen(descriptor, "r");
    lines->file_size = !piped && S_ISREG(about.st_mode) ? about.st_size : 0;
    arena_on_free(&scope->arena, release, lines);
    gzbuffer(lines->file, READ_SIZE / 4);
    TRY(fill(lines));

    bytes_t head = {lines->data, lines->size};
    if (bytes_has_prefix(head, BYTES("\xff\xfe")) || bytes_has_prefix(head, BYTES("\xfe\xff")))
        return fail(scope, ST_MALFORMED,
                    "the text is UTF-16; save it as UTF-8, or pipe it through "
                    "`iconv -f UTF-16 -t UTF-8`");
    if (bytes_has_prefix(head, BYTES("PK\3\4")))
        return fail(scope, ST_MALFORMED, "this is a workbook or a zip archive; save it as CSV");
    lines->at = lines->start = bytes_has_prefix(head, BYTES("\xef\xbb\xbf")) ? 3 : 0;
    lines->terminator = find_terminator(head);
    return ST_OK;
}

enum status lines_refuse(struct lines *lines, const char *problem)
{
    snprintf(lines->fault, sizeof lines->fault, "line %" PRIu64 " %s", lines->number, problem);
    lines->scope->error = lines->fault;
    return ST_MALFORMED;
}

static enum status check_encoding(struct lines *lines, bytes_t text)
{
    size_t end = lines->at + text.size;
    if (end <= lines->ascii_end)
        return ST_OK;
    size_t at = lines->at;
    for (uint64_t word; at + sizeof word <= lines->size; at += sizeof word) {
        memcpy(&word, lines->data + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    lines->ascii_end = at;
    if (end <= at || utf8_valid((bytes_t){lines->data + at, end - at}))
        return ST_OK;
    return lines_refuse(lines, "is not UTF-8; save the file as UTF-8, or pipe it through "
                               "`iconv -f WINDOWS-1252 -t UTF-8` with its encoding");
}

enum status lines_next(struct lines *lines, struct line *out)
{
    const char *end;
    for (size_t searched = 0;;) {
        size_t left = lines->size - lines->at;
        end = memchr(lines->data + lines->at + searched, lines->terminator, left - searched);
        if (end || lines->ended)
            break;
        if (left > LINE_SIZE_MAX)
            return fail(lines->scope, ST_INVALID, "line %" PRIu64 " is longer than 16 MiB",
                        lines->number + 1);
        searched = left;
        TRY(fill(lines));
    }
    const char *start = lines->data + lines->at;
    bytes_t text = {start, end ? (size_t)(end - start) : lines->size - lines->at};
    if (!end && text.size == 0) {
        *out = (struct line){.number = lines->number};
        return ST_OK;
    }
    lines->number++;
    enum status status = check_encoding(lines, text);
    lines->at += text.size + (end != NULL);
    TRY(status);
    bytes_t whole = {start, text.size + (end != NULL)};
    while (text.size > 0 && text.data[text.size - 1] == '\r')
        text.size--;
    *out = (struct line){text, lines->number, bytes_skip(whole, text.size)};
    return ST_OK;
}

uint64_t lines_number(const struct lines *lines)
{
    return lines->number;
}

void lines_rewind(struct lines *lines)
{
    lines->at = lines->start;
    lines->number = lines->ascii_end = 0;
}

void lines_stream(struct lines *lines)
{
    lines->streaming = true;
}

size_t lines_kept(const struct lines *lines)
{
    return lines->at;
}

double lines_progress(const struct lines *lines)
{
    return lines->file_size ? (double)gzoffset(lines->file) / (double)lines->file_size : 0;
}
