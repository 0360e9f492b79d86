#include "cleave/salt.h"

#include <assert.h>

#include "cleave/hash.h"
#include "placement/byte_order.h"

uint32_t cleave_salt_calculated(struct cleave_bytes attribute, uint32_t count)
{
    assert(count > 0);
    return (uint32_t)(cleave_xxh3.position(attribute) % count);
}

uint32_t cleave_salt_random(uint64_t *state, uint32_t count)
{
    /* A large odd step keeps writers with neighbouring seeds from repeating each other. */
    uint8_t bytes[8];
    put_little_endian(bytes, *state += UINT64_C(0x9e3779b97f4a7c15), sizeof bytes);
    return cleave_salt_calculated((struct cleave_bytes){(char *)bytes, sizeof bytes}, count);
}

struct cleave_bytes cleave_salt_key(struct cleave_bytes key, uint32_t suffix, char *out)
{
    if (key.size > 0)
        memmove(out, key.data, key.size);
    out[key.size] = '#';
    size_t size = key.size + 2;
    for (uint32_t rest = suffix; rest >= 10; rest /= 10)
        size++;
    for (size_t at = size - 1; at > key.size; at--, suffix /= 10)
        out[at] = (char)('0' + suffix % 10);
    return (struct cleave_bytes){out, size};
}

size_t cleave_salt_read_keys(struct cleave_bytes key, uint32_t count,
                             const struct cleave_bytes *attribute, char *room,
                             struct cleave_bytes *out)
{
    if (attribute) {
        *out = cleave_salt_key(key, cleave_salt_calculated(*attribute, count), room);
        return 1;
    }
    for (uint32_t suffix = 0; suffix < count; suffix++) {
        out[suffix] = cleave_salt_key(key, suffix, room);
        room += out[suffix].size;
    }
    return count;
}

bool cleave_salt_split(struct cleave_bytes salted, struct cleave_bytes *key, uint32_t *suffix)
{
    size_t start = salted.size;
    while (start > 0 && salted.data[start - 1] >= '0' && salted.data[start - 1] <= '9')
        start--;
    size_t digits = salted.size - start;
    if (start == 0 || salted.data[start - 1] != '#' || digits == 0 ||
        digits >= CLEAVE_SALT_SIZE_MAX || (digits > 1 && salted.data[start] == '0'))
        return false;
    uint64_t number = 0;
    for (size_t i = start; i < salted.size; i++)
        number = number * 10 + (uint64_t)(salted.data[i] - '0');
    *key = (struct cleave_bytes){salted.data, start - 1};
    *suffix = (uint32_t)number;
    return number <= UINT32_MAX;
}
