/* functions.c - each hash as a position in the 64-bit space that slices divide. */
#include "cleave/hash.h"

#include "cleave/systems.h"
#include "placement/byte_order.h"
#include "placement/xxh3.h"

static uint64_t xxh3_position(struct cleave_bytes key)
{
    return XXH3_64bits(key.data, key.size);
}

static uint64_t murmur3_position(struct cleave_bytes key)
{
    return cleave_signed_position(cleave_cassandra_murmur3(key));
}

static uint64_t cassandra_random_position(struct cleave_bytes key)
{
    struct cleave_wide token = cleave_cassandra_random(key);
    const uint8_t *bits = token.magnitude + 4;
    return bits[0] & 0x80 ? UINT64_MAX : get_big_endian(bits) << 1 | bits[8] >> 7;
}

static uint64_t mongodb_position(struct cleave_bytes key)
{
    return cleave_signed_position(cleave_mongodb_string(key));
}

/* For hashes too narrow to fill the space: the store's own partition, of 1,024, and then XXH3. */
static uint64_t position_within(uint32_t partition, struct cleave_bytes key)
{
    return (uint64_t)partition << 54 | xxh3_position(key) >> 10;
}

static uint64_t voldemort_position(struct cleave_bytes key)
{
    return position_within(cleave_voldemort_partition(cleave_voldemort(key), 1024), key);
}

static uint64_t couchbase_position(struct cleave_bytes key)
{
    return position_within(cleave_couchbase_vbucket(cleave_couchbase(key), 1024), key);
}

static uint64_t riak_position(struct cleave_bytes key)
{
    return get_big_endian(cleave_riak(cleave_text(""), key).magnitude);
}

static uint64_t dynamo_position(struct cleave_bytes key)
{
    return get_big_endian(cleave_dynamo(key).magnitude + 4);
}

const struct cleave_hash cleave_xxh3 = {"xxh3", xxh3_position};

const struct cleave_hash *const cleave_hashes[] = {
    &cleave_xxh3,
    &(const struct cleave_hash){"cassandra-murmur3", murmur3_position},
    &(const struct cleave_hash){"cassandra-random", cassandra_random_position},
    &(const struct cleave_hash){"mongodb", mongodb_position},
    &(const struct cleave_hash){"voldemort", voldemort_position},
    &(const struct cleave_hash){"couchbase", couchbase_position},
    &(const struct cleave_hash){"riak", riak_position},
    &(const struct cleave_hash){"dynamo", dynamo_position},
    &(const struct cleave_hash){"blake2b", cleave_blake2b},
    NULL,
};

const struct cleave_hash *cleave_hash_find(struct cleave_bytes name)
{
    for (const struct cleave_hash *const *function = cleave_hashes; *function; function++) {
        if (cleave_bytes_compare(name, cleave_text((*function)->name)) == 0)
            return *function;
    }
    return NULL;
}
