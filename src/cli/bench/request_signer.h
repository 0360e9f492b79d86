/* request_signer.h - writes DynamoDB requests in HTTP/1.1, signed with AWS Signature Version 4.
 * The signing key is derived once a day, and digest contexts are reused. */
#pragma once

#include "base/buffer.h"
#include "cli/client.h"

struct request_signer;

/* Goes with the arena. */
struct request_signer *request_signer_new(struct arena *arena, struct credentials credentials);

/* Appends the whole request to `out`. `action` is such as "GetItem", or is a whole target. */
void request_signer_write(struct request_signer *signer, const struct endpoint *endpoint,
                          const char *action, bytes_t body, struct buffer *out);
