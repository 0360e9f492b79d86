#include "item/words.h"

#include <endian.h>

#include "item/ascii.h"

/* Every bare name is looked up, so words are compared as numbers, which sort as their text does. */
static __uint128_t number_of(const char word[WORD_ROOM])
{
    uint64_t halves[2];
    memcpy(halves, word, sizeof halves);
    return (__uint128_t)be64toh(halves[0]) << 64 | be64toh(halves[1]);
}

bool words_include(const char words[][WORD_ROOM], size_t count, bytes_t word)
{
    if (word.size >= WORD_ROOM)
        return false;
    char upper[WORD_ROOM] = {0};
    for (size_t i = 0; i < word.size; i++)
        upper[i] = ascii_upper(word.data[i]);
    __uint128_t wanted = number_of(upper);
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += number_of(words[low + count / 2]) <= wanted ? count / 2 : 0;
    return number_of(words[low]) == wanted;
}
