/* inflate.h - undoes a request's Content-Encoding. */
#pragma once

#include "base/status.h"

/* What gzip claims, or else a guess; at most HTTP_BODY_SIZE_MAX. 0 if there is nothing to undo. */
size_t inflate_expected_size(bytes_t encoding, bytes_t body);

/* ST_UNSUPPORTED for an encoding other than gzip, deflate or none, ST_MALFORMED for a damaged body,
 * and ST_INVALID for one that inflates to more than HTTP_BODY_SIZE_MAX. */
enum status inflate_body(struct scope *scope, bytes_t encoding, bytes_t body, bytes_t *out);
