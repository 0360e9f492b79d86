/* fingerprint.h - cleave_hash_fingerprint, remembered: every catalog record has one or more. */
#pragma once

#include "cleave/hash.h"

/* `function` is one of the library's. */
uint64_t fingerprint_of(const struct cleave_hash *function);
