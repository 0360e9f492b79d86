/* murmur3.c - MurmurHash3 (x64, 128 bits) as Cassandra computes it: tail bytes are signed. */
#include "cleave/systems.h"

#include "placement/byte_order.h"

static uint64_t rotate(uint64_t value, int bits)
{
    return value << bits | value >> (64 - bits);
}

static uint64_t scramble(uint64_t word, int lane)
{
    static const uint64_t factors[] = {UINT64_C(0x87c37b91114253d5), UINT64_C(0x4cf5ad432745937f)};
    return rotate(word * factors[lane], lane ? 33 : 31) * factors[!lane];
}

static uint64_t avalanche(uint64_t value)
{
    value = (value ^ value >> 33) * UINT64_C(0xff51afd7ed558ccd);
    value = (value ^ value >> 33) * UINT64_C(0xc4ceb9fe1a85ec53);
    return value ^ value >> 33;
}

int64_t cleave_cassandra_murmur3(struct cleave_bytes key)
{
    if (key.size == 0)
        return INT64_MIN;
    uint64_t a = 0, b = 0;
    size_t at = 0;
    for (; key.size - at >= 16; at += 16) {
        a = (rotate(a ^ scramble(get_little_endian(key.data + at), 0), 27) + b) * 5 + 0x52dce729;
        b = (rotate(b ^ scramble(get_little_endian(key.data + at + 8), 1), 31) + a) * 5 +
            0x38495ab5;
    }
    uint64_t tail[2] = {0, 0};
    for (size_t i = 0; at + i < key.size; i++)
        tail[i / 8] ^= (uint64_t)(int8_t)key.data[at + i] << 8 * (i % 8);
    a ^= scramble(tail[0], 0) ^ key.size;
    b ^= scramble(tail[1], 1) ^ key.size;
    a += b;
    b += a;
    int64_t token = (int64_t)(avalanche(a) + avalanche(b));
    return token == INT64_MIN ? INT64_MAX : token;
}
