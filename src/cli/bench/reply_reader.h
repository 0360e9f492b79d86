/* reply_reader.h - finds one HTTP/1.1 response in bytes as they arrive. */
#pragma once

#include "base/buffer.h"

enum reply_progress {
    REPLY_PARTIAL,
    REPLY_WHOLE,
    REPLY_MALFORMED
};

/* Zeroed before each response. */
struct reply_reader {
    long status;
    bool closes; /* the server will not take another request */
    bytes_t body;

    enum {
        FRAMED_BY_CLOSE,
        FRAMED_BY_LENGTH,
        FRAMED_BY_CHUNKS
    } framing;
    size_t head_size; /* 0 until the head is read */
    uint64_t body_size;
    size_t next_chunk; /* where it starts in the input */
};

/* `input` holds all that has come so far, and `ended` says that no more will. Chunks are joined in
 * place, and the body points into `input`. */
enum reply_progress reply_reader_advance(struct reply_reader *reader, struct buffer *input,
                                         bool ended);
