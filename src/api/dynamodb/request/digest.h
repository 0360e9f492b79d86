/* digest.h - tells a repeated request from a different one. Digests are stored. */
#pragma once

#include "base/json.h"

/* Alike for JSON that differs only in layout, in the order of an object's or a set's members, or in
 * members that are null. */
bytes_t request_digest(struct arena *arena, const struct json *value);
