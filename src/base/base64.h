/* base64.h - the standard alphabet, with padding. */
#pragma once

#include "base/buffer.h"

void base64_encode(struct buffer *out, bytes_t bytes);

/* Appends the decoded bytes; false if `text` is not base64. */
bool base64_decode(struct buffer *out, bytes_t text);
