/* systems.h - the hashes and partition rules of other stores, bit for bit.
 *
 * Each takes the key as that store serializes it; for text, that is its UTF-8. To spread a Cleave
 * table with one of them, see cleave_hashes in hash.h.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "cleave/bytes.h"

CLEAVE_BEGIN

enum {
    CLEAVE_WIDE_SIZE = 20,
    CLEAVE_WIDE_TEXT_MAX = 50
};

/* An integer of up to 160 bits. */
struct cleave_wide {
    bool negative;
    uint8_t magnitude[CLEAVE_WIDE_SIZE]; /* big-endian */
};

/* Writes the number in decimal. Returns the length; adds no NUL. */
size_t cleave_wide_format(struct cleave_wide number, char out[CLEAVE_WIDE_TEXT_MAX]);

/* Murmur3Partitioner's token. A key belongs to the first node token at or above its own. */
int64_t cleave_cassandra_murmur3(struct cleave_bytes key);

/* RandomPartitioner's token, from MD5: 0 to 2^127, or -1 for the empty key. */
struct cleave_wide cleave_cassandra_random(struct cleave_bytes key);

/* Serializes one column (under 64 KiB) of a partition key that has several. Writes and counts
 * `value.size` + 3 bytes. */
size_t cleave_cassandra_column(struct cleave_bytes value, char *out);

/* The values of a hashed index. MongoDB first truncates any number to a 64-bit integer. */
int64_t cleave_mongodb_string(struct cleave_bytes text);
int64_t cleave_mongodb_int64(int64_t number);
int64_t cleave_mongodb_binary(struct cleave_bytes bytes, uint8_t subtype);

/* 32-bit FNV-1a, and the master partition. */
int32_t cleave_voldemort(struct cleave_bytes key);
uint32_t cleave_voldemort_partition(int32_t hash, uint32_t partitions);

/* Bits 16 to 30 of CRC-32, and the vBucket. */
uint16_t cleave_couchbase(struct cleave_bytes key);
uint32_t cleave_couchbase_vbucket(uint16_t hash, uint32_t vbuckets);

/* SHA-1 of a bucket that has no type, and a key; and the partition that owns it, which is the one
 * after its slice of the ring. `partitions` is a power of two. */
struct cleave_wide cleave_riak(struct cleave_bytes bucket, struct cleave_bytes key);
uint32_t cleave_riak_partition(struct cleave_wide hash, uint32_t partitions);

/* The number by which Riak names a partition. */
struct cleave_wide cleave_riak_index(uint32_t partition, uint32_t partitions);

/* The ring position of the 2007 Dynamo paper: MD5, read as big-endian. Not DynamoDB's hash. */
struct cleave_wide cleave_dynamo(struct cleave_bytes key);

/* BLAKE2b with a digest of 8 bytes, read as little-endian. Its partition is cleave_mod_route's. */
uint64_t cleave_blake2b(struct cleave_bytes key);

/* A signed token's place in the hash space of map.h, in the same order. */
static inline uint64_t cleave_signed_position(int64_t token)
{
    return (uint64_t)token ^ UINT64_C(1) << 63;
}

CLEAVE_END
