/* inflate.h - undoes a request's Content-Encoding. */
#pragma once

#include "base/status.h"

/* ST_UNSUPPORTED for an encoding other than gzip, deflate or none, ST_MALFORMED for a damaged body,
 * and ST_INVALID for one that inflates to more than HTTP_BODY_SIZE_MAX. */
enum status inflate_body(struct scope *scope, bytes_t encoding, bytes_t body, bytes_t *out);
