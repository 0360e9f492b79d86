/* size.h - sizes in bytes, as people write them. */
#pragma once

#include "base/arena.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Reads digits and an optional K, M or G (also KB, KiB and so on), as a size of at most `max`. */
bool size_parse(bytes_t text, uint64_t max, uint64_t *out);

/* Such as "512 B" or "1.5 MiB". */
const char *size_text(struct arena *arena, uint64_t size);
