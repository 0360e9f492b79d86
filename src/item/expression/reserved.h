/* reserved.h - the words that an expression may use as a name only through a placeholder. */
#pragma once

#include "base/bytes.h"

/* In any case. */
bool reserved_word(bytes_t name);
