#include "shard/postgres/row_id.h"

#include <endian.h>
#include <openssl/sha.h>

static char *put_digest(char *out, const char *data, size_t size)
{
    SHA256((const unsigned char *)data, size, (unsigned char *)out);
    return out + SHA256_DIGEST_LENGTH;
}

static bytes_t chunk_id(struct arena *arena, uint64_t table, bytes_t key, size_t chunk)
{
    size_t before = chunk * ROW_ID_CHUNK_SIZE;
    bool is_signpost = key.size - before > ROW_ID_CHUNK_SIZE;
    size_t size = is_signpost ? ROW_ID_CHUNK_SIZE : key.size - before;
    size_t digest_count = (chunk > 0) + is_signpost;
    char *id = arena_alloc(arena, ROW_ID_ROOT_SIZE + size + digest_count * SHA256_DIGEST_LENGTH);

    uint64_t ordered_table = htobe64(table);
    char *end = mempcpy(id, &ordered_table, sizeof ordered_table);
    *end++ = chunk > 0;
    if (chunk > 0)
        end = put_digest(end, key.data, before);
    if (size > 0)
        end = mempcpy(end, key.data + before, size);
    if (is_signpost)
        end = put_digest(end, key.data, key.size);
    return (bytes_t){id, (size_t)(end - id)};
}

bytes_t row_id(struct arena *arena, uint64_t table, bytes_t key)
{
    return chunk_id(arena, table, key, row_id_signpost_count(key));
}

bytes_t row_id_signpost(struct arena *arena, uint64_t table, bytes_t key, size_t chunk)
{
    return chunk_id(arena, table, key, chunk);
}
