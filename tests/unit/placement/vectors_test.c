/* Uses only the public headers: tests/system/test_library.py builds it again, away from the
 * checkout, against the installed library. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cleave/cleave.h"
#include "unit.h"

enum {
    FIELDS_MAX = 5,
    KEY_MAX = 2048
};

struct vector {
    struct cleave_bytes key;
    const char *fields[FIELDS_MAX];
};

static struct cleave_bytes unhex(const char *hex, char *out)
{
    size_t size = strlen(hex) / 2;
    for (size_t i = 0; i < size; i++)
        out[i] = (char)strtol((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    return (struct cleave_bytes){out, size};
}

static void each_vector(const char *name, void (*check)(const struct vector *))
{
    char line[3 * KEY_MAX], key[KEY_MAX];
    snprintf(line, sizeof line, "placement/vectors/%s.tsv", name);
    FILE *file = fopen(line, "r");
    assert_non_null(file);
    assert_non_null(fgets(line, sizeof line, file));
    size_t count = 0;
    for (; fgets(line, sizeof line, file); count++) {
        struct vector vector;
        char *rest = line;
        for (size_t i = 0; i < FIELDS_MAX; i++)
            vector.fields[i] = strsep(&rest, "\t\n");
        vector.key = unhex(vector.fields[0], key);
        check(&vector);
    }
    fclose(file);
    assert_true(count >= 50);
}

static void assert_signed(int64_t actual, const char *expected)
{
    assert_int_equal(actual, strtoll(expected, NULL, 10));
}

static void assert_unsigned(uint64_t actual, const char *expected)
{
    assert_int_equal(actual, strtoull(expected, NULL, 10));
}

static void assert_wide(struct cleave_wide actual, const char *expected)
{
    char text[CLEAVE_WIDE_TEXT_MAX + 1];
    text[cleave_wide_format(actual, text)] = 0;
    assert_string_equal(text, expected);
}

static uint64_t position(const char *function, const struct vector *vector)
{
    return cleave_hash_find(cleave_text(function))->position(vector->key);
}

static __uint128_t read_128(const char *digits)
{
    __uint128_t number = 0;
    for (; *digits; digits++)
        number = number * 10 + (unsigned)(*digits - '0');
    return number;
}

static void check_cassandra(const struct vector *vector)
{
    int64_t token = cleave_cassandra_murmur3(vector->key);
    assert_signed(token, vector->fields[1]);
    assert_int_equal(position("cassandra-murmur3", vector), cleave_signed_position(token));
    assert_wide(cleave_cassandra_random(vector->key), vector->fields[2]);
    if (vector->key.size > 0)
        assert_int_equal(position("cassandra-random", vector), read_128(vector->fields[2]) >> 63);
}

static void check_mongodb(const struct vector *vector)
{
    const char *type = vector->fields[1], *hash = vector->fields[3];
    if (strcmp(type, "string") == 0) {
        assert_signed(cleave_mongodb_string(vector->key), hash);
        assert_int_equal(position("mongodb", vector),
                         cleave_signed_position(strtoll(hash, NULL, 10)));
    } else if (strcmp(type, "int64") == 0) {
        assert_signed(cleave_mongodb_int64(strtoll(vector->fields[2], NULL, 10)), hash);
    } else {
        assert_signed(cleave_mongodb_binary(vector->key, 0), hash);
    }
}

static void check_voldemort(const struct vector *vector)
{
    int32_t hash = cleave_voldemort(vector->key);
    assert_signed(hash, vector->fields[1]);
    assert_unsigned(cleave_voldemort_partition(hash, 1024), vector->fields[2]);
    assert_unsigned(cleave_voldemort_partition(hash, 12), vector->fields[3]);
    assert_unsigned(cleave_voldemort_partition(hash, 271), vector->fields[4]);
    assert_unsigned(cleave_hash_part_index(position("voldemort", vector), 1024), vector->fields[2]);
}

static void check_couchbase(const struct vector *vector)
{
    uint16_t hash = cleave_couchbase(vector->key);
    assert_unsigned(hash, vector->fields[1]);
    assert_unsigned(cleave_couchbase_vbucket(hash, 1024), vector->fields[2]);
    assert_unsigned(cleave_couchbase_vbucket(hash, 128), vector->fields[3]);
    assert_unsigned(cleave_couchbase_vbucket(hash, 64), vector->fields[4]);
    assert_unsigned(cleave_hash_part_index(position("couchbase", vector), 1024), vector->fields[2]);
}

static void check_riak(const struct vector *vector)
{
    char bucket[KEY_MAX];
    struct cleave_wide hash = cleave_riak(unhex(vector->fields[1], bucket), vector->key);
    assert_wide(hash, vector->fields[2]);
    uint32_t partition = cleave_riak_partition(hash, 64);
    assert_unsigned(partition, vector->fields[3]);
    assert_wide(cleave_riak_index(partition, 64), vector->fields[4]);
}

static void check_dynamo(const struct vector *vector)
{
    assert_wide(cleave_dynamo(vector->key), vector->fields[1]);
    assert_int_equal(position("dynamo", vector), read_128(vector->fields[1]) >> 64);
}

static void check_blake2b(const struct vector *vector)
{
    uint64_t hash = cleave_blake2b(vector->key);
    assert_unsigned(hash, vector->fields[1]);
    assert_unsigned(position("blake2b", vector), vector->fields[1]);
    assert_unsigned(cleave_mod_route(hash, 10), vector->fields[2]);
    assert_unsigned(cleave_mod_route(hash, 11), vector->fields[3]);
    assert_unsigned(cleave_mod_route(hash, 1024), vector->fields[4]);
}

static void check_xxh3(const struct vector *vector)
{
    assert_unsigned(position("xxh3", vector), vector->fields[1]);
    char encoded[2 * KEY_MAX + 2];
    size_t size =
        cleave_key_encode((struct cleave_key_part){CLEAVE_KEY_BINARY, vector->key}, encoded);
    assert_unsigned(cleave_hash_key(&cleave_xxh3, (struct cleave_bytes){encoded, size}),
                    vector->fields[1]);
}

static void every_vector_passes(UNUSED_STATE)
{
    each_vector("cassandra", check_cassandra);
    each_vector("mongodb", check_mongodb);
    each_vector("voldemort", check_voldemort);
    each_vector("couchbase", check_couchbase);
    each_vector("riak", check_riak);
    each_vector("dynamo", check_dynamo);
    each_vector("blake2b", check_blake2b);
    each_vector("xxh3", check_xxh3);
}

static void cassandra_frames_each_column(UNUSED_STATE)
{
    char out[8];
    assert_int_equal(cleave_cassandra_column(cleave_text("ab"), out), 5);
    assert_memory_equal(out, "\0\2ab\0", 5);
}

/* A change here makes every build refuse existing data. */
static void fingerprints_are_storage_format(UNUSED_STATE)
{
    static const uint64_t stored[] = {
        0xf832c17c86073fe3, 0xa5d96cf686feceb2, 0xd4973d87607cac69,
        0xa32eb2a76e0f9c67, 0x0906172f36839bd2, 0xb746172f36839bd2,
        0x3605e407526fb565, 0x75c71f1ebd3d9e2e, 0x7497832729967cba,
    };
    size_t count = 0;
    for (; cleave_hashes[count]; count++)
        assert_int_equal(cleave_hash_fingerprint(cleave_hashes[count]), stored[count]);
    assert_int_equal(count, sizeof stored / sizeof *stored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_vector_passes),
        cmocka_unit_test(cassandra_frames_each_column),
        cmocka_unit_test(fingerprints_are_storage_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
