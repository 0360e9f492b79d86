/* xxh3.h - xxHash, compiled into its callers: for a short key, a call costs more than the hash. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
