#include "cleave/hash.h"

#include <assert.h>

#include "cleave/key.h"
#include "cleave/number.h"
#include "placement/key_format.h"

uint64_t cleave_hash_key(const struct cleave_hash *function, struct cleave_bytes key)
{
    assert(key.size <= CLEAVE_KEY_SIZE_MAX);
    struct cleave_bytes plain;
    if (read_plain_part(key, &plain))
        return function->position(plain.size + 2 == key.size ? plain : key);
    char scratch[CLEAVE_KEY_SIZE_MAX];
    struct cleave_bytes rest = key;
    struct cleave_key_part part;
    if (!cleave_key_decode(&rest, &part, scratch) || rest.size > 0)
        return function->position(key);
    if (part.type == CLEAVE_KEY_NUMBER) {
        struct cleave_decimal number;
        cleave_number_decode(part.value, &number);
        part.value = (struct cleave_bytes){scratch, cleave_decimal_format(&number, scratch)};
    }
    return function->position(part.value);
}

uint64_t cleave_hash_fingerprint(const struct cleave_hash *function)
{
    /* Hash functions change method with the input's length. */
    static const size_t sizes[] = {1, 3, 8, 16, 17, 128, 240, 241, 1025};
    static const struct cleave_decimal decimal = {true, 1, 3, {4, 2, 5}};
    char value[1025];
    for (size_t i = 0; i < sizeof value; i++)
        value[i] = (char)(i * 37);

    char key[CLEAVE_KEY_SIZE_MAX];
    size_t number_size = cleave_number_encode(&decimal, key);
    uint64_t sum = cleave_hash_key(function, (struct cleave_bytes){key, number_size});
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        struct cleave_key_part part = {i % 2 ? CLEAVE_KEY_STRING : CLEAVE_KEY_BINARY,
                                       {value, sizes[i]}};
        size_t size = cleave_key_encode(part, key + number_size);
        sum = sum * 31 + cleave_hash_key(function, (struct cleave_bytes){key + number_size, size});
        sum = sum * 31 + cleave_hash_key(function, (struct cleave_bytes){key, number_size + size});
    }
    return sum;
}
