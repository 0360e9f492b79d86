#include "cleave/systems.h"

/* OpenSSL's newer digest interface keeps global state, reads files and can fail. */
#define OPENSSL_API_COMPAT 10101

#include <assert.h>
#include <blake2.h>
#include <openssl/md5.h>
#include <openssl/sha.h>
#include <zlib.h>

#include "placement/byte_order.h"

enum {
    MD5_OFFSET = CLEAVE_WIDE_SIZE - MD5_DIGEST_LENGTH,
    MONGODB_NUMBER = 10,
    MONGODB_STRING = 15,
    MONGODB_BINARY = 30
};

size_t cleave_wide_format(struct cleave_wide number, char out[CLEAVE_WIDE_TEXT_MAX])
{
    char *end = out + CLEAVE_WIDE_TEXT_MAX, *at = end;
    for (bool more = true; more;) {
        unsigned remainder = 0;
        more = false;
        for (size_t i = 0; i < CLEAVE_WIDE_SIZE; i++) {
            remainder = remainder << 8 | number.magnitude[i];
            number.magnitude[i] = (uint8_t)(remainder / 10);
            remainder %= 10;
            more |= number.magnitude[i] != 0;
        }
        *--at = (char)('0' + remainder);
    }
    if (number.negative)
        *--at = '-';
    memmove(out, at, (size_t)(end - at));
    return (size_t)(end - at);
}

struct cleave_wide cleave_dynamo(struct cleave_bytes key)
{
    struct cleave_wide position = {0};
    MD5((const uint8_t *)key.data, key.size, position.magnitude + MD5_OFFSET);
    return position;
}

struct cleave_wide cleave_cassandra_random(struct cleave_bytes key)
{
    if (key.size == 0)
        return (struct cleave_wide){true, {[CLEAVE_WIDE_SIZE - 1] = 1}};
    /* The absolute value of the digest, read as signed. */
    struct cleave_wide token = cleave_dynamo(key);
    if (token.magnitude[MD5_OFFSET] & 0x80) {
        unsigned carry = 1;
        for (size_t i = CLEAVE_WIDE_SIZE; i-- > MD5_OFFSET; carry >>= 8) {
            carry += (uint8_t)~token.magnitude[i];
            token.magnitude[i] = (uint8_t)carry;
        }
    }
    return token;
}

size_t cleave_cassandra_column(struct cleave_bytes value, char *out)
{
    assert(value.size <= UINT16_MAX);
    put_big_endian((uint8_t *)out, value.size, 2);
    if (value.size > 0)
        memcpy(out + 2, value.data, value.size);
    out[value.size + 2] = 0;
    return value.size + 3;
}

/* Hashes the seed, the type's rank, `lead_size` bytes of `lead`, the body and `zeros` NULs. */
static int64_t mongodb_hash(uint8_t rank, uint64_t lead, size_t lead_size, struct cleave_bytes body,
                            size_t zeros)
{
    uint8_t head[16] = {[4] = rank}, digest[MD5_DIGEST_LENGTH];
    put_little_endian(head + 8, lead, lead_size);
    MD5_CTX context;
    MD5_Init(&context);
    MD5_Update(&context, head, 8 + lead_size);
    MD5_Update(&context, body.data, body.size);
    MD5_Update(&context, "", zeros);
    MD5_Final(digest, &context);
    return (int64_t)get_little_endian(digest);
}

int64_t cleave_mongodb_string(struct cleave_bytes text)
{
    return mongodb_hash(MONGODB_STRING, text.size + 1, 4, text, 1);
}

int64_t cleave_mongodb_int64(int64_t number)
{
    return mongodb_hash(MONGODB_NUMBER, (uint64_t)number, 8, cleave_text(""), 0);
}

int64_t cleave_mongodb_binary(struct cleave_bytes bytes, uint8_t subtype)
{
    return mongodb_hash(MONGODB_BINARY, (uint32_t)bytes.size | (uint64_t)subtype << 32, 5, bytes,
                        0);
}

int32_t cleave_voldemort(struct cleave_bytes key)
{
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; i < key.size; i++)
        hash = (hash ^ (uint8_t)key.data[i]) * 16777619;
    return (int32_t)hash;
}

uint32_t cleave_voldemort_partition(int32_t hash, uint32_t partitions)
{
    return (uint32_t)(hash == INT32_MIN ? INT32_MAX : hash < 0 ? -hash : hash) % partitions;
}

uint16_t cleave_couchbase(struct cleave_bytes key)
{
    return crc32_z(0, (const uint8_t *)key.data, key.size) >> 16 & 0x7fff;
}

uint32_t cleave_couchbase_vbucket(uint16_t hash, uint32_t vbuckets)
{
    return hash % vbuckets;
}

static void hash_erlang_binary(SHA_CTX *context, struct cleave_bytes bytes)
{
    uint8_t head[5] = {0x6d};
    put_big_endian(head + 1, bytes.size, 4);
    SHA1_Update(context, head, sizeof head);
    SHA1_Update(context, bytes.data, bytes.size);
}

struct cleave_wide cleave_riak(struct cleave_bytes bucket, struct cleave_bytes key)
{
    static const uint8_t erlang_pair[] = {0x83, 0x68, 0x02};
    SHA_CTX context;
    SHA1_Init(&context);
    SHA1_Update(&context, erlang_pair, sizeof erlang_pair);
    hash_erlang_binary(&context, bucket);
    hash_erlang_binary(&context, key);
    struct cleave_wide hash = {0};
    SHA1_Final(hash.magnitude, &context);
    return hash;
}

uint32_t cleave_riak_partition(struct cleave_wide hash, uint32_t partitions)
{
    return (uint32_t)((((get_big_endian(hash.magnitude) >> 32) * partitions >> 32) + 1) %
                      partitions);
}

struct cleave_wide cleave_riak_index(uint32_t partition, uint32_t partitions)
{
    struct cleave_wide index = {0};
    put_big_endian(index.magnitude, ((uint64_t)partition << 32) / partitions, 4);
    return index;
}

uint64_t cleave_blake2b(struct cleave_bytes key)
{
    uint8_t digest[8];
    blake2b(digest, key.size ? key.data : "", NULL, sizeof digest, key.size, 0);
    return get_little_endian(digest);
}
