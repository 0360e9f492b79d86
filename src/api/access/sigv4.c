#include "api/access/sigv4.h"

#include <assert.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "base/text.h"

struct sigv4 {
    bytes_t first_key;
    EVP_MD *sha256;
    EVP_MD_CTX *digest;
    EVP_MAC_CTX *mac; /* keyed for the scope */
    char scope[SIGV4_SCOPE_SIZE_MAX];
    size_t scope_size;
};

static void free_contexts(void *argument)
{
    struct sigv4 *sigv4 = argument;
    EVP_MAC_CTX_free(sigv4->mac);
    EVP_MD_CTX_free(sigv4->digest);
    EVP_MD_free(sigv4->sha256);
}

struct sigv4 *sigv4_new(struct arena *arena, bytes_t secret)
{
    struct sigv4 *sigv4 = ARENA_NEW(arena, struct sigv4, 1);
    sigv4->first_key = bytes_of(arena_printf(arena, "AWS4%.*s", BYTES_ARG(secret)));
    sigv4->sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
    sigv4->digest = EVP_MD_CTX_new();
    EVP_MAC *hmac = EVP_MAC_fetch(NULL, "HMAC", NULL);
    assert(sigv4->sha256 && sigv4->digest && hmac);
    sigv4->mac = EVP_MAC_CTX_new(hmac);
    EVP_MAC_free(hmac);
    OSSL_PARAM parameters[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 0),
                               OSSL_PARAM_END};
    bool ready = sigv4->mac && EVP_MAC_CTX_set_params(sigv4->mac, parameters);
    assert(ready);
    arena_on_free(arena, free_contexts, sigv4);
    return sigv4;
}

static void set_key(struct sigv4 *sigv4, const void *key, size_t size)
{
    bool done = EVP_MAC_init(sigv4->mac, key, size, NULL);
    assert(done);
}

static void authenticate(struct sigv4 *sigv4, bytes_t text, uint8_t out[SHA256_DIGEST_LENGTH])
{
    size_t size;
    bool done = EVP_MAC_init(sigv4->mac, NULL, 0, NULL) &&
                EVP_MAC_update(sigv4->mac, (const uint8_t *)text.data, text.size) &&
                EVP_MAC_final(sigv4->mac, out, &size, SHA256_DIGEST_LENGTH);
    assert(done);
}

static void hash(struct sigv4 *sigv4, bytes_t text, uint8_t out[SHA256_DIGEST_LENGTH])
{
    bool done = EVP_DigestInit_ex2(sigv4->digest, sigv4->sha256, NULL) &&
                EVP_DigestUpdate(sigv4->digest, text.data, text.size) &&
                EVP_DigestFinal_ex(sigv4->digest, out, NULL);
    assert(done);
}

static void derive_key(struct sigv4 *sigv4, bytes_t scope)
{
    assert(scope.size <= sizeof sigv4->scope);
    memcpy(sigv4->scope, scope.data, scope.size);
    sigv4->scope_size = scope.size;
    set_key(sigv4, sigv4->first_key.data, sigv4->first_key.size);
    for (bytes_t step; bytes_cut(&scope, '/', &step);) {
        uint8_t key[SHA256_DIGEST_LENGTH];
        authenticate(sigv4, step, key);
        set_key(sigv4, key, sizeof key);
    }
}

static void write_hex(const uint8_t digest[SHA256_DIGEST_LENGTH], char *out)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < SHA256_DIGEST_LENGTH; i++) {
        *out++ = digits[digest[i] >> 4];
        *out++ = digits[digest[i] & 15];
    }
}

static void append_hex(struct buffer *out, const uint8_t digest[SHA256_DIGEST_LENGTH])
{
    write_hex(digest, buffer_reserve(out, SIGV4_HEX_SIZE));
    out->size += SIGV4_HEX_SIZE;
}

void sigv4_sign(struct sigv4 *sigv4, bytes_t timestamp, bytes_t scope, struct buffer *canonical,
                bytes_t body, char signature[SIGV4_HEX_SIZE])
{
    if (!bytes_equal(scope, (bytes_t){sigv4->scope, sigv4->scope_size}))
        derive_key(sigv4, scope);
    uint8_t digest[SHA256_DIGEST_LENGTH];
    hash(sigv4, body, digest);
    append_hex(canonical, digest);
    hash(sigv4, buffer_bytes(canonical), digest);

    struct buffer *text = canonical;
    buffer_set(text, BYTES(SIGV4_ALGORITHM "\n"));
    buffer_append(text, timestamp);
    buffer_append_byte(text, '\n');
    buffer_append(text, scope);
    buffer_append_byte(text, '\n');
    append_hex(text, digest);
    authenticate(sigv4, buffer_bytes(text), digest);
    write_hex(digest, signature);
}
