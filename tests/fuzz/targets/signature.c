/* Lines: an Authorization header, an X-Amz-Date, a path, and the names and values of other headers.
 * The whole is also read as a keys file. */
#include "api/access/authenticate.h"
#include "fuzz.h"

/* 20270104T120000Z */
#define NOW_S UINT64_C(1799064000)

void fuzz_one(struct scope *scope, bytes_t input)
{
    struct keys keys;
    (void)keys_parse(scope, input, &keys);
    enum status status = keys_parse(
        scope,
        BYTES("[fuzz]\naws_access_key_id = ID\naws_secret_access_key = unguessable-9f3a7c\n"),
        &keys);
    assert(status == ST_OK);

    struct signed_request request = {.method = BYTES("POST"), .body = BYTES("{}")};
    request.authorization = fuzz_line(scope, &input);
    request.timestamp = fuzz_line(scope, &input);
    request.path = fuzz_line(scope, &input);
    while (input.size > 0) {
        struct header *header = ARENA_PUSH(&scope->arena, request.headers, request.header_count);
        header->name = fuzz_line(scope, &input);
        header->value = fuzz_line(scope, &input);
    }
    struct verdict verdict = {0};
    (void)authenticate_headers(scope, &keys, &request, NOW_S, &verdict);
    status = authenticate_signature(scope, &keys, &request, NOW_S, &verdict);
    assert(status == ST_DENIED);
    if (authorization_is_basic(request.authorization))
        (void)authenticate_basic(scope, &keys, request.authorization, &verdict);
}
