#include "api/access/authenticate.h"

#include <openssl/crypto.h>
#include <time.h>

#include "base/base64.h"
#include "base/text.h"

#define MISSING "MissingAuthenticationTokenException"
#define INCOMPLETE "IncompleteSignatureException"
#define UNRECOGNIZED "UnrecognizedClientException"
#define INVALID "InvalidSignatureException"

#define BASIC_PREFIX BYTES("Basic ")

#define deny(scope, verdict, name, ...) \
    ((verdict)->error_name = (name), fail(scope, ST_DENIED, __VA_ARGS__))

enum {
    SKEW_MAX_MINUTES = 15,
    SKEW_MAX_S = SKEW_MAX_MINUTES * 60,
    SIGNED_HEADERS_MAX = 100,
    CANONICAL_USUAL_SIZE = 512
};

/* What the Authorization header says. */
struct claim {
    struct key *key;
    bytes_t key_id;
    bytes_t scope;
    bytes_t signed_headers;
    bytes_t signature;
};

static bool take_prefix(bytes_t *text, bytes_t prefix)
{
    if (!bytes_has_prefix(*text, prefix))
        return false;
    *text = bytes_skip(*text, prefix.size);
    return true;
}

static bool read_claim(bytes_t header, struct claim *out)
{
    *out = (struct claim){0};
    if (!take_prefix(&header, BYTES(SIGV4_ALGORITHM " ")))
        return false;
    for (bytes_t part; bytes_cut(&header, ',', &part);) {
        part = bytes_trim(part);
        if (take_prefix(&part, BYTES("Credential=")) && bytes_cut(&part, '/', &out->key_id))
            out->scope = part;
        else if (take_prefix(&part, BYTES("SignedHeaders=")))
            out->signed_headers = part;
        else if (take_prefix(&part, BYTES("Signature=")))
            out->signature = part;
    }
    return out->key_id.size && out->scope.size && out->signed_headers.size && out->signature.size;
}

static bool read_field(bytes_t timestamp, size_t start, size_t size, uint64_t max, int *out)
{
    uint64_t number;
    bool valid = bytes_to_number((bytes_t){timestamp.data + start, size}, max, &number);
    *out = (int)number;
    return valid;
}

static bool read_time(bytes_t text, time_t *out)
{
    /* Most requests carry the same second as the one before, and timegm takes a lock. */
    static _Thread_local char last_text[SIGV4_TIMESTAMP_SIZE];
    static _Thread_local time_t last_time;
    if (!bytes_equal(text, (bytes_t){last_text, sizeof last_text})) {
        struct tm utc = {0};
        if (text.size != SIGV4_TIMESTAMP_SIZE || text.data[8] != 'T' || text.data[15] != 'Z' ||
            !read_field(text, 0, 4, 9999, &utc.tm_year) ||
            !read_field(text, 4, 2, 12, &utc.tm_mon) || !read_field(text, 6, 2, 31, &utc.tm_mday) ||
            !read_field(text, 9, 2, 23, &utc.tm_hour) ||
            !read_field(text, 11, 2, 59, &utc.tm_min) || !read_field(text, 13, 2, 60, &utc.tm_sec))
            return false;
        utc.tm_year -= 1900;
        utc.tm_mon -= 1;
        last_time = timegm(&utc);
        memcpy(last_text, text.data, sizeof last_text);
    }
    *out = last_time;
    return true;
}

static const char *time_text(struct arena *arena, time_t time)
{
    char *text = arena_alloc(arena, SIGV4_TIMESTAMP_SIZE + 1);
    struct tm utc;
    strftime(text, SIGV4_TIMESTAMP_SIZE + 1, SIGV4_TIME_FORMAT, gmtime_r(&time, &utc));
    return text;
}

/* SDKs recognise these messages, and correct their clocks from the response's Date. */
static enum status check_time(struct scope *scope, bytes_t timestamp, time_t now,
                              struct verdict *out)
{
    time_t signed_at;
    if (!read_time(timestamp, &signed_at))
        return deny(scope, out, INCOMPLETE,
                    "Authorization header requires an 'X-Amz-Date' header, such as %s",
                    time_text(&scope->arena, now));
    if (signed_at < now - SKEW_MAX_S)
        return deny(scope, out, INVALID,
                    "Signature expired: %.*s is now earlier than %s (%s - %d min.)",
                    BYTES_ARG(timestamp), time_text(&scope->arena, now - SKEW_MAX_S),
                    time_text(&scope->arena, now), SKEW_MAX_MINUTES);
    if (signed_at > now + SKEW_MAX_S)
        return deny(scope, out, INVALID,
                    "Signature not yet current: %.*s is still later than %s (%s + %d min.)",
                    BYTES_ARG(timestamp), time_text(&scope->arena, now + SKEW_MAX_S),
                    time_text(&scope->arena, now), SKEW_MAX_MINUTES);
    return ST_OK;
}

static bool scope_suits(bytes_t scope, bytes_t timestamp)
{
    bytes_t date, region;
    return scope.size <= SIGV4_SCOPE_SIZE_MAX && bytes_cut(&scope, '/', &date) &&
           bytes_equal(date, (bytes_t){timestamp.data, SIGV4_DATE_SIZE}) &&
           bytes_cut(&scope, '/', &region) &&
           bytes_equal(scope, bytes_skip(BYTES(SIGV4_SCOPE_END), 1));
}

static enum status check_claim(struct scope *scope, struct keys *keys,
                               const struct signed_request *request, uint64_t now_s,
                               struct claim *claim, struct verdict *out)
{
    *out = (struct verdict){0};
    if (!request->authorization.data)
        return deny(scope, out, MISSING, "Request is missing Authentication Token");
    if (!read_claim(request->authorization, claim))
        return deny(scope, out, INCOMPLETE,
                    "Authorization header requires the algorithm " SIGV4_ALGORITHM
                    ", and the parameters 'Credential', 'SignedHeaders' and 'Signature'");
    TRY(check_time(scope, request->timestamp, (time_t)now_s, out));
    if (!scope_suits(claim->scope, request->timestamp))
        return deny(scope, out, INVALID, "Credential should be scoped to %.*s/REGION%s",
                    SIGV4_DATE_SIZE, request->timestamp.data, SIGV4_SCOPE_END);
    claim->key = keys_find(keys, claim->key_id);
    if (!claim->key)
        return deny(scope, out, UNRECOGNIZED,
                    "The security token included in the request is invalid.");
    return ST_OK;
}

enum status authenticate_headers(struct scope *scope, struct keys *keys,
                                 const struct signed_request *request, uint64_t now_s,
                                 struct verdict *out)
{
    struct claim claim;
    return check_claim(scope, keys, request, now_s, &claim, out);
}

static void append_path(struct buffer *out, bytes_t path)
{
    for (size_t i = 0; i < path.size; i++) {
        char c = path.data[i];
        if ((c >= '-' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '~')
            buffer_append_byte(out, c);
        else
            buffer_printf(out, "%%%02X", (unsigned char)c);
    }
}

/* Each run of blanks becomes one space. */
static void append_value(struct buffer *out, bytes_t value)
{
    value = bytes_trim(value);
    if (!memchr(value.data, ' ', value.size) && !memchr(value.data, '\t', value.size)) {
        buffer_append(out, value);
        return;
    }
    for (size_t i = 0; i < value.size; i++) {
        if (!is_blank(value.data[i]))
            buffer_append_byte(out, value.data[i]);
        else if (!is_blank(value.data[i - 1]))
            buffer_append_byte(out, ' ');
    }
}

static void append_header(struct buffer *out, const struct signed_request *request, bytes_t name)
{
    buffer_append(out, name);
    buffer_append_byte(out, ':');
    bool first = true;
    for (size_t i = 0; i < request->header_count; i++) {
        if (!bytes_equal_folded(request->headers[i].name, name))
            continue;
        if (!first)
            buffer_append_byte(out, ',');
        append_value(out, request->headers[i].value);
        first = false;
    }
    buffer_append_byte(out, '\n');
}

static enum status append_headers(struct scope *scope, const struct signed_request *request,
                                  bytes_t names, struct buffer *canonical, struct verdict *out)
{
    bool host = false, target = !bytes_equal(request->method, BYTES("POST"));
    size_t count = 0;
    for (bytes_t name; bytes_cut(&names, ';', &name);) {
        if (++count > SIGNED_HEADERS_MAX)
            return deny(scope, out, INCOMPLETE, "At most %d headers may be signed",
                        SIGNED_HEADERS_MAX);
        host |= bytes_equal(name, BYTES("host"));
        target |= bytes_equal(name, BYTES("x-amz-target"));
        append_header(canonical, request, name);
    }
    if (!host || !target)
        return deny(scope, out, INCOMPLETE,
                    "'%s' must be a 'SignedHeader' in the AWS Authorization",
                    host ? "X-Amz-Target" : "Host");
    return ST_OK;
}

enum status authenticate_signature(struct scope *scope, struct keys *keys,
                                   const struct signed_request *request, uint64_t now_s,
                                   struct verdict *out)
{
    struct claim claim;
    TRY(check_claim(scope, keys, request, now_s, &claim, out));

    struct buffer canonical = {.arena = &scope->arena};
    buffer_reserve(&canonical, CANONICAL_USUAL_SIZE);
    buffer_append(&canonical, request->method);
    buffer_append_byte(&canonical, '\n');
    append_path(&canonical, request->path);
    buffer_append(&canonical, BYTES("\n\n")); /* no query string has a meaning here */
    TRY(append_headers(scope, request, claim.signed_headers, &canonical, out));
    buffer_append_byte(&canonical, '\n');
    buffer_append(&canonical, claim.signed_headers);
    buffer_append_byte(&canonical, '\n');

    struct key *key = claim.key;
    if (!key->sigv4)
        key->sigv4 = sigv4_new(keys->arena, key->secret);
    char expected[SIGV4_HEX_SIZE];
    sigv4_sign(key->sigv4, request->timestamp, claim.scope, &canonical, request->body, expected);
    if (claim.signature.size != sizeof expected ||
        CRYPTO_memcmp(claim.signature.data, expected, sizeof expected) != 0)
        return deny(scope, out, INVALID,
                    "The request signature we calculated does not match the signature you "
                    "provided. Check your AWS Secret Access Key and signing method.");
    out->grant = &key->grant;
    return ST_OK;
}

bool authorization_is_basic(bytes_t authorization)
{
    return authorization.size > BASIC_PREFIX.size &&
           bytes_equal_folded((bytes_t){authorization.data, BASIC_PREFIX.size}, BASIC_PREFIX);
}

enum status authenticate_basic(struct scope *scope, const struct keys *keys, bytes_t authorization,
                               struct verdict *out)
{
    *out = (struct verdict){0};
    struct buffer pair = {.arena = &scope->arena};
    bool decoded = base64_decode(&pair, bytes_trim(bytes_skip(authorization, BASIC_PREFIX.size)));
    bytes_t id, secret = buffer_bytes(&pair);
    const struct key *key = decoded && bytes_cut(&secret, ':', &id) ? keys_find(keys, id) : NULL;
    if (!key || secret.size != key->secret.size ||
        CRYPTO_memcmp(secret.data, key->secret.data, secret.size) != 0)
        return deny(scope, out, UNRECOGNIZED, "The name and password are no key's id and secret");
    out->grant = &key->grant;
    return ST_OK;
}
