/* byte_order.h - integers in a stated byte order, whatever the machine's. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t get_little_endian(const void *bytes)
{
    uint64_t word = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        word |= (uint64_t)((const uint8_t *)bytes)[i] << 8 * i;
    return word;
}

static inline uint64_t get_big_endian(const void *bytes)
{
    return __builtin_bswap64(get_little_endian(bytes));
}

static inline void put_little_endian(uint8_t *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)(value >> 8 * i);
}

static inline void put_big_endian(uint8_t *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out[size - 1 - i] = (uint8_t)(value >> 8 * i);
}
