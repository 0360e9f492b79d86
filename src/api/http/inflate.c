#include "api/http/inflate.h"

#include <endian.h>
#include <libdeflate.h>

#include "api/http/message.h"
#include "base/text.h"

#define GZIP_MAGIC BYTES("\x1f\x8b")

enum {
    EXPECTED_RATIO = 8
};

typedef enum libdeflate_result decompress_function(struct libdeflate_decompressor *, const void *,
                                                   size_t, void *, size_t, size_t *);

static bool is_identity(bytes_t encoding)
{
    return encoding.size == 0 || bytes_equal_folded(encoding, BYTES("identity"));
}

size_t inflate_expected_size(bytes_t encoding, bytes_t body)
{
    if (is_identity(encoding))
        return 0;
    size_t size = body.size * EXPECTED_RATIO;
    uint32_t trailer;
    if (bytes_has_prefix(body, GZIP_MAGIC) && body.size > sizeof trailer) {
        memcpy(&trailer, body.data + body.size - sizeof trailer, sizeof trailer);
        size = le32toh(trailer);
    }
    return LEAST(size, HTTP_BODY_SIZE_MAX);
}

/* The library needs all the room at once, so each attempt offers several times more. */
static enum libdeflate_result decompress_growing(struct libdeflate_decompressor *decompressor,
                                                 decompress_function *decompress, bytes_t body,
                                                 size_t expected, struct buffer *plain)
{
    for (size_t room = expected + 1;; room *= EXPECTED_RATIO) {
        if (room > HTTP_BODY_SIZE_MAX)
            room = HTTP_BODY_SIZE_MAX;
        char *end = buffer_reserve(plain, room);
        enum libdeflate_result result =
            decompress(decompressor, body.data, body.size, end, room, &plain->size);
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE || room == HTTP_BODY_SIZE_MAX)
            return result;
    }
}

enum status inflate_body(struct scope *scope, bytes_t encoding, bytes_t body, bytes_t *out)
{
    *out = body;
    if (is_identity(encoding))
        return ST_OK;
    bool gzip = bytes_equal_folded(encoding, BYTES("gzip"));
    if (!gzip && !bytes_equal_folded(encoding, BYTES("deflate")))
        return fail(scope, ST_UNSUPPORTED, "Content-Encoding must be gzip or deflate, not %.*s",
                    BYTES_ARG(encoding));

    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return fail(scope, ST_BUSY, "There is no memory to inflate the request body");
    struct buffer plain = {.arena = &scope->arena};
    enum libdeflate_result result = decompress_growing(
        decompressor, gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress, body,
        inflate_expected_size(encoding, body), &plain);
    libdeflate_free_decompressor(decompressor);

    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return fail(scope, ST_INVALID, "The request body inflates to more than %d bytes",
                    HTTP_BODY_SIZE_MAX);
    if (result != LIBDEFLATE_SUCCESS)
        return fail(scope, ST_MALFORMED, "The request body is not valid %.*s data",
                    BYTES_ARG(encoding));
    *out = buffer_bytes(&plain);
    return ST_OK;
}
