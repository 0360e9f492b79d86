#include "cli/plan/presets.h"

#include <endian.h>

#include "cleave/systems.h"
#include "cli/plan/key_text.h"

enum {
    CASSANDRA_TOKENS = 16,
    RIAK_PARTITIONS = 64,
    VBUCKETS = 1024,
    JOINED_MAX = CLEAVE_KEY_SIZE_MAX + 16
};

/* Stores whose keys are single strings get the parts with "#" between them. */
static bytes_t join(bytes_t key, char room[JOINED_MAX])
{
    struct key_text text;
    key_text_read(key, &text);
    char *at = room;
    for (size_t i = 0; i < text.count; i++) {
        at = mempcpy(at, "#", i > 0);
        at = mempcpy(at, text.parts[i].value.data, text.parts[i].value.size);
    }
    return (bytes_t){room, (size_t)(at - room)};
}

/* Whether the part is a whole number that fits 64 bits. */
static bool read_bigint(struct cleave_key_part part, int64_t *out)
{
    bool negative = bytes_has_prefix(part.value, BYTES("-"));
    uint64_t magnitude;
    if (part.type != CLEAVE_KEY_NUMBER ||
        !bytes_to_number(bytes_skip(part.value, negative), (uint64_t)INT64_MAX + negative,
                         &magnitude))
        return false;
    *out = (int64_t)(negative ? -magnitude : magnitude);
    return true;
}

static uint64_t cassandra_hash(const struct model *model, bytes_t key)
{
    (void)model;
    struct key_text text;
    key_text_read(key, &text);
    char columns[JOINED_MAX];
    size_t size = 0;
    for (size_t i = 0; i < text.count; i++) {
        bytes_t value = text.parts[i].value;
        int64_t bigint;
        if (read_bigint(text.parts[i], &bigint)) {
            bigint = (int64_t)htobe64((uint64_t)bigint);
            value = (bytes_t){(const char *)&bigint, sizeof bigint};
        }
        if (text.count == 1)
            return cleave_signed_position(cleave_cassandra_murmur3(value));
        size += cleave_cassandra_column(value, columns + size);
    }
    return cleave_signed_position(cleave_cassandra_murmur3((bytes_t){columns, size}));
}

static uint64_t mongodb_hash(const struct model *model, bytes_t key)
{
    (void)model;
    struct key_text text;
    key_text_read(key, &text);
    char room[JOINED_MAX];
    if (text.count != 1 || text.parts[0].type == CLEAVE_KEY_STRING)
        return cleave_signed_position(cleave_mongodb_string(join(key, room)));
    return cleave_signed_position(text.parts[0].type == CLEAVE_KEY_NUMBER
                                      ? cleave_mongodb_int64(key_text_integer(key))
                                      : cleave_mongodb_binary(text.parts[0].value, 0));
}

static uint64_t top_bits(const uint8_t *big_endian)
{
    uint64_t bits;
    memcpy(&bits, big_endian, sizeof bits);
    return be64toh(bits);
}

static uint64_t riak_hash(const struct model *model, bytes_t key)
{
    char room[JOINED_MAX];
    return top_bits(cleave_riak(model->bucket, join(key, room)).magnitude);
}

static uint64_t riak_position(const struct model *model, uint64_t hash)
{
    struct cleave_wide wide = {0};
    memcpy(wide.magnitude, &(uint64_t){htobe64(hash)}, sizeof hash);
    return cleave_hash_part(cleave_riak_partition(wide, model->count), model->count).first;
}

static uint64_t couchbase_hash(const struct model *model, bytes_t key)
{
    char room[JOINED_MAX];
    return (uint64_t)cleave_couchbase(join(key, room)) << (64 - model->hash_bits);
}

static uint64_t couchbase_position(const struct model *model, uint64_t hash)
{
    uint32_t vbucket =
        cleave_couchbase_vbucket((uint16_t)(hash >> (64 - model->hash_bits)), model->count);
    return cleave_hash_part(vbucket, model->count).first;
}

static uint64_t voldemort_hash(const struct model *model, bytes_t key)
{
    char room[JOINED_MAX];
    return (uint64_t)(uint32_t)cleave_voldemort(join(key, room)) << (64 - model->hash_bits);
}

static uint64_t voldemort_position(const struct model *model, uint64_t hash)
{
    uint32_t partition =
        cleave_voldemort_partition((int32_t)(hash >> (64 - model->hash_bits)), model->count);
    return cleave_hash_part(partition, model->count).first;
}

static uint64_t dynamo_hash(const struct model *model, bytes_t key)
{
    (void)model;
    char room[JOINED_MAX];
    return top_bits(cleave_dynamo(join(key, room)).magnitude + CLEAVE_WIDE_SIZE - 16);
}

static const struct preset {
    struct model model;
    struct cleave_placement placement; /* with a count of 0 for the question's tokens */
} presets[PRESET_COUNT] = {
    {{"cassandra", "Murmur3 tokens, 16 a node, allocated as nodes join", .hash = cassandra_hash},
     {CLEAVE_RING, CASSANDRA_TOKENS}},
    {{"mongodb", "a hashed shard key, in evenly spread chunks", .hash = mongodb_hash},
     {CLEAVE_FIXED, CLEAVE_PARTITIONS_MAX}},
    {{"riak", "SHA-1 of bucket and key, on a ring of equal partitions", .hash = riak_hash,
      .position = riak_position},
     {CLEAVE_FIXED, RIAK_PARTITIONS}},
    {{"couchbase", "15 bits of CRC-32, in 1,024 vBuckets", .hash = couchbase_hash, .hash_bits = 15,
      .position = couchbase_position},
     {CLEAVE_FIXED, VBUCKETS}},
    {{"voldemort", "32-bit FNV-1a, in 1,024 partitions", .hash = voldemort_hash, .hash_bits = 32,
      .position = voldemort_position},
     {CLEAVE_FIXED, VBUCKETS}},
    {{"dynamo", "MD5 on a ring with random tokens, as in the 2007 paper", .hash = dynamo_hash},
     {CLEAVE_RANDOM_RING, 0}},
    {{"hbase", "regions of equal size, cut between any two rows", .kind = MODEL_ROW_RANGES},
     {CLEAVE_FIXED, CLEAVE_PARTITIONS_MAX}},
};

enum status presets_read(struct scope *scope, const char *text, unsigned *out)
{
    for (bytes_t name;; text += name.size + 1) {
        name = (bytes_t){text, strcspn(text, ",")};
        struct buffer names = {.arena = &scope->arena};
        unsigned found = 0;
        for (size_t i = 0; i < PRESET_COUNT; i++) {
            bool named = bytes_equal(name, BYTES("all")) ||
                         bytes_equal(name, bytes_of(presets[i].model.name));
            found |= (unsigned)named << i;
            buffer_printf(&names, "%s, ", presets[i].model.name);
        }
        if (!found)
            return fail(scope, ST_INVALID, "--like takes %sor all, not '%.*s'", buffer_text(&names),
                        BYTES_ARG(name));
        *out |= found;
        if (text[name.size] == 0)
            return ST_OK;
    }
}

void preset_make(struct model *model, struct arena *arena, const struct question *question,
                 size_t index)
{
    *model = presets[index].model;
    model->bucket = bytes_of(question->bucket);
    struct cleave_placement placement = presets[index].placement;
    if (placement.count == 0)
        placement.count = (uint32_t)question->tokens;
    /* Riak's ring cannot have fewer partitions than nodes. */
    while (placement.kind == CLEAVE_FIXED &&
           placement.count < GREATEST(question->shards, question->grow))
        placement.count *= 2;
    model_place(model, arena, question, placement, placement.kind == CLEAVE_RING);
}
