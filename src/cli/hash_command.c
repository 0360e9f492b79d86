/* hash_command.c - `cleave hash`: a key's hash and partition, as Cleave or another store has them.
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json_write.h"
#include "cleave/cleave.h"
#include "cli/command.h"
#include "item/utf8.h"

enum {
    KEY_LINE_MAX = 1 << 20
};

struct request {
    const struct cleave_hash *function;
    bool hex, json;
    uint64_t partitions;
    bytes_t bucket;
    const char *type;
    uint64_t answered;
};

struct answer {
    char hash[CLEAVE_WIDE_TEXT_MAX + 1];
    uint32_t partition;
};

static enum status decode_hex(struct scope *scope, bytes_t *text)
{
    char *bytes = arena_alloc(&scope->arena, text->size / 2 + 1);
    for (size_t i = 0; i < text->size; i += 2) {
        char pair[3] = {text->data[i], i + 1 < text->size ? text->data[i + 1] : 0};
        if (!isxdigit((uint8_t)pair[0]) || !isxdigit((uint8_t)pair[1]))
            return fail(scope, ST_INVALID, "--hex takes pairs of hex digits");
        bytes[i / 2] = (char)strtol(pair, NULL, 16);
    }
    *text = (bytes_t){bytes, text->size / 2};
    return ST_OK;
}

static enum status read_int64(struct scope *scope, bytes_t key, bool hex, int64_t *out)
{
    uint64_t bits = 0;
    if (hex) {
        if (key.size != sizeof bits)
            return fail(scope, ST_INVALID, "with --hex, an int64 is 8 bytes, little-endian");
        for (size_t i = key.size; i-- > 0;)
            bits = bits << 8 | (uint8_t)key.data[i];
    } else {
        bool negative = bytes_has_prefix(key, BYTES("-"));
        if (!bytes_to_number(bytes_skip(key, negative), (uint64_t)INT64_MAX + negative, &bits))
            return fail(scope, ST_INVALID, "an int64 is a whole number from -2^63 to 2^63 - 1");
        bits = negative ? -bits : bits;
    }
    *out = (int64_t)bits;
    return ST_OK;
}

static enum status mongodb_hash(struct scope *scope, const struct request *request, bytes_t key,
                                int64_t *out)
{
    if (!request->type || strcmp(request->type, "string") == 0) {
        *out = cleave_mongodb_string(key);
    } else if (strcmp(request->type, "binary") == 0) {
        *out = cleave_mongodb_binary(key, 0);
    } else {
        TRY(read_int64(scope, key, request->hex, out));
        *out = cleave_mongodb_int64(*out);
    }
    return ST_OK;
}

static struct answer of_signed(int64_t hash, uint32_t partition)
{
    struct answer answer = {.partition = partition};
    snprintf(answer.hash, sizeof answer.hash, "%" PRId64, hash);
    return answer;
}

static struct answer of_unsigned(uint64_t hash, uint32_t partition)
{
    struct answer answer = {.partition = partition};
    snprintf(answer.hash, sizeof answer.hash, "%" PRIu64, hash);
    return answer;
}

static struct answer of_wide(struct cleave_wide hash, uint32_t partition)
{
    struct answer answer = {.partition = partition};
    answer.hash[cleave_wide_format(hash, answer.hash)] = 0;
    return answer;
}

static bool is(const struct request *request, const char *name)
{
    return strcmp(request->function->name, name) == 0;
}

static enum status calculate(struct scope *scope, const struct request *request, bytes_t key,
                             struct answer *out)
{
    uint32_t count = request->partitions ? (uint32_t)request->partitions : 1;
    uint64_t position = request->function->position(key);
    /* For stores with no partition count of their own: equal parts of the token range. */
    uint32_t part = cleave_hash_part_index(position, count);
    if (is(request, "cassandra-murmur3")) {
        *out = of_signed(cleave_cassandra_murmur3(key), part);
    } else if (is(request, "cassandra-random")) {
        *out = of_wide(cleave_cassandra_random(key), part);
    } else if (is(request, "dynamo")) {
        *out = of_wide(cleave_dynamo(key), part);
    } else if (is(request, "mongodb")) {
        int64_t hash;
        TRY(mongodb_hash(scope, request, key, &hash));
        *out = of_signed(hash, cleave_hash_part_index(cleave_signed_position(hash), count));
    } else if (is(request, "voldemort")) {
        int32_t hash = cleave_voldemort(key);
        *out = of_signed(hash, cleave_voldemort_partition(hash, count));
    } else if (is(request, "couchbase")) {
        uint16_t hash = cleave_couchbase(key);
        *out = of_signed(hash, cleave_couchbase_vbucket(hash, count));
    } else if (is(request, "riak")) {
        struct cleave_wide hash = cleave_riak(request->bucket, key);
        *out = of_wide(hash, cleave_riak_partition(hash, count));
    } else {
        *out = of_unsigned(position,
                           is(request, "blake2b") ? cleave_mod_route(position, count) : part);
    }
    return ST_OK;
}

/* The hash is a string, since few JSON readers keep more than 53 bits. */
static void print_json(struct arena *arena, const struct request *request, bytes_t given,
                       const struct answer *answer)
{
    struct buffer out = {.arena = arena};
    json_open(&out, '{');
    json_put_string(&out, "key", given);
    json_put_text(&out, "hash", answer->hash);
    if (request->partitions)
        json_put_unsigned(&out, "partition", answer->partition);
    json_close(&out, '}');
    printf("%s%s", request->answered ? ",\n" : "\n", buffer_text(&out));
}

static enum status answer_key(struct scope *scope, const struct request *request, bytes_t given)
{
    bytes_t key = given;
    if (request->hex)
        TRY(decode_hex(scope, &key));
    if (request->json && !utf8_valid(given))
        return fail(scope, ST_INVALID, "JSON holds only UTF-8; give such keys with --hex");
    struct answer answer;
    TRY(calculate(scope, request, key, &answer));
    if (request->json)
        print_json(&scope->arena, request, given, &answer);
    else if (request->partitions)
        printf("%s\t%" PRIu32 "\n", answer.hash, answer.partition);
    else
        puts(answer.hash);
    return ST_OK;
}

static enum exit_status hash_one(struct request *request, bytes_t key, const char *source)
{
    struct scope scope = {0};
    enum exit_status status = EXIT_DONE;
    if (answer_key(&scope, request, key) != ST_OK)
        status = command_failed("%s %" PRIu64 ": %s", source, request->answered + 1, scope.error);
    request->answered++;
    arena_free(&scope.arena);
    return status;
}

/* Keys are any bytes, so these are not the UTF-8 lines of a table. */
static enum exit_status hash_lines(struct request *request, struct buffer *line)
{
    for (int byte = 0; byte != EOF && !ferror(stdout);) {
        for (line->size = 0; (byte = getchar_unlocked()) != EOF && byte != '\n';) {
            if (line->size == KEY_LINE_MAX)
                return command_failed("line %" PRIu64 " is longer than 1 MiB",
                                      request->answered + 1);
            buffer_append_byte(line, (char)byte);
        }
        if (byte == EOF && line->size == 0)
            break;
        bytes_t key = buffer_bytes(line);
        key.size -= key.size > 0 && key.data[key.size - 1] == '\r';
        if (request->answered == 0 && bytes_has_prefix(key, BYTES("\xef\xbb\xbf")))
            key = bytes_skip(key, 3);
        if (memchr(key.data, '\r', key.size))
            return command_failed("line %" PRIu64 " holds a carriage return; end lines with a line "
                                  "feed, or give such keys with --hex",
                                  request->answered + 1);
        if (hash_one(request, key, "line") != EXIT_DONE)
            return EXIT_FAILED;
    }
    return ferror(stdin) ? command_failed("cannot read the keys: %s", strerror(errno)) : EXIT_DONE;
}

static enum status check(struct scope *scope, struct request *request, const char *name,
                         const char *bucket)
{
    request->function = name ? cleave_hash_find(bytes_of(name)) : NULL;
    if (!request->function) {
        struct buffer names = {.arena = &scope->arena};
        for (size_t i = 0; cleave_hashes[i]; i++)
            buffer_printf(&names, "%s%s", i ? ", " : "", cleave_hashes[i]->name);
        return fail(scope, ST_INVALID, "name a function: one of %s", buffer_text(&names));
    }
    const char *type = request->type;
    if (type && !is(request, "mongodb"))
        return fail(scope, ST_INVALID, "--type is only for mongodb");
    if (type && strcmp(type, "string") != 0 && strcmp(type, "int64") != 0 &&
        strcmp(type, "binary") != 0)
        return fail(scope, ST_INVALID, "--type takes string, int64 or binary, not '%s'", type);
    if (!is(request, "riak"))
        return bucket ? fail(scope, ST_INVALID, "--bucket is only for riak") : ST_OK;
    if (!bucket)
        return fail(scope, ST_INVALID, "riak hashes a bucket with each key: give --bucket");
    if (request->partitions & (request->partitions - 1))
        return fail(scope, ST_INVALID, "riak's --partitions is a power of two");
    request->bucket = bytes_of(bucket);
    return request->hex ? decode_hex(scope, &request->bucket) : ST_OK;
}

static enum exit_status hash_all(struct arena *arena, struct request *request, char **keys)
{
    if (request->json)
        printf("{\"function\":\"%s\",\"keys\":[", request->function->name);
    enum exit_status status =
        *keys ? EXIT_DONE : hash_lines(request, &(struct buffer){.arena = arena});
    for (; *keys && status == EXIT_DONE; keys++)
        status = hash_one(request, bytes_of(*keys), "key");
    if (request->json && status == EXIT_DONE)
        puts("\n]}");
    return status;
}

static enum exit_status run(const struct command *command, int argc, char **argv)
{
    struct request request = {0};
    const char *bucket = NULL;
    const struct command_option options[] = {
        {"hex", NULL, "the keys and the bucket are in hex", .flag = &request.hex},
        {"partitions", "N", "also print the partition, of N", .number = &request.partitions,
         .min = 1, .max = INT32_MAX},
        {"bucket", "NAME", "the bucket, for riak", .text = &bucket},
        {"type", "TYPE", "string (the default), int64 or binary, for mongodb",
         .text = &request.type},
        {"json", NULL, "print JSON", .flag = &request.json},
        {0},
    };
    int first = command_parse(command, options, argc, argv);
    struct scope scope = {0};
    enum exit_status status = check(&scope, &request, argv[first], bucket) == ST_OK
                                  ? hash_all(&scope.arena, &request, argv + first + 1)
                                  : command_misused(command, "%s", scope.error);
    arena_free(&scope.arena);
    return status;
}

const struct command hash_command = {
    "hash",
    "Print keys' hashes and partitions, as Cleave or another store has them",
    "FUNCTION [KEY...]",
    "Functions: xxh3 (Cleave's default), cassandra-murmur3, cassandra-random, mongodb, voldemort,\n"
    "couchbase, riak, dynamo, blake2b. With no KEY, keys are read from standard input, one a "
    "line.\n"
    "\n"
    "Examples:\n"
    "  cleave hash cassandra-murmur3 user:1001\n"
    "  cleave hash riak --bucket users --partitions 64 < keys.txt\n",
    run,
};
