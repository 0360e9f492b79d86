/* words.h - looks a word up in a fixed list, in any case. */
#pragma once

#include "base/bytes.h"

enum {
    WORD_ROOM = 16
};

/* `words` are in capitals, and ascending. */
bool words_include(const char words[][WORD_ROOM], size_t count, bytes_t word);
