#include "cli/bench/reply_reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define LINE_END BYTES("\r\n")
#define BLANK_LINE BYTES("\r\n\r\n")

/* Moves `rest` past the first `separator`, and gives what came before it. */
static bool take_until(bytes_t *rest, bytes_t separator, bytes_t *taken)
{
    const char *found = memmem(rest->data, rest->size, separator.data, separator.size);
    if (!found)
        return false;
    *taken = (bytes_t){rest->data, (size_t)(found - rest->data)};
    *rest = bytes_skip(*rest, taken->size + separator.size);
    return true;
}

static bool is_word(bytes_t text, bytes_t word)
{
    return text.size == word.size && strncasecmp(text.data, word.data, word.size) == 0;
}

static bytes_t trimmed(bytes_t text)
{
    while (text.size && isspace((unsigned char)text.data[0]))
        text = bytes_skip(text, 1);
    while (text.size && isspace((unsigned char)text.data[text.size - 1]))
        text.size--;
    return text;
}

static bool read_header(struct reply_reader *reader, bytes_t line)
{
    bytes_t name;
    if (!take_until(&line, BYTES(":"), &name))
        return false;
    if (is_word(name, BYTES("content-length"))) {
        reader->framing = FRAMED_BY_LENGTH;
        return bytes_to_number(trimmed(line), UINT32_MAX, &reader->body_size);
    }
    if (is_word(name, BYTES("transfer-encoding"))) {
        reader->framing = FRAMED_BY_CHUNKS;
        reader->body_size = 0;
        return is_word(trimmed(line), BYTES("chunked"));
    }
    if (is_word(name, BYTES("connection")))
        reader->closes = is_word(trimmed(line), BYTES("close"));
    return true;
}

static bool read_head(struct reply_reader *reader, bytes_t head)
{
    bytes_t version, line;
    uint64_t status;
    if (!take_until(&head, BYTES(" "), &version) || !bytes_has_prefix(version, BYTES("HTTP/1.")) ||
        !take_until(&head, BYTES("\n"), &line) || line.size < 3 ||
        !bytes_to_number((bytes_t){line.data, 3}, 999, &status))
        return false;
    reader->status = (long)status;
    reader->closes = bytes_equal(version, BYTES("HTTP/1.0"));
    while (take_until(&head, BYTES("\n"), &line)) {
        if (!read_header(reader, line))
            return false;
    }
    reader->closes |= reader->framing == FRAMED_BY_CLOSE;
    return true;
}

static enum reply_progress join_chunks(struct reply_reader *reader, struct buffer *input)
{
    for (;;) {
        bytes_t chunk = bytes_skip(buffer_bytes(input), reader->next_chunk), rest = chunk, line;
        if (!take_until(&rest, LINE_END, &line))
            return REPLY_PARTIAL;
        if (!isxdigit((unsigned char)*line.data))
            return REPLY_MALFORMED;
        size_t size = strtoul(line.data, NULL, 16);
        if (size == 0)
            return take_until(&chunk, BLANK_LINE, &line) ? REPLY_WHOLE : REPLY_PARTIAL;
        if (size > rest.size || rest.size - size < LINE_END.size)
            return REPLY_PARTIAL;
        memmove(input->data + reader->head_size + reader->body_size, rest.data, size);
        reader->body_size += size;
        reader->next_chunk = (size_t)(rest.data - input->data) + size + LINE_END.size;
    }
}

static enum reply_progress read_body(struct reply_reader *reader, struct buffer *input, bool ended)
{
    size_t arrived = input->size - reader->head_size;
    if (reader->framing == FRAMED_BY_CHUNKS)
        return join_chunks(reader, input);
    if (reader->framing == FRAMED_BY_CLOSE) {
        reader->body_size = arrived;
        return ended ? REPLY_WHOLE : REPLY_PARTIAL;
    }
    if (arrived > reader->body_size)
        return REPLY_MALFORMED;
    return arrived == reader->body_size ? REPLY_WHOLE : REPLY_PARTIAL;
}

enum reply_progress reply_reader_advance(struct reply_reader *reader, struct buffer *input,
                                         bool ended)
{
    if (!reader->head_size) {
        bytes_t rest = buffer_bytes(input), head;
        if (!take_until(&rest, BLANK_LINE, &head))
            return REPLY_PARTIAL;
        if (!read_head(reader, (bytes_t){head.data, head.size + LINE_END.size}))
            return REPLY_MALFORMED;
        reader->head_size = reader->next_chunk = input->size - rest.size;
    }
    enum reply_progress progress = read_body(reader, input, ended);
    reader->body = (bytes_t){input->data + reader->head_size, reader->body_size};
    return progress;
}
