#include "cli/bench/request_signer.h"

#include <time.h>

#include "api/access/sigv4.h"

#define HEADERS_BEFORE_TOKEN "content-type;host;x-amz-date;"

enum {
    REGION_SIZE_MAX = 64
};

struct request_signer {
    struct arena *arena;
    struct credentials credentials;
    struct sigv4 *sigv4;
    time_t second;
    char timestamp[SIGV4_TIMESTAMP_SIZE + 1];
    bytes_t credential_scope;
    bytes_t authorization; /* the header, up to the signature */
    bytes_t signed_headers;
    struct buffer text; /* being hashed */
};

struct request_signer *request_signer_new(struct arena *arena, struct credentials credentials)
{
    struct request_signer *signer = ARENA_NEW(arena, struct request_signer, 1);
    signer->arena = signer->text.arena = arena;
    signer->credentials = credentials;
    signer->signed_headers = credentials.token
                                 ? BYTES(HEADERS_BEFORE_TOKEN "x-amz-security-token;x-amz-target")
                                 : BYTES(HEADERS_BEFORE_TOKEN "x-amz-target");
    signer->sigv4 = sigv4_new(arena, bytes_of(credentials.secret));
    return signer;
}

static void start_day(struct request_signer *signer)
{
    const struct credentials *credentials = &signer->credentials;
    signer->credential_scope =
        bytes_of(arena_printf(signer->arena, "%.*s/%.*s" SIGV4_SCOPE_END, SIGV4_DATE_SIZE,
                              signer->timestamp, REGION_SIZE_MAX, credentials->region));
    signer->authorization = bytes_of(arena_printf(
        signer->arena,
        "authorization: " SIGV4_ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=",
        credentials->key_id, signer->credential_scope.data, signer->signed_headers.data));
}

static void follow_clock(struct request_signer *signer)
{
    time_t now = time(NULL);
    if (now == signer->second)
        return;
    signer->second = now;
    struct tm utc;
    strftime(signer->timestamp, sizeof signer->timestamp, SIGV4_TIME_FORMAT, gmtime_r(&now, &utc));
    if (!bytes_has_prefix(signer->credential_scope, (bytes_t){signer->timestamp, SIGV4_DATE_SIZE}))
        start_day(signer);
}

static void append_line(struct buffer *out, bytes_t start, bytes_t rest, bytes_t line_end)
{
    buffer_append(out, start);
    buffer_append(out, rest);
    buffer_append(out, line_end);
}

/* The canonical request and the real one differ only in their line ends. */
static void append_signed_headers(struct request_signer *signer, const struct endpoint *endpoint,
                                  const char *action, bytes_t line_end, struct buffer *out)
{
    append_line(out, BYTES("content-type:"), BYTES(CLIENT_CONTENT_TYPE), line_end);
    append_line(out, BYTES("host:"), bytes_of(endpoint->authority), line_end);
    append_line(out, BYTES("x-amz-date:"), (bytes_t){signer->timestamp, SIGV4_TIMESTAMP_SIZE},
                line_end);
    if (signer->credentials.token)
        append_line(out, BYTES("x-amz-security-token:"), bytes_of(signer->credentials.token),
                    line_end);
    append_line(out,
                strchr(action, '.') ? BYTES("x-amz-target:")
                                    : BYTES("x-amz-target:DynamoDB_20120810."),
                bytes_of(action), line_end);
}

static void sign(struct request_signer *signer, const struct endpoint *endpoint, const char *action,
                 bytes_t body, char signature[SIGV4_HEX_SIZE])
{
    const bytes_t newline = BYTES("\n");
    struct buffer *text = &signer->text;
    text->size = 0;
    buffer_append(text, BYTES("POST\n/\n\n"));
    append_signed_headers(signer, endpoint, action, newline, text);
    append_line(text, newline, signer->signed_headers, newline);
    sigv4_sign(signer->sigv4, (bytes_t){signer->timestamp, SIGV4_TIMESTAMP_SIZE},
               signer->credential_scope, text, body, signature);
}

void request_signer_write(struct request_signer *signer, const struct endpoint *endpoint,
                          const char *action, bytes_t body, struct buffer *out)
{
    follow_clock(signer);
    char signature[SIGV4_HEX_SIZE];
    sign(signer, endpoint, action, body, signature);

    char digits[DECIMAL_DIGITS_MAX];
    buffer_append(out, BYTES("POST / HTTP/1.1\r\n"));
    append_signed_headers(signer, endpoint, action, BYTES("\r\n"), out);
    buffer_append(out, signer->authorization);
    buffer_append(out, (bytes_t){signature, sizeof signature});
    append_line(out, BYTES("\r\ncontent-length: "), bytes_of_number(body.size, digits),
                BYTES("\r\n\r\n"));
    buffer_append(out, body);
}
