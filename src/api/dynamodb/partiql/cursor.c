/* A token is base64 of: a checksum (8 bytes), `returned` (8 bytes), the key's size (LEB128), the
 * key and the rank. The checksum catches mistakes; it is no secret, so the rest is checked too. */
#include "api/dynamodb/partiql/cursor.h"

#include <endian.h>

#include "base/base64.h"
#include "shard/shard.h"

enum {
    WORD_SIZE = sizeof(uint64_t)
};

static uint64_t checksum(const struct statement *statement, bytes_t body)
{
    return cleave_xxh3.position(body) ^ cleave_xxh3.position(statement->text) ^
           statement->source.rows->id;
}

static void write_word(char *out, uint64_t word)
{
    word = htole64(word);
    memcpy(out, &word, WORD_SIZE);
}

static uint64_t take_word(bytes_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes->data, WORD_SIZE);
    *bytes = bytes_skip(*bytes, WORD_SIZE);
    return le64toh(word);
}

static bool could_be_stored(const struct statement *statement, bytes_t key)
{
    bytes_t partition_key = cleave_key_prefix(key, statement->key.partition_count);
    return key.size < SHARD_KEY_SIZE_MAX && partition_key.size > 0 &&
           partition_key.size <= CLEAVE_KEY_SIZE_MAX;
}

enum status cursor_from_token(struct scope *scope, const struct statement *statement, bytes_t token,
                              struct cursor *out)
{
    struct buffer decoded = {.arena = &scope->arena};
    if (!base64_decode(&decoded, token) || decoded.size < 2 * (size_t)WORD_SIZE)
        return fail(scope, ST_INVALID, "Invalid NextToken");
    bytes_t rest = buffer_bytes(&decoded);
    uint64_t claimed = take_word(&rest);
    if (claimed != checksum(statement, rest))
        return fail(scope, ST_INVALID, "NextToken does not match request");
    out->returned = take_word(&rest);
    if (!leb128_take_sized(&rest, &out->key) || !could_be_stored(statement, out->key) ||
        out->returned >= statement->parsed.limit)
        return fail(scope, ST_INVALID, "Invalid NextToken");
    out->rank = rest;
    return ST_OK;
}

void cursor_put_token(struct buffer *out, const struct statement *statement,
                      const struct cursor *cursor)
{
    struct buffer token = {.arena = out->arena};
    size_t words_size = 2 * (size_t)WORD_SIZE;
    char *start = buffer_reserve(&token, words_size + LEB128_SIZE_MAX);
    write_word(start + WORD_SIZE, cursor->returned);
    token.size = words_size + leb128_write(start + words_size, cursor->key.size);
    buffer_append(&token, cursor->key);
    buffer_append(&token, cursor->rank);
    write_word(token.data, checksum(statement, bytes_skip(buffer_bytes(&token), WORD_SIZE)));
    json_write_name(out, BYTES("NextToken"));
    json_write_base64(out, buffer_bytes(&token));
}
