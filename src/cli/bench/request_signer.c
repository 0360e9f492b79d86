#include "cli/bench/request_signer.h"

#include <assert.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <time.h>

#define ALGORITHM "AWS4-HMAC-SHA256"
#define HEADERS_BEFORE_TOKEN "content-type;host;x-amz-date;"

enum {
    DATE_BYTES = sizeof "20060102" - 1,
    TIMESTAMP_BYTES = sizeof "20060102T150405Z" - 1
};

struct request_signer {
    struct arena *arena;
    struct credentials credentials;
    EVP_MD *sha256;
    EVP_MD_CTX *digest;
    EVP_MAC_CTX *mac; /* keyed for the timestamp's day */
    time_t second;
    char timestamp[TIMESTAMP_BYTES + 1];
    bytes_t credential_scope;
    bytes_t authorization; /* the header, up to the signature */
    bytes_t signed_headers;
    struct buffer text; /* being hashed */
};

static void free_signer(void *argument)
{
    struct request_signer *signer = argument;
    EVP_MAC_CTX_free(signer->mac);
    EVP_MD_CTX_free(signer->digest);
    EVP_MD_free(signer->sha256);
}

struct request_signer *request_signer_new(struct arena *arena, struct credentials credentials)
{
    struct request_signer *signer = ARENA_NEW(arena, struct request_signer, 1);
    signer->arena = signer->text.arena = arena;
    signer->credentials = credentials;
    signer->signed_headers = credentials.token
                                 ? BYTES(HEADERS_BEFORE_TOKEN "x-amz-security-token;x-amz-target")
                                 : BYTES(HEADERS_BEFORE_TOKEN "x-amz-target");
    signer->sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
    signer->digest = EVP_MD_CTX_new();
    EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
    assert(signer->sha256 && signer->digest && hmac);
    signer->mac = EVP_MAC_CTX_new(hmac);
    EVP_MAC_free(hmac);
    EVP_MAC_CTX_set_params(signer->mac, (OSSL_PARAM[]){OSSL_PARAM_construct_utf8_string(
                                                           OSSL_MAC_PARAM_DIGEST, "SHA256", 0),
                                                       OSSL_PARAM_END});
    arena_on_free(arena, free_signer, signer);
    return signer;
}

static void set_key(struct request_signer *signer, const void *key, size_t size)
{
    EVP_MAC_init(signer->mac, key, size, NULL);
}

static void authenticate(struct request_signer *signer, bytes_t text,
                         uint8_t out[SHA256_DIGEST_LENGTH])
{
    size_t size;
    EVP_MAC_init(signer->mac, NULL, 0, NULL);
    EVP_MAC_update(signer->mac, (const uint8_t *)text.data, text.size);
    EVP_MAC_final(signer->mac, out, &size, SHA256_DIGEST_LENGTH);
}

static void start_day(struct request_signer *signer)
{
    const struct credentials *credentials = &signer->credentials;
    const char *secret = arena_printf(signer->arena, "AWS4%s", credentials->secret);
    set_key(signer, secret, strlen(secret));
    const char *date = arena_printf(signer->arena, "%.*s", DATE_BYTES, signer->timestamp);
    const char *steps[] = {date, credentials->region, "dynamodb", "aws4_request"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        uint8_t key[SHA256_DIGEST_LENGTH];
        authenticate(signer, bytes_of(steps[i]), key);
        set_key(signer, key, sizeof key);
    }
    signer->credential_scope = bytes_of(
        arena_printf(signer->arena, "%s/%s/%s/%s", steps[0], steps[1], steps[2], steps[3]));
    signer->authorization = bytes_of(arena_printf(
        signer->arena,
        "authorization: " ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=",
        credentials->key_id, signer->credential_scope.data, signer->signed_headers.data));
}

static void follow_clock(struct request_signer *signer)
{
    time_t now = time(NULL);
    if (now == signer->second)
        return;
    signer->second = now;
    struct tm utc;
    strftime(signer->timestamp, sizeof signer->timestamp, "%Y%m%dT%H%M%SZ", gmtime_r(&now, &utc));
    if (!bytes_has_prefix(signer->credential_scope, (bytes_t){signer->timestamp, DATE_BYTES}))
        start_day(signer);
}

static void append_hex(struct buffer *out, const uint8_t digest[SHA256_DIGEST_LENGTH])
{
    static const char digits[] = "0123456789abcdef";
    char *at = buffer_reserve(out, 2 * SHA256_DIGEST_LENGTH);
    for (size_t i = 0; i < SHA256_DIGEST_LENGTH; i++) {
        *at++ = digits[digest[i] >> 4];
        *at++ = digits[digest[i] & 15];
    }
    out->size += 2 * SHA256_DIGEST_LENGTH;
}

static void hash(struct request_signer *signer, bytes_t text, uint8_t out[SHA256_DIGEST_LENGTH])
{
    EVP_DigestInit_ex2(signer->digest, signer->sha256, NULL);
    EVP_DigestUpdate(signer->digest, text.data, text.size);
    EVP_DigestFinal_ex(signer->digest, out, NULL);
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
    append_line(out, BYTES("x-amz-date:"), (bytes_t){signer->timestamp, TIMESTAMP_BYTES}, line_end);
    if (signer->credentials.token)
        append_line(out, BYTES("x-amz-security-token:"), bytes_of(signer->credentials.token),
                    line_end);
    append_line(out, BYTES("x-amz-target:DynamoDB_20120810."), bytes_of(action), line_end);
}

static void sign(struct request_signer *signer, const struct endpoint *endpoint, const char *action,
                 bytes_t body, uint8_t digest[SHA256_DIGEST_LENGTH])
{
    const bytes_t newline = BYTES("\n");
    struct buffer *text = &signer->text;
    text->size = 0;
    buffer_append(text, BYTES("POST\n/\n\n"));
    append_signed_headers(signer, endpoint, action, newline, text);
    append_line(text, newline, signer->signed_headers, newline);
    hash(signer, body, digest);
    append_hex(text, digest);
    hash(signer, buffer_bytes(text), digest);

    text->size = 0;
    append_line(text, BYTES(ALGORITHM "\n"), (bytes_t){signer->timestamp, TIMESTAMP_BYTES},
                newline);
    buffer_append(text, signer->credential_scope);
    buffer_append(text, newline);
    append_hex(text, digest);
    authenticate(signer, buffer_bytes(text), digest);
}

void request_signer_write(struct request_signer *signer, const struct endpoint *endpoint,
                          const char *action, bytes_t body, struct buffer *out)
{
    follow_clock(signer);
    uint8_t signature[SHA256_DIGEST_LENGTH];
    sign(signer, endpoint, action, body, signature);

    char digits[DECIMAL_DIGITS_MAX];
    buffer_append(out, BYTES("POST / HTTP/1.1\r\n"));
    append_signed_headers(signer, endpoint, action, BYTES("\r\n"), out);
    buffer_append(out, signer->authorization);
    append_hex(out, signature);
    append_line(out, BYTES("\r\ncontent-length: "), bytes_of_number(body.size, digits),
                BYTES("\r\n\r\n"));
    buffer_append(out, body);
}
