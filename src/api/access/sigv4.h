/* sigv4.h - the arithmetic of AWS Signature Version 4, for signing and for checking.
 *
 * The signing key and the digests' contexts are kept between requests. One thread uses it.
 */
#pragma once

#include "base/buffer.h"

#define SIGV4_ALGORITHM "AWS4-HMAC-SHA256"
#define SIGV4_SCOPE_END "/dynamodb/aws4_request"
#define SIGV4_TIME_FORMAT "%Y%m%dT%H%M%SZ"

enum {
    SIGV4_DATE_SIZE = sizeof "20060102" - 1,
    SIGV4_TIMESTAMP_SIZE = sizeof "20060102T150405Z" - 1,
    SIGV4_SCOPE_SIZE_MAX = 128,
    SIGV4_HEX_SIZE = 64
};

struct sigv4;

/* Goes with the arena. */
struct sigv4 *sigv4_new(struct arena *arena, bytes_t secret);

/* `canonical` holds the canonical request but for its last line, the hash of `body`, and is left
 * holding other text. `scope` is DATE/REGION and SIGV4_SCOPE_END, within SIGV4_SCOPE_SIZE_MAX. */
void sigv4_sign(struct sigv4 *sigv4, bytes_t timestamp, bytes_t scope, struct buffer *canonical,
                bytes_t body, char signature[SIGV4_HEX_SIZE]);
